"""The ways through the material that many learners take, and the learners who go alike."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from recommender.sparse import Floats, Ints, binary, reciprocal, summed, with_values
from recommender.usage.conductance import members
from recommender.usage.nearest import unit_rows
from recommender.usage.sessions import Sessions, count_distinct

ALIKE_FROM = 0.15
"""The mean cosine between a company's learners, once what the whole class does is taken away."""
TELLING_FROM, TELLING_MOVES = 0.5, 3
"""A company needs so many moves whose share of takers is so much higher inside it than outside."""
_SHOWN_RESOURCES = 4
_TRIED_FOR_EACH = 30


class Path(NamedTuple):
    resources: tuple[int, ...]
    learners: tuple[int, ...]
    times: int


class Company(NamedTuple):
    learners: tuple[int, ...]
    resources: tuple[int, ...]
    """Those that set them apart, the most telling first."""


class _Runs(NamedTuple):
    """The runs of one length: where each begins, and which path it takes."""

    steps: int
    starts: Ints
    paths: Ints
    learners: Ints
    """By path."""


def common_paths(sessions: Sessions, *, limit: int, min_learners: int = 2, max_steps: int = 5) -> list[Path]:
    """Runs of different resources, with most learners first.

    They are chosen by learners · √moves, so a path gives way to a longer one that most of its learners
    also take. One is left out if half of its moves or more, in either direction, are in a chosen one.
    """
    candidates = [
        (runs.learners[path] * np.sqrt(runs.steps - 1), runs, path)
        for runs in _runs(sessions, min_learners, max_steps)
        for path in np.argsort(-runs.learners, kind="stable")[: _TRIED_FOR_EACH * limit]
        if runs.learners[path] >= min_learners
    ]
    chosen: list[Path] = []
    for _, runs, path in sorted(candidates, key=lambda candidate: -candidate[0]):
        if len(chosen) == limit:
            break
        starts = runs.starts[runs.paths == path]
        resources = tuple(sessions.resources[sessions.entries[starts[0] : starts[0] + runs.steps]].tolist())
        if all(2 * len(_moves(resources) & _moves(other.resources)) < runs.steps - 1 for other in chosen):
            chosen.append(Path(resources, tuple(np.unique(sessions.users[starts]).tolist()), len(starts)))
    return sorted(chosen, key=lambda path: (-len(path.learners), -path.times))


def _moves(resources: tuple[int, ...]) -> set[frozenset[int]]:
    return set(map(frozenset, pairwise(resources)))


def _runs(sessions: Sessions, min_learners: int, max_steps: int) -> Iterator[_Runs]:
    """Only a run that enough learners take is made longer."""
    entries, is_move = sessions.entries, np.append(sessions.is_move, False)
    starts, paths = np.arange(len(entries)), entries
    for last in range(1, max_steps):
        going = np.flatnonzero(is_move[starts + last])
        for earlier in range(last - 1):
            going = going[entries[starts[going] + earlier] != entries[starts[going] + last]]
        starts = starts[going]
        known, paths = np.unique(paths[going] * sessions.size + entries[starts + last], return_inverse=True)
        learners = count_distinct(paths, sessions.users[starts], len(known))
        is_common = learners[paths] >= min_learners
        starts, paths = starts[is_common], paths[is_common]
        yield _Runs(last + 1, starts, paths, learners)


def going_alike(sessions: Sessions, *, limit: int) -> list[Company]:
    """Average-link clusters of learners by the moves that they made, the most distinct first."""
    arrivals = np.flatnonzero(sessions.is_move)
    users, rows = np.unique(sessions.users[arrivals], return_inverse=True)
    if len(users) < 3:
        return []
    keys = sessions.entries[arrivals - 1] * sessions.size + sessions.entries[arrivals]
    moves, columns = np.unique(keys, return_inverse=True)
    made = binary(summed(rows, columns, 1, (len(users), len(moves))))
    takers = made.sum(axis=0)
    distances = squareform(np.clip(1 - _likeness(made, takers), 0, 2), checks=False)
    found = []
    for group in members(fcluster(linkage(distances, "average"), 1 - ALIKE_FROM, "distance")):
        if 2 <= len(group) < len(users):
            telling, leads = _telling(made[group], takers, len(users))
            if len(telling) >= TELLING_MOVES:
                resources = sessions.resources[_ends(moves[telling], leads, sessions.size)]
                company = Company(tuple(users[group].tolist()), tuple(resources.tolist()))
                found.append((-len(group) * leads.sum(), company))
    return [company for _, company in sorted(found)[:limit]]


def _likeness(made: csr_array, takers: Floats) -> Floats:
    """Cosines between learners, with moves weighted by their rarity, around the class's mean."""
    vectors = unit_rows(with_values(made, np.log((1 + made.shape[0]) / takers)[made.indices]))
    products = (vectors @ vectors.T).toarray()
    means = products.mean(axis=0)
    products += means.mean() - means - means[:, None]
    scales = reciprocal(np.sqrt(np.maximum(products.diagonal(), 0)))
    return products * scales * scales[:, None]


def _telling(made: csr_array, takers: Floats, everybody: int) -> tuple[Ints, Floats]:
    """The moves that set these learners apart, and by how much their share leads that of the others."""
    moves, inside = np.unique(made.indices, return_counts=True)
    leads = inside / made.shape[0] - (takers[moves] - inside) / (everybody - made.shape[0])
    kept = (inside >= 2) & (leads >= TELLING_FROM)
    return moves[kept], leads[kept]


def _ends(moves: Ints, leads: Floats, size: int) -> Ints:
    weights = np.bincount(np.concatenate(np.divmod(moves, size)), np.tile(leads**2, 2))
    return np.argsort(-weights, kind="stable")[: min(_SHOWN_RESOURCES, np.count_nonzero(weights))]
