"""The published methods on a worked example: three people, two tags, and activity B inside A."""

import numpy as np
import pytest

from recommender.collaborative import ease, rp3beta
from recommender.corpus import Kind, Post
from recommender.model import Model
from recommender.query import Activities, Filing, Query
from recommender.scoring import Evidence, Link
from recommender.sparse import summed
from tests.recommender.test_folkrank import ANA, CY, DB, PY, WORKED_EXAMPLE

A, B = 1, 2
ACTIVITIES = Activities([Filing(1, ANA, 1, A), Filing(6, CY, 4, B)], {B: A}, [(ANA, A), (CY, B)])


@pytest.fixture
def recommender():
    return Model.fit([*WORKED_EXAMPLE, Post(6, None, 4)]).recommender()


def scores(recommender, name, **query):
    values = recommender.scores(Query(activities=ACTIVITIES, **query), name).values
    return values[recommender.corpus.nodes_of(Kind.RESOURCE, [1, 2, 3, 4])].tolist()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("folkrank", [0.059482, -0.062606, -0.080209, np.nan]),
        ("gfolkrank", [0.102702, -0.048714, -0.055748, -0.079048]),
        ("ascore", [0.047383, -0.052236, -0.052719, -0.048377]),
        ("ainheritscore", [22, 10, 10, 3]),
        ("grank", [20, 10, 10, np.nan]),
        ("popularity", [3, 3, 4, np.nan]),
    ],
)
def test_the_scores_for_ana(recommender, name, expected):
    assert scores(recommender, name, learner=ANA) == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_ascore_puts_the_untagged_resource_first_and_names_its_activity(recommender):
    first, *_ = recommender.recommend(Query(learner=ANA, activities=ACTIVITIES), exclude=[1], method="ascore")

    assert first.evidence == (Evidence(Link.FILED, (6,), user=CY, activity=B),)


def test_grank_passes_a_tag_to_the_rest_of_its_activity(recommender):
    together = Activities([Filing(1, ANA, 1, A), Filing(6, CY, 4, A)])

    found = recommender.scores(Query(tags=[PY], activities=together), "grank").values

    assert found[recommender.corpus.nodes_of(Kind.RESOURCE, [1, 4])].tolist() == [20, 4]


@pytest.mark.parametrize("name", ["folkrank", "gfolkrank", "ascore", "grank", "ainheritscore"])
def test_each_can_be_asked_about_a_tag_or_an_activity(recommender, name):
    by_tag = np.nan_to_num(scores(recommender, name, tags=[DB]), nan=-1)
    by_activity = np.nan_to_num(scores(recommender, name, activity=A, seeds={1: 1}), nan=-1)

    assert min(by_tag[1:3]) > by_tag[0]
    assert by_activity.argmax() == 0


def test_a_rule_is_weighted_by_the_tagger_or_else_by_features(recommender):
    rules, size = recommender.scorer("rules"), recommender.view.size
    assert np.isnan(scores(recommender, "rules", learner=ANA)).all()  # One learner makes no rule.
    first, third = recommender.corpus.nodes_of(Kind.RESOURCE, [1, 3])
    rules.min_learners = 1
    rules.features = summed([first] * 3 + [third] * 4, [0, 1, 2, 1, 2, 3, 4], 1, (size, 5))

    assert scores(recommender, "rules", learner=ANA) == pytest.approx(
        [np.nan, 0.353553, 0.2, np.nan], abs=1e-6, nan_ok=True
    )
    best, _ = recommender.recommend(Query(learner=ANA), method="rules")
    assert best.evidence == (Evidence(Link.RULE, (3, 1), tag=DB, causes=(PY,)),)


def test_rp3beta_is_its_formula(recommender):
    through_ben = 2**-rp3beta.ALPHA * 3**-rp3beta.ALPHA

    assert scores(recommender, "rp3beta", seeds={1: 1})[1:3] == pytest.approx(
        [through_ben, through_ben * 2**-rp3beta.BETA]
    )


def test_ease_ranks_as_the_closed_form_does(monkeypatch):
    for name, value in {
        "RIDGE": 5.0,
        "BY_SPREAD": 0,
        "BY_POPULARITY": 0,
        "BY_DIAGONAL": 0,
        "STEPS": 40,
    }.items():
        monkeypatch.setattr(ease, name, value)
    saves = np.random.default_rng(0).random((20, 12)) < 0.3
    recommender = Model.fit(
        Post(n, int(u), int(r)) for n, (u, r) in enumerate(np.argwhere(saves))
    ).recommender()
    inverse = np.linalg.inv(saves.T @ saves.astype(float) + 5 * np.eye(12))

    found = recommender.scores(Query(seeds={0: 1}), "ease").values[
        recommender.corpus.nodes_of(Kind.RESOURCE, range(12))
    ]

    assert np.nan_to_num(found[1:]) == pytest.approx(np.maximum(-5 * inverse[0, 1:], 0))


def test_a_recent_save_and_a_specific_tag_count_for_more():
    others = [Post(3, 2, 3, [PY]), Post(4, 2, 4, [DB])]

    def best(first, second):
        found = (
            Model.fit([first, second, *others])
            .recommender()
            .recommend(Query(learner=ANA), exclude=[1, 2], method="tags")
        )
        return found[0].resource

    assert [
        best(Post(1, ANA, 1, [PY], day=a), Post(2, ANA, 2, [DB], day=b)) for a, b in [(9, 1), (1, 9)]
    ] == [3, 4]
    assert best(Post(1, ANA, 1, [PY]), Post(2, ANA, 2, [DB], tag_weights={DB: 2})) == 4
