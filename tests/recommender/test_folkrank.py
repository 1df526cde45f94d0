import numpy as np
import pytest

from recommender.corpus import Kind, Post
from recommender.graph import walk
from recommender.model import Model
from recommender.query import Query
from recommender.scoring import Evidence, Link

ANA, BEN, CY = 1, 2, 3
PY, DB = 1, 2
WORKED_EXAMPLE = [
    Post(1, ANA, 1, [PY]),
    Post(2, BEN, 1, [PY]),
    Post(3, BEN, 2, [PY, DB]),
    Post(4, BEN, 3, [PY]),
    Post(5, CY, 3, [DB]),
]


def recommender_for(posts):
    return Model.fit(posts).recommender()


def resources(recommender, *ids):
    return [recommender.corpus.node(Kind.RESOURCE, id) for id in ids]


def test_the_worked_example():
    recommender = recommender_for(WORKED_EXAMPLE)
    preference = np.zeros(8)
    preference[recommender.corpus.node(Kind.USER, ANA)] = 1
    nodes = resources(recommender, 1, 2, 3)

    assert recommender.view.walk.weights(preference)[nodes] == pytest.approx(
        [0.173209, 0.046092, 0.039958], abs=1e-6
    )
    scores = recommender.scores(Query(learner=ANA), "folkrank").values
    assert scores[nodes] == pytest.approx([0.059482, -0.062606, -0.080209], abs=1e-6)


def test_the_walk_is_the_solution_of_its_equation():
    recommender = recommender_for(WORKED_EXAMPLE)
    edges = recommender.view.walk.edges.rows(np.arange(8)).toarray()
    transitions = edges / edges.sum(axis=1, keepdims=True)
    preference = np.arange(8) / 28

    exact = np.linalg.solve(np.eye(8) - walk.DAMPING * transitions.T, (1 - walk.DAMPING) * preference)

    assert recommender.view.walk.weights(preference) == pytest.approx(exact, abs=1e-6)


def test_a_resource_that_the_walk_cannot_reach_has_no_score():
    recommender = recommender_for([*WORKED_EXAMPLE, Post(6, 9, 9, [9])])

    reached, apart = recommender.scores(Query(learner=ANA), "folkrank").values[resources(recommender, 3, 9)]

    assert np.isfinite(reached)
    assert np.isnan(apart)


def test_saving_without_tags_still_links_people():
    recommender = recommender_for([Post(1, ANA, 1), Post(2, BEN, 1), Post(3, BEN, 2)])

    evidence = recommender.scores(Query(learner=ANA), "folkrank").explain(*resources(recommender, 2))

    assert evidence == Evidence(Link.SAVER, posts=(3, 2), user=BEN, anchor=1)


def test_being_in_the_catalogue_together_links_nothing():
    recommender = recommender_for([Post(1, None, 1, [PY]), Post(2, None, 2, [DB]), Post(3, None, 3, [PY])])

    unrelated, related = recommender.scores(Query(seeds={1: 1}), "folkrank").values[
        resources(recommender, 2, 3)
    ]

    assert np.isnan(unrelated)
    assert np.isfinite(related)
