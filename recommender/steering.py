"""Reordering the best candidates: away from dislikes, and away from each other."""

from collections.abc import Iterator

import numpy as np

from recommender.content.tfidf import TfIdf
from recommender.query import Interest
from recommender.sparse import Floats, Ints

AVERSION = 2.0
KEPT_AT_MOST_SURPRISE = 0.3
"""The weight that is then left for the score."""
_EXCUSE = 0.6
_LIKES_COMPARED = 100
_VARIED = 100


def tolerance(words: TfIdf, interest: Interest, nodes: Ints) -> Floats:
    """The factor by which resembling the dislikes lowers each score.

    It is (1 − c)^AVERSION. c is 1 for a resource that equals a dislike, and 0 for one whose cosine to it is
    at most 0.6 of that to something liked or saved: one bad page should not bury a learner's own subject.
    """
    query = interest.query
    learnt = query.ratings if query.is_question else ()  # `rounds.answers` has fitted a model to those.
    strengths = interest.by_node({id: given for id, given in query.dislikes.items() if id not in learnt})
    disliked = np.flatnonzero(strengths)
    if not len(disliked) or not len(nodes):
        return np.ones(len(nodes))
    anchors = interest.anchors
    liked = anchors[np.argsort(-np.round(interest.resources[anchors], 12), kind="stable")[:_LIKES_COMPARED]]
    cosines = (words.vectors(nodes) @ words.vectors(np.append(disliked, liked)).T).toarray()
    liking = cosines[:, len(disliked) :].max(axis=1, initial=0, keepdims=True) * _EXCUSE
    excess = (cosines[:, : len(disliked)] - liking) / (1 - liking)
    nearest: Floats = (excess * strengths[disliked]).max(axis=1)
    return np.clip(1 - nearest, 0, 1) ** AVERSION


def varied(words: TfIdf, nodes: Ints, scores: Floats, surprise: float) -> Iterator[int]:
    """Places of those with a score, by maximal marginal relevance (Carbonell and Goldstein 1998).

    Each next one has the highest k · score / best score − (1 − k) · its largest cosine to one before it.
    k falls from 1 with the surprise, which is from 0 to 1. Ties keep the order of `nodes`.
    """
    order = np.argsort(-np.round(scores, 7), kind="stable")
    order = order[scores[order] > 1e-6]
    if not surprise or not len(order):
        yield from order.tolist()
        return
    best, kept = order[:_VARIED], 1 - surprise * (1 - KEPT_AT_MOST_SURPRISE)
    vectors = words.vectors(nodes[best])
    cosines, nearest = (vectors @ vectors.T).toarray(), np.zeros(len(best))
    gains = kept * scores[best] / scores[best[0]]
    for _ in best:
        chosen = int(np.round(gains - (1 - kept) * nearest, 7).argmax())
        yield int(best[chosen])
        gains[chosen], nearest = -np.inf, np.maximum(nearest, cosines[chosen])
    yield from order[_VARIED:].tolist()
