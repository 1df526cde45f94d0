"""Learners whose tags and pages overlap with somebody's own.

    score = Σ weight · ln(1 + P/n) / √size

The sum is over the tags and pages that both have, each of which n of the P people have. A tag has the weight
of its type, and a page 1. `size` is the other's degree in the folksonomy, so that whoever saves everything
is not like everybody. Catalogue entries have no user, and so count for nobody.
"""

from typing import NamedTuple

import numpy as np

from recommender.corpus import Kind
from recommender.sparse import Floats, Ints, with_values
from recommender.suggestions.ranking import best_nodes
from recommender.view import View

_NAMED = 3


class Likeness(NamedTuple):
    user: int
    tags: tuple[int, ...]
    resources: tuple[int, ...]
    """A few of each that both have, the most telling first."""


def similar_learners(view: View, learner: int, limit: int) -> list[Likeness]:
    node = view.corpus.node(Kind.USER, learner)
    weights = _own_weights(view, node)
    own = np.flatnonzero(weights)
    if not len(own):
        return []
    rows = view.walk.edges.rows(own)
    holders = with_values(rows, ((rows.data > 0) & view.is_user[rows.indices]).astype(float))
    weights[own] *= np.log1p(view.people / holders.sum(axis=1))
    scores = weights[own] @ holders * np.sqrt(view.walk.per_edge)
    scores[node] = 0
    return [_likeness(view, weights, other) for other in best_nodes(view.corpus, scores, limit)]


def _own_weights(view: View, learner: int | None) -> Floats:
    posts, weights = view.corpus.posts_of(learner), np.zeros(view.size)
    weights[posts.resources] = 1
    weights[posts.tags.indices] = posts.tags.data
    return weights


def _likeness(view: View, weights: Floats, other: int) -> Likeness:
    corpus, theirs = view.corpus, view.walk.edges.row(other)[0]
    shared = theirs[weights[theirs] > 0]
    shared = shared[np.lexsort((corpus.node_keys[shared], -np.round(weights[shared], 8)))]

    def first(nodes: Ints) -> tuple[int, ...]:
        return tuple(map(corpus.id_of, nodes[:_NAMED]))

    tags, resources = shared[view.is_tag[shared]], shared[view.is_resource[shared]]
    return Likeness(corpus.id_of(other), first(tags), first(resources))
