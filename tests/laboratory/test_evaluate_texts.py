"""Three planted subjects, each with words of its own, in a pack of twelve articles."""

import json
import re
from random import Random
from zlib import crc32

import numpy as np
import pytest
from django.core.management import CommandError

from crokodil.laboratory import text_evaluation
from crokodil.laboratory.samples import read_samples
from recommender.evaluation.texts import classifiers, plots
from recommender.evaluation.texts.folds import folds
from recommender.evaluation.texts.measures import accuracies, neighbour_ndcg
from recommender.evaluation.texts.representations import Representation, Representer
from recommender.evaluation.texts.studies import Sample, Study, studies_of
from recommender.knowledge.building import Page, Wiki, build_pack
from recommender.knowledge.pack import Pack
from tests.laboratory.folders import run

WORDS = {
    "Rocks <b>": ["basalt", "granite", "magma", "quartz"],
    "Verse $x^$": ["sonnet", "stanza", "rhyme", "ballad"],
    "Cells": ["mitosis", "ribosome", "enzyme", "vacuole"],
}
CONCEPT_ROWS = [
    "EMBEDD-ER, pack",
    "EMBEDD-ER, pack, unweighted",
    "EMBEDD-ER, sentence",
    "EMBEDD-ER, sentence, unweighted",
    "Concept weights",
]


class BagOfWords:
    """In place of a sentence model."""

    dimensions = 64

    def embed(self, texts):
        slots = ([crc32(word) % 64 for word in re.findall(rb"\w+", text.lower().encode())] for text in texts)
        return np.array([np.bincount(each, minlength=64) for each in slots], dtype=float)


def sections():
    """A chapter's three sections dwell on one of the subject's words, and name the others once."""
    return [
        {"id": f"{word}{n}", "subject": subject, "chapter": word, "text": " ".join([word] * (4 + n) + words)}
        for subject, words in WORDS.items()
        for word in words
        for n in range(3)
    ]


def write(folder, entries):
    (folder / "texts.jsonl").write_text("\n".join(map(json.dumps, entries)), encoding="utf-8")
    return folder / "texts.jsonl"


def rows(out):
    """The cells of the first table, by row."""
    lines = out.partition("\nRepresentation")[2].partition("\n\n")[0].splitlines()[1:]
    return {name: cells for name, *cells in (re.split(r"\s{2,}", line) for line in lines)}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    pages = [
        Page(word.title(), f"It goes with {', '.join(f'[[{other}]]' for other in words)}.")
        for words in WORDS.values()
        for word in words
    ]
    folder = tmp_path_factory.mktemp("planted") / "pack"
    build_pack(folder, (Wiki(), pages))
    return folder


@pytest.fixture
def one_classifier(monkeypatch):
    monkeypatch.setattr(classifiers, "CLASSIFIERS", {"kNN": classifiers.CLASSIFIERS["kNN"][:1]})


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(text_evaluation, "text_model", lambda progress: BagOfWords())


def test_every_representation_finds_the_planted_subjects(tmp_path, pack, model, one_classifier):
    write(tmp_path, [*sections(), {"id": "stray", "text": "basalt"}])

    out, _ = run("evaluate", tmp_path, "--pack", pack)

    assert list(rows(out)) == ["TF-IDF", "Sentence model", *CONCEPT_ROWS]
    assert {cells[0] for cells in rows(out).values()} == {"100.0 ± 0.0"}
    assert rows(out)["TF-IDF"][1] == "1.000 ± 0.000"
    assert "36 texts in 3 subjects" in out
    assert "fewer than 4: 1." in out
    assert "Skipped" not in out


def test_what_is_missing_is_named_and_the_report_stands_alone(tmp_path, one_classifier):
    out, _ = run("evaluate", write(tmp_path, sections()), "--out", tmp_path / "report.html")

    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert list(rows(out)) == ["TF-IDF"]
    for remedy in ("build_knowledge", "CROKODIL_TEXT_MODEL"):
        assert remedy in out
        assert remedy in report
    assert report.count("<svg") == 2
    assert "Rocks &lt;b&gt;" in report
    assert not re.search(r'Rocks <b>|basalt |<script|src=|url\((?!#)|href="(?!#|data:)', report)


def test_recorded_concepts_get_the_concept_rows_with_and_without_whole_courses(
    tmp_path, pack, one_classifier
):
    """Only the course gives a lecture's subject away, so the two kinds of folds must disagree."""
    courses = [(subject, word) for subject, words in WORDS.items() for word in words[:2]]
    lectures = [
        {"id": f"{word}{n}", "corpus": "OYC", "subject": subject, "course": word}
        | {"concepts": [[word, 0.1], [word, 0.2], ["Not_there", 0.1]]}
        for subject, word in courses
        for n in range(4)
    ]
    path = write(tmp_path, [*lectures, lectures[0] | {"id": "other", "corpus": "MIT"}])

    at_random, by_course = run("evaluate", path, "--pack", pack)[0].split("tested on unseen courses")

    assert read_samples(path)[0][0].recorded == pytest.approx({"Basalt": 0.3, "Not there": 0.1})
    assert "Of their 7 concepts, 6 have a vector in the pack, with 75% of the PageRank" in at_random
    assert "24 texts" in at_random
    assert list(rows(at_random)) == [name for name in CONCEPT_ROWS if "sentence" not in name]
    assert rows(at_random)["Concept weights"][0] == "100.0 ± 0.0"
    assert float(rows(by_course)["Concept weights"][0].split()[0]) < 60


def test_all_four_classifiers_learn_what_is_there_and_not_what_is_not():
    random, labels = np.random.default_rng(0), np.repeat([0, 1], 16)
    study = Study("", [Sample(str(label)) for label in labels], "text")
    noise = random.normal(size=(32, 8))

    planted, chance = (
        accuracies(study, Representation("", vectors), seed=0)
        for vectors in (noise + 20 * np.eye(8)[labels], noise)
    )

    assert list(planted) == ["Tree", "SVM", "Gaussian NB", "kNN"]
    assert all(each == [1, 1, 1, 1] for each in planted.values())
    assert all(np.mean(each) < 0.75 for each in chance.values())


def test_weights_matter_only_to_the_weighted_rows(pack):
    samples = [Sample("", recorded={"Basalt": share, "Sonnet": 1 - share}) for share in (0.1, 0.9)]

    made = Representer(Pack.open(pack), BagOfWords(), print).representations(samples)

    assert [np.allclose(*each.vectors) for each in list(made)[:4]] == [False, True, False, True]


def test_tfidf_learns_nothing_from_the_test_texts():
    def training_cosines(tested):
        texts = ["basalt magma", "basalt quartz", "magma quartz quartz", tested]
        [words] = Representer(None, None, print).representations([Sample("", text=text) for text in texts])
        return words.space(np.arange(3)).cosines[:3, :3]

    assert np.allclose(training_cosines("basalt"), training_cosines("quartz sonnet"))
    assert training_cosines("basalt").min() > 0


def test_folds_keep_groups_whole_and_always_train_on_every_subject():
    groups = np.array(Random(0).choices(range(10), k=80))

    pairs = folds(groups // 2, groups, 4, seed=0)

    assert sorted(np.concatenate([test for _, test in pairs])) == list(range(80))
    assert len(pairs) == 4
    for train, test in pairs:
        assert set(groups[train]).isdisjoint(groups[test])
        assert len(set(groups[train] // 2)) == 5


@pytest.mark.parametrize(
    ("courses", "chapters", "unit"), [(4, 8, "course"), (2, 8, "chapter"), (2, 1, "course"), (1, 1, "text")]
)
def test_the_largest_unit_that_every_subject_has_enough_of_stays_whole(courses, chapters, unit):
    samples = [
        Sample(subject, f"{subject}{n % courses}", str(n % chapters) if chapters > 1 else "")
        for subject in "ab"
        for n in range(8)
    ]

    assert [study.unit for study in studies_of(samples)] == [unit]


def test_ndcg_leaves_out_the_text_itself_and_gains_nothing_from_the_files_order():
    places = np.array([0, 1, 2.5, 9])
    # Three texts have their partner first, and the third has it last.
    found = neighbour_ndcg(-abs(places[:, None] - places), np.array([0, 0, 1, 1]), seed=0)

    assert found.mean == pytest.approx((3 + 1 / np.log2(4)) / 4)
    assert neighbour_ndcg(np.zeros((60, 60)), np.arange(60) // 30, seed=0).mean < 0.7


def test_texts_without_any_vector_are_measured_and_drawn_all_the_same():
    study = Study("", [Sample(subject, text="the") for subject in "aaaabbbb"], "text")
    [words] = Representer(None, None, print).representations(study.samples)

    assert words.empty == 8
    assert {np.mean(each) for each in accuracies(study, words, seed=0).values()} == {0.5}
    assert plots.tsne_map(study, words.space(np.arange(8)).cosines, "", seed=0) == ""


@pytest.mark.parametrize(
    ("entries", "options", "message"),
    [
        ([{"id": 1, "text": "basalt"}], [], "has a “subject”"),
        ([{"id": 1, "subject": ["Rocks"]}], [], "“1”: “subject” must be text"),
        ([{"id": 1, "subject": "Rocks", "concepts": [["Basalt", "high"]]}], [], "pairs of a title"),
        (["basalt"], [], "line 1"),
        (sections()[:14], [], "two subjects"),
        (sections(), ["--sample", "5"], "two subjects"),
        (sections(), ["--pack", "nowhere"], "missing or damaged"),
        (sections(), ["--method", "ease"], "--method does not apply"),
    ],
)
def test_bad_input_is_one_line_before_the_model_is_fetched(tmp_path, monkeypatch, entries, options, message):
    monkeypatch.delattr(text_evaluation, "text_model")

    with pytest.raises(CommandError, match=message) as failure:
        run("evaluate", write(tmp_path, entries), *options)
    assert "\n" not in str(failure.value)
