"""What is opened next: a first-order Markov chain that falls back on what is in use now.

With T[r,s] the direct moves from r to s, and recent[s] the share of visits to s, halved every three days,

    score(s | r) = (T[r,s] + 10·recent[s]) / (Σ T[r,·] + 10)
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.sparse import ABSENT, Floats, Ints, summed
from recommender.usage.sessions import Log, Sessions

PRIOR = 10
HALVED_AFTER = 3 * 86_400


@dataclass(frozen=True, eq=False)
class Succession:
    moves: csr_array
    recent: Floats

    @classmethod
    def fit(cls, log: Log, sessions: Sessions) -> "Succession":
        arrivals, size = np.flatnonzero(sessions.is_move), sessions.size
        moves = summed(sessions.entries[arrivals - 1], sessions.entries[arrivals], 1, (size, size))
        visits = log.take(log.resources != ABSENT)
        weights = 0.5 ** ((visits.seconds.max(initial=0) - visits.seconds) / HALVED_AFTER)
        recent = np.bincount(np.searchsorted(sessions.resources, visits.resources), weights, size)
        return cls(moves, recent / (recent.sum() or 1))

    @cached_property
    def _in_use(self) -> Ints:
        return np.argsort(-self.recent, kind="stable")

    def after(self, resource: int, limit: int) -> tuple[Ints, Floats, Ints]:
        """The best other resources, their scores, and the direct moves to each."""
        span = slice(*self.moves.indptr[resource : resource + 2])
        reached, counts = self.moves.indices[span], self.moves.data[span]
        others = np.union1d(reached, self._in_use[: limit + 1])
        moves = np.zeros(len(others), np.int64)
        moves[np.searchsorted(others, reached)] = counts
        scores = (moves + PRIOR * self.recent[others]) / (counts.sum() + PRIOR)
        order = np.lexsort((-self.recent[others], -scores))
        order = order[(others[order] != resource) & (scores[order] > 0)][:limit]
        return others[order], scores[order], moves[order]
