"""What is opened next: a first-order Markov chain that falls back on what is in use now.

With T[r,s] the direct moves from r to s, and recent[s] the share of visits to s, halved every three days,

    score(s | r) = (T[r,s] + 10·recent[s]) / (Σ T[r,·] + 10)

That is `PLAIN`. The site's `TUNED` form halves after two days, and counts a return to something opened
earlier in the session as 0.3 of a move. It also falls back on two shares that depend on r: of what came just
before r or two steps after it, and of where two moves in any direction lead.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from recommender.sparse import Arrays, Floats, Ints, from_arrays, summed, to_arrays
from recommender.usage.sessions import Log, Sessions, steps

_DAY = 86_400
_MATRICES = "moves", "weights", "walk"


class Form(NamedTuple):
    halved_after_days: float
    returning: float
    recent: float
    near: float
    walk: float
    """These three are worth so many moves."""


PLAIN = Form(halved_after_days=3, returning=1, recent=10, near=0, walk=0)
TUNED = Form(halved_after_days=2, returning=0.3, recent=7, near=2, walk=7)


@dataclass(frozen=True, eq=False)
class Succession:
    """A score is weights + walk² + recent, over the sum of that."""

    moves: csr_array
    weights: csr_array
    walk: csr_array
    recent: Floats

    @classmethod
    def fit(cls, log: Log, sessions: Sessions, form: Form = TUNED) -> "Succession":
        entries, shape = sessions.entries, (sessions.size, sessions.size)
        is_new = np.zeros(len(entries), bool)
        is_new[np.unique(sessions.numbers * sessions.size + entries, return_index=True)[1]] = True
        ends, starts = np.flatnonzero(sessions.is_move), sessions.pairs(2)
        onward = summed(entries[ends - 1], entries[ends], np.where(is_new[ends], 1, form.returning), shape)
        later = summed(entries[starts], entries[starts + 2], is_new[starts + 2], shape)
        return cls(
            moves=summed(entries[ends - 1], entries[ends], 1, shape),
            weights=onward + form.near * _shares(later + onward.T),
            walk=np.sqrt(form.walk) * _shares(onward + onward.T),
            recent=form.recent * _recent(log, sessions.resources, form.halved_after_days),
        )

    @cached_property
    def _in_use(self) -> Ints:
        return np.argsort(-self.recent, kind="stable")

    def after(self, resource: int, limit: int) -> tuple[Ints, Floats, Ints]:
        """The best other resources, their scores, and the direct moves to each."""
        own = _row(self.weights, resource) + _twice(self.walk, resource)
        scores = (own + self.recent) / (own.sum() + self.recent.sum() or 1)
        others = np.union1d(np.flatnonzero(own), self._in_use[: limit + 1])
        others = others[(others != resource) & (scores[others] > 0)]
        best = others[np.argsort(-scores[others], kind="stable")[:limit]]
        return best, scores[best], _row(self.moves, resource)[best].astype(np.int64)

    def to_arrays(self) -> Arrays:
        matrices = (to_arrays(name, getattr(self, name)) for name in _MATRICES)
        return {"recent": self.recent, **{key: array for each in matrices for key, array in each.items()}}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Succession":
        return cls(**{name: from_arrays(name, arrays) for name in _MATRICES}, recent=arrays["recent"])


def _shares(counts: csr_array) -> csr_array:
    """One more is counted in each row, so that a single move is not taken for a rule."""
    return csr_array(diags_array(1 / (counts.sum(axis=1) + 1)) @ counts)


def _recent(log: Log, resources: Ints, halved_after_days: float) -> Floats:
    visits = log.take(steps(log)[0])
    weights = 0.5 ** ((visits.seconds.max(initial=0) - visits.seconds) / (halved_after_days * _DAY))
    recent = np.bincount(np.searchsorted(resources, visits.resources), weights, len(resources))
    return recent / (recent.sum() or 1)


def _row(matrix: csr_array, row: int) -> Floats:
    span = slice(*matrix.indptr[row : row + 2])
    return np.bincount(matrix.indices[span], matrix.data[span], matrix.shape[1]).astype(float)


def _twice(matrix: csr_array, row: int) -> Floats:
    """One row of the matrix's square."""
    span = slice(*matrix.indptr[row : row + 2])
    return matrix.data[span] @ matrix[matrix.indices[span]]
