import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from recommender.knowledge.annotation import chunks, pruned
from recommender.knowledge.building import Page, Wiki, build_pack, links
from recommender.knowledge.pack import Pack
from recommender.knowledge.titles import Edition, normal_title
from recommender.knowledge.wikifier import LocalWikifier, pagerank, relatedness
from tests.knowledge.dumps import namesakes

SENSES = {"Mercury (planet)", "Mercury (element)", "Mercury (god)", "Cell (biology)", "Prison cell"}
TEXTS = {
    "Mercury and Venus are close to the Sun, and each has a short orbit.": "Mercury (planet)",
    "Mercury is the metal that was once used in every thermometer there was.": "Mercury (element)",
    "Mercury had a temple in Rome, where he stood in for Hermes.": "Mercury (god)",
    "Close to the Sun, nobody has ever found a single drop of mercury.": "Mercury (element)",
    "In mitosis, cells copy their DNA and then the membrane closes around it.": "Cell (biology)",
    "The judge had spoken, and a guard took him back to his cell.": "Prison cell",
    "mercury venus": "Mercury (planet)",
    "MERCURY THERMOMETERS": "Mercury (element)",
    "cell": "Cell (biology)",
}


def wikifier_of(folder, pages, language="en"):
    build_pack(folder, (Wiki(language=language), pages))
    return LocalWikifier(Pack.open(folder))


@pytest.fixture(scope="module")
def wikifier(tmp_path_factory):
    return wikifier_of(tmp_path_factory.mktemp("pack"), namesakes())


@pytest.mark.parametrize(("text", "sense"), TEXTS.items())
def test_context_and_case_decide_between_namesakes(wikifier, text, sense):
    assert wikifier.annotate(text).keys() & SENSES == {sense}


@pytest.mark.parametrize(
    ("text", "is_meant"),
    [
        ("Python for beginners\nA free course in which you write your first programs.", False),
        ("Python and the compiler", False),
        ("Turtle graphics\nDraw shapes on the screen with a few commands.\npython", False),
        ("The python\nOne of the largest snakes, it squeezes its prey until that stops breathing.", True),
        ("Python and cobra", True),
        ("python", True),
    ],
)
def test_the_only_sense_that_a_pack_knows_must_still_fit_the_text(tmp_path, text, is_meant):
    pages = [
        Page("Python (genus)", "Python is a group of snakes that squeeze their prey. [[Category:Snakes]]"),
        Page("Cobra", "The cobra is one of the snakes that poison their prey. [[Category:Snakes]]"),
        Page("Compiler", "A compiler translates source code for a machine. [[Category:Computing]]"),
    ]

    assert ("Python (genus)" in wikifier_of(tmp_path, pages + namesakes()).annotate(text)) is is_meant


def test_the_longest_phrase_wins_and_none_crosses_punctuation(wikifier):
    assert list(wikifier.annotate("cell walls")) == ["Cell wall"]
    assert (
        list(wikifier.annotate("cell, wall")) == list(wikifier.annotate("cell\nwall")) == ["Cell (biology)"]
    )


def test_a_word_that_every_article_uses_is_no_topic(wikifier):
    assert list(wikifier.annotate("From time to time, and at a time that we know, mitosis happens.")) == [
        "Mitosis"
    ]
    assert list(wikifier.annotate("time")) == ["Time"]


def test_the_heading_counts_most(wikifier):
    text = "We looked at a crater and at an orbit for the whole of the day."

    assert [next(iter(wikifier.annotate(f"{title}\n{text}"))) for title in ("Crater", "Orbit")] == [
        "Crater",
        "Orbit",
    ]


def test_all_of_a_long_text_is_read_and_weighted_by_length(wikifier):
    ranks = wikifier.annotate("Here is Venus. " * 50_000 + "There is Rome. " * 17_000)

    assert ranks["Venus"] / ranks["Rome"] == pytest.approx(50 / 17, rel=0.05)


def test_threads_get_the_same_answers(wikifier):
    texts = list(TEXTS) * 5
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(wikifier.annotate, texts)) == [wikifier.annotate(text) for text in texts]


@pytest.mark.parametrize(
    ("language", "titles", "text"),
    [
        ("zh", ["光合作用", "植物", "作用"], "绿色植物通过光合作用制造养分，这是我们今天的课。"),
        ("hi", ["कोशिका", "पानी", "पान"], "हर कोशिका में पानी होता है।"),
        ("ru", ["Клетка", "Вода", "Ода"], "Клетка и ВОДА"),
        ("en", ["C++", "Newton's laws", "C"], "newton’s laws in C++"),
        ("en", ["HTML", "DNA", "IT"], "is it html or dna"),
    ],
)
def test_other_scripts_and_signs(tmp_path, language, titles, text):
    wikifier = wikifier_of(tmp_path, [Page(title, "…") for title in titles], language)

    assert set(wikifier.annotate(text)) == set(titles[:2])


def test_single_links_and_vague_link_texts_are_not_mentions(tmp_path):
    pages = [Page(f"T{n}", "Text.") for n in range(9)]
    vague = "".join(f"[[T{n}|example]]" for n in range(9))
    pages += [Page("A", f"{vague} [[T0|twice]] [[T1|single]]"), Page("B", f"{vague} [[T0|twice]] [[T2|the]]")]

    assert list(wikifier_of(tmp_path, pages).annotate("the example twice single")) == ["T0"]


@pytest.mark.parametrize(("sample", "tolerance"), [(256, 1e-6), (40, 0.1)])
def test_relatedness_is_the_published_formula(tmp_path, monkeypatch, sample, tolerance):
    monkeypatch.setattr(links, "SAMPLED_REFERRERS", sample)
    pages = [Page(f"P{n}", "Text " + "[[X]]" * (n < 100) + "[[Y]]" * (40 <= n < 120)) for n in range(397)]
    pack = wikifier_of(tmp_path, [*pages, *(Page(title, "Text") for title in "XYZ")]).pack
    numbers = {pack.titles[number]: number for number in range(len(pack))}

    related = relatedness(pack, np.array([numbers[title] for title in "XYZ"]))

    expected = 1 - (math.log(100) - math.log(60)) / (math.log(400) - math.log(80))
    assert related[0].tolist() == pytest.approx([0, expected, 0], abs=tolerance)


def test_pagerank_is_that_of_the_whole_graph():
    """Nodes 0 and 1 are mentions, and 2 to 4 concepts."""
    related = np.array([[0, 0.2, 0.6], [0.2, 0, 0], [0.6, 0, 0]])
    steps, restarts = np.zeros((5, 5)), np.array([0.75, 0.25, 0, 0, 0])
    steps[:2, 2:], steps[2:, 2:] = [[0.5, 0.5, 0], [0, 0, 1]], related / related.sum(axis=1, keepdims=True)
    ranks = restarts
    for _ in range(300):
        ranks = 0.1 * restarts + 0.9 * ranks @ steps

    assert pagerank((restarts @ steps)[2:], related, 0.1) == pytest.approx(ranks[2:])


def test_pruning_keeps_the_best_that_cover_the_share():
    assert pruned({"c": 1, "a": 3, "b": 2}, 0.8) == {"a": 3, "b": 2}


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["cell", "Mercury", "wall", "DNA", "\n", "\ud800", "\0", "水", "-", "it"])))
def test_any_text_gets_known_concepts_best_first(wikifier, words):
    ranks = wikifier.annotate(" ".join(words))

    assert all(wikifier.pack.resolve(title) == title for title in ranks)
    assert list(ranks.values()) == sorted(ranks.values(), reverse=True)
    assert 0 <= sum(ranks.values()) <= 1


@settings(max_examples=50)
@given(st.text("ab. \n"), st.integers(1, 12))
def test_chunks_lose_nothing_and_are_short_enough(text, length):
    parts = list(chunks(text, length))

    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(0 < len(part) <= length for part in parts)


@settings(max_examples=80)
@given(st.text(st.sampled_from('aß_ é%41"<>?#/\\\x7f\xa0\u0131\u0301\ufffe\U0001fffe\U000e0001\U000f0000水')))
def test_any_title_has_a_valid_iri_that_leads_back_to_it(text):
    title, edition = normal_title(text), Edition("de")

    assert edition.title(NamedNode(edition.iri(title)).value) == title == normal_title(title)
