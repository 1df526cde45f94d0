"""Resources as directions: a truncated SVD of their PPMI (Levy, Goldberg and Dagan 2015).

Different resources j ≤ 3 steps apart in a session add 1/j to C[r,s] and C[s,r]. With R the row sums,

    PPMI[r,s] = max(0, ln(C[r,s] / (R[r] · R[s]^0.75 / Σ R^0.75)))

and the embedding is U·Σ^½ with rows of length 1.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from recommender.sparse import summed
from recommender.usage.nearest import Similarity, products, unit_rows
from recommender.usage.sessions import Sessions

WINDOW, SMOOTHING = 3, 0.75
FEWEST_DIMENSIONS, MOST_DIMENSIONS = 8, 96
_DENSE_BELOW = 400


def closeness(sessions: Sessions, window: int = WINDOW) -> csr_array:
    """C."""
    counts = csr_array((sessions.size, sessions.size))
    for distance in range(1, window + 1):
        places = sessions.pairs(distance)
        first, second = sessions.entries[places], sessions.entries[places + distance]
        counts += summed(first[first != second], second[first != second], 1 / distance, counts.shape)
    return csr_array(counts + counts.T)


def ppmi(counts: csr_array) -> csr_array:
    sums, cells = counts.sum(axis=1), counts.tocoo()
    smoothed = sums**SMOOTHING
    values = np.log(cells.data * smoothed.sum() / (sums[cells.row] * smoothed[cells.col]))
    kept = values > 1e-9
    return summed(cells.row[kept], cells.col[kept], values[kept], counts.shape)


def ppmi_rows(sessions: Sessions) -> Similarity:
    """Cosines before the SVD."""
    return products(unit_rows(ppmi(closeness(sessions))))


def dimensions(size: int) -> int:
    return int(np.clip(round(size**0.5), FEWEST_DIMENSIONS, MOST_DIMENSIONS))


def embed(matrix: csr_array) -> np.ndarray:
    count = dimensions(matrix.shape[0])
    if matrix.shape[0] < _DENSE_BELOW or not matrix.nnz:
        squares, left = np.linalg.eigh((matrix @ matrix.T).toarray())
        left, values = left[:, -count:], np.sqrt(np.maximum(squares[-count:], 0))
    else:
        left, values, _ = svds(matrix.astype(np.float32), count, tol=1e-2, rng=0)
    vectors = left * np.sqrt(values)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 1e-3).astype(np.float32)


def cosines(sessions: Sessions) -> Similarity:
    vectors = embed(ppmi(closeness(sessions)))
    return lambda rows: vectors[rows] @ vectors.T
