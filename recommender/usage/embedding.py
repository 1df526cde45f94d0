"""Resources as directions: a truncated SVD of their PPMI (Levy, Goldberg and Dagan 2015).

Different resources j ≤ 3 steps apart in a session add 1/j to C[r,s] and C[s,r]. With R the row sums,

    PPMI[r,s] = max(0, ln(C[r,s] / (R[r] · R[s]^0.75 / Σ R^0.75)))

and the embedding is U·Σ^½ with rows of length 1. That is `PUBLISHED`. The site's `TUNED` form leaves out
the power 0.75, takes U·Σ, and multiplies each cell by C / (C + ½), since one meeting of two rare
resources says little.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from recommender.sparse import summed
from recommender.usage.nearest import Similarity, products, unit_rows
from recommender.usage.sessions import Sessions

WINDOW = 3
FEWEST_DIMENSIONS, MOST_DIMENSIONS = 8, 128
_DENSE_BELOW = 500


class Form(NamedTuple):
    smoothing: float
    doubt: float
    power: float


PUBLISHED, TUNED = Form(smoothing=0.75, doubt=0, power=0.5), Form(smoothing=1, doubt=0.5, power=1)


def closeness(sessions: Sessions) -> csr_array:
    """C."""
    counts = csr_array((sessions.size, sessions.size))
    for distance in range(1, WINDOW + 1):
        places = sessions.pairs(distance)
        first, second = sessions.entries[places], sessions.entries[places + distance]
        counts += summed(first[first != second], second[first != second], 1 / distance, counts.shape)
    return csr_array(counts + counts.T)


def ppmi(counts: csr_array, form: Form = PUBLISHED) -> csr_array:
    sums, cells = counts.sum(axis=1), counts.tocoo()
    smoothed = sums**form.smoothing
    values = np.log(cells.data * smoothed.sum() / (sums[cells.row] * smoothed[cells.col]))
    values *= cells.data / (cells.data + form.doubt)
    kept = values > 1e-9
    return summed(cells.row[kept], cells.col[kept], values[kept], counts.shape)


def ppmi_rows(sessions: Sessions) -> Similarity:
    """Cosines before the SVD."""
    return products(unit_rows(ppmi(closeness(sessions))))


def dimensions(matrix: csr_array) -> int:
    """They grow with the evidence: 8 for a course's thousand cells, 20 for 10,000, and 63 for 100,000."""
    return int(np.clip(round(matrix.nnz**0.5 / 5), FEWEST_DIMENSIONS, MOST_DIMENSIONS))


def embed(matrix: csr_array, form: Form = PUBLISHED) -> np.ndarray:
    """A resource that was used with no other gets zeros."""
    count = dimensions(matrix)
    if matrix.shape[0] < _DENSE_BELOW:
        dense = matrix.toarray()
        squares, left = np.linalg.eigh(dense @ dense.T)
        left, values = left[:, -count:], np.sqrt(np.maximum(squares[-count:], 0))
    elif matrix.nnz:
        left, values, _ = svds(matrix.astype(np.float32), count, tol=0.1, rng=0)
    else:
        return np.zeros((matrix.shape[0], count), np.float32)
    vectors = left * values**form.power
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 1e-3).astype(np.float32)


def cosines(sessions: Sessions) -> Similarity:
    vectors = embed(ppmi(closeness(sessions)))
    return lambda rows: vectors[rows] @ vectors.T
