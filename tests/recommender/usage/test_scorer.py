from dataclasses import replace

import pytest

from recommender.corpus import Post
from recommender.methods import USAGE, Recipe
from recommender.model import Model
from recommender.query import Query
from recommender.scoring import Link
from recommender.usage.relations import Relations
from tests.recommender.usage.logs import log_of, spelled

A, B, C, P = map(ord, "ABCP")
TEXTS = {"A": "lava", "B": "", "C": "", "L": "lava", "P": "", "Q": "", "R": ""}
MODEL = Model.fit(
    Post(ord(letter), 1 if letter == "A" else None, ord(letter), text=text) for letter, text in TEXTS.items()
)


def usage(*sittings):
    return Relations.fit(log_of(*sittings * 5))


USED = [usage("ABC", "PQR")]


def listed(query, removed=(), **options):
    return spelled(item.resource for item in MODEL.recommender(removed=removed).recommend(query, **options))


def test_a_newcomer_gets_a_list_from_their_sitting_alone():
    first, second = MODEL.recommender().recommend(Query(learner=9, usage=USED, sitting=[A]))

    assert [(item.resource, item.evidence[0].link) for item in (first, second)] == [
        (B, Link.OPENED_NEXT),
        (C, Link.USED_WITH),
    ]
    assert (first.evidence[0].anchor, first.evidence[0].posts) == (A, (B, A))


def test_the_list_follows_the_end_of_the_sitting():
    assert listed(Query(usage=USED, sitting=[A, P]))[0] == "Q"
    assert listed(Query(usage=USED, sitting=[P, A]))[0] == "B"


def test_a_sitting_comes_before_the_learners_library_and_text_before_usage_without_one():
    query = Query(learner=1, usage=USED)

    assert listed(query, exclude=[A])[0] == "L"
    assert listed(replace(query, sitting=[P]), exclude=[A])[0] == "Q"


def test_a_resource_without_text_has_similar_ones():
    assert sorted(listed(Query(seeds={P: 1}, usage=USED))) == ["Q", "R"]
    assert listed(Query(seeds={P: 1})) == ""


def test_a_class_counts_for_more_than_the_site():
    ours, theirs = usage("AB"), usage("AC")

    assert listed(Query(usage=[ours, theirs], sitting=[A])) == "BC"
    assert listed(Query(usage=[theirs, ours], sitting=[A])) == "CB"


@pytest.mark.parametrize(("removed", "expected"), [([], "BC"), ([B], "C"), ([A], "")])
def test_what_the_viewer_sees_no_post_of_is_neither_listed_nor_an_anchor(removed, expected):
    assert listed(Query(usage=USED, sitting=[A]), removed) == expected


def test_switched_off_or_without_usage_it_changes_no_score():
    recommender, query = MODEL.recommender(), Query(learner=1)
    before, used = recommender.recommend(query), replace(query, usage=USED, sitting=[P])

    assert recommender.recommend(used, method=Recipe(switched_off=[USAGE])) == before
    assert recommender.recommend(replace(used, usage=[usage()])) == before
    assert recommender.recommend(used) != before
