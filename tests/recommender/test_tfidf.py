import math

import pytest

from recommender.corpus import Kind, Post
from recommender.model import Model
from recommender.query import Query
from recommender.scoring import Link


def recommend(texts, query):
    model = Model.fit(Post(id, None, id, text=text) for id, text in enumerate(texts, 1))
    return model.recommender().recommend(query, method="tfidf")


def test_the_score_is_the_cosine_of_the_stated_weights():
    posts = [
        Post(1, None, 1, text="lava lava ash"),
        Post(2, None, 2, text="lava rock"),
        Post(3, None, 3, text="rome"),
    ]
    recommender = Model.fit(posts).recommender()
    common, rare = math.log(1 + 3 / 2), math.log(1 + 3 / 1)
    lava = (1 + math.log(2)) * common

    score = recommender.scores(Query(seeds={1: 1}), "tfidf").values[recommender.corpus.node(Kind.RESOURCE, 2)]

    assert score == pytest.approx(lava * common / math.hypot(lava, rare) / math.hypot(common, rare))


@pytest.mark.parametrize(
    ("topic", "text", "word"),
    [
        ("volcano", "Volcanoes erupt", "volcanoes"),
        ("godel", "Gödel's proof", "gödel"),
        ("C++", "c++ and c#", "c++"),
    ],
)
def test_a_topic_matches_across_endings_case_and_accents(topic, text, word):
    [found] = recommend([text, "The rest is about Rome"], Query(topic=topic))

    assert (found.resource, found.evidence[0].words) == (1, (word,))


def test_stop_words_are_no_evidence():
    assert recommend(["What is the atom", "What is the senate"], Query(seeds={1: 1})) == []


def test_the_reason_names_the_seed_that_contributed_most():
    texts = ["roman senate", "lava magma crater", "lava magma in roman times"]

    [found] = recommend(texts, Query(seeds={1: 1, 2: 1}))

    [evidence] = found.evidence
    assert (evidence.link, evidence.anchor, set(evidence.words)) == (Link.WORDS, 2, {"lava", "magma"})
