"""Usage context profiles: resources are alike if the same things come before them, and after them.

Two occurrences score (cos(pre, pre') + cos(post, post')) / 2, and two resources the mean over all pairs
of their occurrences. A cosine is a product of unit vectors, so that mean factorises:

    P[r] = mean over r's occurrences of pre / |pre|,  Q[r] likewise of post
    sim(r, s) = (P[r]·P[s] + Q[r]·Q[s]) / 2

Where the paper is silent: an empty context has cosine 0, every occurrence counts, and an earlier visit
to r stays in r's own context.
"""

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.sparse import summed
from recommender.usage.nearest import Similarity, products, unit_rows
from recommender.usage.sessions import LONGEST, Sessions

_BATCH = 100_000  # Occurrences whose contexts are in memory at once.


def profiles(sessions: Sessions) -> tuple[csr_array, csr_array]:
    """P and Q."""
    entries, numbers = sessions.entries, sessions.numbers
    return _before(entries, numbers, sessions.size), _before(entries[::-1], -numbers[::-1], sessions.size)


def _before(entries: np.ndarray, numbers: np.ndarray, size: int) -> csr_array:
    total, shares = csr_array((size, size)), 1 / np.bincount(entries)[entries]
    earlier = np.arange(len(entries)) - np.searchsorted(numbers, numbers)
    for start in range(0, len(entries), _BATCH):
        batch = slice(start, start + _BATCH)
        count = len(entries[batch])
        rows, steps = np.nonzero(np.arange(LONGEST) < earlier[batch, None])
        contexts = unit_rows(summed(rows, entries[start + rows - steps - 1], 1, (count, size)))
        total += summed(entries[batch], np.arange(count), shares[batch], (size, count)) @ contexts
    return total


def literal(sessions: Sessions) -> Similarity:
    return products(csr_array(hstack(profiles(sessions))) / np.sqrt(2))


def unit(sessions: Sessions) -> Similarity:
    """Our variant: the cosine of the joined vectors (P[r], Q[r])."""
    return products(unit_rows(csr_array(hstack(profiles(sessions)))))
