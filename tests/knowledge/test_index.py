"""The search index of a pack's articles."""

import shutil

import numpy as np
import pytest

from recommender.about import compact
from recommender.content.sentences import SentenceModel
from recommender.knowledge import index as indexes
from recommender.knowledge.building import Page, Wiki
from recommender.knowledge.index import ArticleIndex, Vectors, meaning_of
from recommender.knowledge.pack import Pack
from recommender.knowledge.shelf import Shelf
from tests.knowledge.dumps import namesakes


@pytest.fixture
def shelf(tmp_path):
    shelf = Shelf(tmp_path)
    shelf.install((Wiki(), [*namesakes(), Page("List of planets", "Venus is one of them.")]))
    return shelf


@pytest.fixture(scope="module")
def model(minilm):
    return SentenceModel(minilm)


def having(index, stem):
    rows, counts = index.words.having(stem)
    return {index.pack.titles[index.words.concepts[row]]: n for row, n in zip(rows, counts, strict=True)}


def test_titles_and_texts_are_indexed_but_no_lists(shelf):
    index = ArticleIndex(shelf.current())
    assert index.words is None

    ArticleIndex(shelf.current()).index_words()

    assert having(index, "clock") == {"Time": 1}
    assert having(index, "venus")["Venus"] == indexes.TITLE_COUNT + 1
    assert "List of planets" not in having(index, "venus")
    assert having(index, "zebra") == {}


def test_an_article_is_found_by_its_opening_or_in_an_older_pack_by_its_summary(tmp_path):
    text = "The zebra is an African animal that is closely related to the horse.\n\nIt has stripes."
    pack = Shelf(tmp_path).install((Wiki(), [Page("Zebra", text)]))
    ArticleIndex(pack).index_words()
    assert having(ArticleIndex(pack), "stripe") == {"Zebra": 1}
    assert "stripes" not in pack.summary("Zebra")

    shutil.rmtree(ArticleIndex(pack).folder)
    for path in pack.folder.glob("openings.*"):
        path.unlink()
    older = ArticleIndex(Pack.open(pack.folder))
    older.index_words()

    assert (having(older, "stripe"), having(older, "hors")) == ({}, {"Zebra": 1})


def test_a_pack_without_any_article_to_offer_has_an_empty_index(tmp_path, model):
    index = ArticleIndex(Shelf(tmp_path).install((Wiki(), [Page("List of lists", "There are many.")])))

    assert not index.embed_more(model)
    assert having(index, "list") == {}


def test_damaged_words_are_made_again(shelf):
    ArticleIndex(shelf.current()).index_words()
    index = ArticleIndex(shelf.current())
    (index.folder / "words.keys.npy").write_text("damaged")
    assert index.words is None

    index.index_words()

    assert having(index, "clock") == {"Time": 1}


def test_embedding_goes_on_where_it_was_cut_off(shelf, model, monkeypatch):
    monkeypatch.setattr(indexes, "_EMBEDDED_AT_ONCE", 10)
    index, reading = ArticleIndex(shelf.current()), ArticleIndex(shelf.current())
    index.embed_more(model)
    [file] = index.folder.glob("*.vectors")
    file.write_bytes(file.read_bytes()[:-500])
    assert len(reading.vectors(model)) == index.embedded(model.version) == 8

    while index.embed_more(model):
        pass

    wanted = [meaning_of(model, *index.pack.article(concept)) for concept in index.words.concepts]
    assert np.array_equal(reading.vectors(model).values, wanted)
    assert index.embedded("another") == 0


def test_the_shortlist_by_signs_holds_the_nearest():
    random = np.random.default_rng(0)
    values, wanted = random.normal(size=(5000, 100)), random.normal(size=100)
    values[[7, 4321]] += 2 * wanted
    values = np.array([compact(row) for row in values])

    assert sorted(Vectors(values, indexes._signs(values)).near(wanted, 2)) == [7, 4321]


def test_an_index_goes_with_its_pack(shelf):
    index = ArticleIndex(shelf.current())
    index.index_words()

    shelf.install((Wiki(), namesakes()))
    assert index.folder.is_dir()
    shelf.install((Wiki(), namesakes()))

    assert not index.folder.parent.exists()
