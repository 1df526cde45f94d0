import numpy as np
import pytest

from recommender.corpus import Kind, Post
from recommender.graph import folkrank
from recommender.model import Model
from recommender.scoring import Evidence, Link, Query

ANA, BEN, CY = 1, 2, 3
PY, DB = 1, 2
WORKED_EXAMPLE = [
    Post(1, ANA, 1, [PY]),
    Post(2, BEN, 1, [PY]),
    Post(3, BEN, 2, [PY, DB]),
    Post(4, BEN, 3, [PY]),
    Post(5, CY, 3, [DB]),
]


def scorer_for(posts):
    return Model.fit(posts).recommender().scorers["folkrank"]


def resources(scorer, *ids):
    return [scorer.corpus.node(Kind.RESOURCE, id) for id in ids]


def test_the_worked_example():
    scorer = scorer_for(WORKED_EXAMPLE)
    preference = np.zeros(8)
    preference[scorer.corpus.node(Kind.USER, ANA)] = 1
    nodes = resources(scorer, 1, 2, 3)

    assert scorer.walk(preference)[nodes] == pytest.approx([0.173209, 0.046092, 0.039958], abs=1e-6)
    scores = scorer.score(Query(learner=ANA)).values
    assert scores[nodes] == pytest.approx([0.059482, -0.062606, -0.080209], abs=1e-6)


def test_the_walk_is_the_solution_of_its_equation():
    scorer = scorer_for(WORKED_EXAMPLE)
    edges = scorer.edges.rows(np.arange(8)).toarray()
    transitions = edges / edges.sum(axis=1, keepdims=True)
    preference = np.arange(8) / 28

    exact = np.linalg.solve(np.eye(8) - folkrank.DAMPING * transitions.T, (1 - folkrank.DAMPING) * preference)

    assert scorer.walk(preference) == pytest.approx(exact, abs=1e-6)


def test_a_resource_that_the_walk_cannot_reach_has_no_score():
    scorer = scorer_for([*WORKED_EXAMPLE, Post(6, 9, 9, [9])])

    reached, apart = scorer.score(Query(learner=ANA)).values[resources(scorer, 3, 9)]

    assert np.isfinite(reached)
    assert np.isnan(apart)


def test_saving_without_tags_still_links_people():
    scorer = scorer_for([Post(1, ANA, 1), Post(2, BEN, 1), Post(3, BEN, 2)])

    evidence = scorer.score(Query(learner=ANA)).explain(*resources(scorer, 2))

    assert evidence == Evidence(Link.SAVER, posts=(3, 2), user=BEN, anchor=1)


def test_being_in_the_catalogue_together_links_nothing():
    scorer = scorer_for([Post(1, None, 1, [PY]), Post(2, None, 2, [DB]), Post(3, None, 3, [PY])])

    unrelated, related = scorer.score(Query(seeds={1: 1})).values[resources(scorer, 2, 3)]

    assert np.isnan(unrelated)
    assert np.isfinite(related)
