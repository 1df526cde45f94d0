"""The ways through the material that many learners take, and the learners who go alike."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from recommender.sparse import Ints
from recommender.usage.companies import Company, going_alike
from recommender.usage.sessions import Sessions, count_distinct

__all__ = ["Company", "Path", "common_paths", "going_alike"]

_TRIED_FOR_EACH = 30


class Path(NamedTuple):
    resources: tuple[int, ...]
    learners: tuple[int, ...]
    times: int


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
