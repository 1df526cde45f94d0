"""Near neighbours among many unit vectors, through an inverted file (Jégou, Douze and Schmid 2011).

k-means deals n vectors into 2√n cells, and each vector is compared with those in the cells nearest to it.
That takes n^1.5 steps in place of n², and misses a neighbour now and then.
"""

import math

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans

from recommender.sparse import Ints, summed
from recommender.usage.conductance import members
from recommender.usage.nearest import LEAST, blocks, largest

PROBES = 16
_SAMPLE_PER_CELL, _STEPS = 40, 8


def approximate(vectors: np.ndarray, parts: Ints, count: int) -> csr_array:
    """For each vector, its positive cosines with about the nearest `count` others of the same part."""
    size, used = len(vectors), np.flatnonzero(vectors.any(axis=1))
    found, cosines = np.zeros((size, count), np.int32), np.zeros((size, count), np.float32)
    homes, probed = _cells(vectors[used])
    askers = {int(probed.flat[at[0]]): used[at // probed.shape[1]] for at in members(probed.ravel())}
    for at in members(homes):
        inside, asking = used[at], askers[int(homes[at[0]])]
        for rows in (asking[some] for some in blocks(len(asking), len(inside))):
            block = vectors[rows] @ vectors[inside].T
            block *= (parts[rows, None] == parts[inside]) & (rows[:, None] != inside)
            values = np.hstack([cosines[rows], block])
            columns = np.hstack([found[rows], np.broadcast_to(inside, block.shape)])
            best = largest(values, count)
            cosines[rows], found[rows] = (np.take_along_axis(each, best, 1) for each in (values, columns))
    kept = cosines > LEAST
    return summed(np.nonzero(kept)[0], found[kept], cosines[kept], (size, size))


def _cells(vectors: np.ndarray) -> tuple[Ints, Ints]:
    """Each vector's own cell, and the cells in which it looks."""
    if not len(vectors):
        return np.zeros(0, int), np.zeros((0, 1), int)
    count = min(len(vectors), 2 * math.isqrt(len(vectors)))
    sample = np.random.default_rng(0).permutation(len(vectors))[: _SAMPLE_PER_CELL * count]
    means = KMeans(count, init="random", n_init=1, max_iter=_STEPS, random_state=0).fit(vectors[sample])
    centres = means.cluster_centers_ / (np.linalg.norm(means.cluster_centers_, axis=1, keepdims=True) + 1e-9)
    homes, probed = [], []
    for rows in blocks(len(vectors), count):
        nearness = vectors[rows] @ centres.T
        probed.append(largest(nearness, PROBES))
        best = np.take_along_axis(nearness, probed[-1], 1).argmax(axis=1)
        homes.append(probed[-1][np.arange(len(best)), best])
    return np.concatenate(homes), np.concatenate(probed)
