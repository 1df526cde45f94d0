"""Learners who go alike: their moves agree beyond what the whole class does, and beyond chance.

A learner is the set of their moves and resources, and two compare by their cosine around the class's mean.
Average link gives a tree of candidates. For k of n learners, whose pairs lie m above the mean of all pairs,
which have the spread s,

    surprise = pairs · (m / s)² / 2 − 2 · ln (n choose k)

Without the factor 2 it would be about zero for the most alike k that chance gives, if pairs were independent.
Companies are the disjoint branches with the greatest sum of it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array, hstack
from scipy.spatial.distance import squareform

from recommender.sparse import Floats, Ints, binary, reciprocal, summed
from recommender.usage.nearest import unit_rows
from recommender.usage.sessions import Sessions

TELLING_FROM, TELLING_MOVES = 0.25, 2
"""A company needs so many moves whose share of takers is so much higher inside it than outside."""
CAUTION = 2
_SHOWN_RESOURCES = 4
_MEDIAN_TO_SIGMA = 1.48


class Company(NamedTuple):
    learners: tuple[int, ...]
    resources: tuple[int, ...]
    """Those that set them apart, the most telling first."""


class _Branch(NamedTuple):
    learners: list[int]
    cosines: float
    """The sum over their pairs."""
    best: list[tuple[float, list[int]]]
    """The companies inside it, each with its surprise."""


def going_alike(sessions: Sessions, *, limit: int) -> list[Company]:
    """The most surprising first."""
    users, rows = np.unique(sessions.users, return_inverse=True)
    if len(users) < 3:
        return []
    arrivals = np.flatnonzero(sessions.is_move)
    keys = sessions.entries[arrivals - 1] * sessions.size + sessions.entries[arrivals]
    moves, columns = np.unique(keys, return_inverse=True)
    made = binary(summed(rows[arrivals], columns, 1, (len(users), len(moves))))
    opened = binary(summed(rows, sessions.entries, 1, (len(users), sessions.size)))
    found, takers = [], made.sum(axis=0)
    for _, group in sorted(_surprising(_cosines(csr_array(hstack([made, opened])))), reverse=True):
        telling, leads = _telling(made[group], takers, len(users))
        if len(telling) >= TELLING_MOVES:
            resources = sessions.resources[_ends(moves[telling], leads, sessions.size)]
            found.append(Company(tuple(sorted(users[group].tolist())), tuple(resources.tolist())))
    return found[:limit]


def _cosines(done: csr_array) -> Floats:
    """For each pair of learners, in SciPy's condensed order."""
    vectors = unit_rows(done)
    products = (vectors @ vectors.T).toarray()
    means = products.mean(axis=0)
    products += means.mean() - means - means[:, None]
    scales = reciprocal(np.sqrt(np.maximum(products.diagonal(), 0)))
    return squareform(products * scales * scales[:, None], checks=False)


def _surprising(cosines: Floats) -> list[tuple[float, list[int]]]:
    # By the median, since the companies themselves would widen a standard deviation.
    spread = max(_MEDIAN_TO_SIGMA * np.median(np.abs(cosines - np.median(cosines))), cosines.std() / 2)
    if spread < 1e-6:
        return []
    merges = linkage(np.maximum(1 - cosines, 0), "average").tolist()
    everybody, usual = len(merges) + 1, cosines.mean()
    branches = {learner: _Branch([learner], 0, []) for learner in range(everybody)}
    for number, (left, right, distance, _) in enumerate(merges, everybody):
        first, second = branches.pop(int(left)), branches.pop(int(right))
        learners, best = first.learners + second.learners, first.best + second.best
        total = (
            first.cosines
            + second.cosines
            + len(first.learners) * len(second.learners) * (1 - distance - usual)
        )
        surprise = (max(total, 0) / spread) ** 2 / math.comb(len(learners), 2) / 2
        surprise -= CAUTION * math.log(math.comb(everybody, len(learners)))
        if len(learners) < everybody and surprise > sum(each for each, _ in best):
            best = [(surprise, learners)]
        branches[number] = _Branch(learners, total, best)
    return branches.popitem()[1].best


def _telling(made: csr_array, takers: Floats, everybody: int) -> tuple[Ints, Floats]:
    """The moves that set these learners apart, and by how much their share leads that of the others."""
    moves, inside = np.unique(made.indices, return_counts=True)
    leads = inside / made.shape[0] - (takers[moves] - inside) / (everybody - made.shape[0])
    kept = (inside >= 2) & (leads >= TELLING_FROM)
    return moves[kept], leads[kept]


def _ends(moves: Ints, leads: Floats, size: int) -> Ints:
    weights = np.bincount(np.concatenate(np.divmod(moves, size)), np.tile(leads**2, 2))
    return np.argsort(-weights, kind="stable")[: min(_SHOWN_RESOURCES, np.count_nonzero(weights))]
