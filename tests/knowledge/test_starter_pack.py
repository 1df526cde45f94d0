import json
import re
from pathlib import Path

import pytest

from crokodil.knowledge.starter_pack import starter_wiki
from recommender.knowledge.building import build_pack
from recommender.knowledge.dbpedia import DBpedia
from recommender.knowledge.lookups import embedded
from recommender.knowledge.pack import Pack
from recommender.knowledge.titles import normal_title
from recommender.knowledge.wikifier import LocalWikifier

APPS = Path(__file__).parents[2] / "crokodil"
ENTRIES = list(map(json.loads, (APPS / "exchange/starter_catalogue.jsonl").read_bytes().splitlines()))
ARTICLES = (APPS / "knowledge/starter_articles.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter") / "pack"
    build_pack(folder, starter_wiki())
    return Pack.open(folder)


@pytest.fixture(scope="module")
def found(pack):
    """The concepts of each entry of the catalogue, by its title."""
    annotate = LocalWikifier(pack).annotate
    return {entry["title"]: set(annotate(f"{entry['title']}\n{entry['text']}")) for entry in ENTRIES}


def titles_under(topic):
    section = ARTICLES.partition(f"\n# {topic}\n")[2].partition("\n# ")[0]
    return {block.partition("\n")[0].partition(" | ")[0] for block in section.strip().split("\n\n")}


def test_every_article_links_to_several_others_and_no_link_dangles():
    _, pages = starter_wiki()
    articles = {page.title: page.text for page in pages if not page.redirect}

    assert len({page.title for page in pages}) == len(pages) > 300
    for title, text in articles.items():
        targets = set(map(normal_title, re.findall(r"\[\[(?!Category:)([^]|]+)", text))) - {title}
        assert len(targets) >= 2, title
        assert targets <= articles.keys(), title


def test_nearly_every_entry_gets_two_concepts_of_its_own_topic(found):
    thin = [one["title"] for one in ENTRIES if len(found[one["title"]] & titles_under(one["path"][1])) < 2]

    assert len(thin) <= len(ENTRIES) * 0.03, thin


def test_hardly_any_concept_is_from_another_subject(found):
    topics = {tuple(entry["path"]) for entry in ENTRIES}
    subject_of = {title: subject for subject, topic in topics for title in titles_under(topic)}

    is_own = [subject_of[title] == one["path"][0] for one in ENTRIES for title in found[one["title"]]]

    assert sum(is_own) >= len(is_own) * 0.94


def test_much_of_the_pack_goes_beyond_the_catalogue(pack, found):
    assert len(set().union(*found.values())) <= pack.articles * 0.7


@pytest.mark.parametrize(
    ("entry", "meant", "namesake"),
    [
        ("About the planets", "Mercury (planet)", "Mercury (element)"),
        ("The cell", "Cell (biology)", "Solar cell"),
        ("Functions and function notation", "Function (mathematics)", "Function (computer programming)"),
        ("Control flow in Python", "Python (programming language)", "Python (genus)"),
    ],
)
def test_namesakes_are_told_apart(pack, found, entry, meant, namesake):
    assert {meant, namesake} <= set(pack.senses(meant.partition(" (")[0]))
    assert found[entry] & {meant, namesake} == {meant}


def test_people_places_and_events_are_known_as_such(pack):
    kinds = {"person": "person", "place": "location", "event": "event"}
    marked = re.findall(r"\n\n([^|\n]+)(?: \|.*)?\n.*\n(person|place|event): ", ARTICLES)

    known = DBpedia(embedded(pack.store), pack.edition).kinds([*dict(marked), "Mitosis"])

    assert known == {title: kinds[mark] for title, mark in marked}
    assert known["Pompeii"] == "location"


def test_the_pack_says_who_wrote_it_and_links_to_wikipedia(pack):
    assert "Model-written" in pack.credit
    assert pack.url("Mitochondria") == "https://en.wikipedia.org/wiki/Mitochondrion"
    assert pack.summary("Mitochondria").startswith("A mitochondrion is an organelle")


def test_everyday_words_are_concepts_in_a_typed_topic_but_not_in_running_text(pack):
    annotate = LocalWikifier(pack).annotate
    text = "The function of this program is to list outcomes for a sample of the Senate, which means Mars."

    assert set(annotate(text)) == {"Mars"}
    assert set(annotate("mean and median")) == {"Mean", "Median"}


def test_a_long_text_is_not_about_what_it_mentions_in_passing(pack):
    annotate, sleep = LocalWikifier(pack).annotate, "We dream while we sleep, and wake up rested. " * 100

    assert annotate(f"{sleep} It is no cure for cancer.") == {}
    assert annotate(f"{sleep * 6} It is no cure for cancer.") == {}  # Its last chunk is short.
    assert set(annotate(sleep + "It is no cure for cancer. " * 4)) == {"Cancer"}
