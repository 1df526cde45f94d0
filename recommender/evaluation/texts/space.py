"""Texts as unit vectors, in the forms that classifiers read."""

from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, issparse, safely_cast_index_arrays
from sklearn.preprocessing import normalize

from recommender.sparse import Ints

Matrix: TypeAlias = np.ndarray | csr_array


class Space:
    """Each form describes the texts `rows`, to a classifier that is trained on the texts `train`.

    A text without a vector has zeros, and so a cosine of 0 with all.
    """

    def __init__(self, vectors: Matrix) -> None:
        self._vectors = normalize(vectors.astype(np.float32))
        if issparse(rows := self._vectors):  # Trees take only 32-bit indices.
            rows.indices, rows.indptr = safely_cast_index_arrays(rows)

    @cached_property
    def cosines(self) -> np.ndarray:
        products = self._vectors @ self._vectors.T
        return products.toarray() if issparse(products) else products

    def plain(self, rows: Ints, train: Ints) -> Matrix:
        return self._vectors[rows]

    def dense(self, rows: Ints, train: Ints) -> np.ndarray:
        return self._vectors[rows].toarray() if issparse(self._vectors) else self._vectors[rows]

    def linear_kernel(self, rows: Ints, train: Ints) -> np.ndarray:
        return self.cosines[rows][:, train]

    def distances(self, rows: Ints, train: Ints) -> np.ndarray:
        """1 − cosine, which is half the squared Euclidean distance."""
        return np.maximum(1 - self.linear_kernel(rows, train), 0)

    def gaussian_kernel(self, rows: Ints, train: Ints) -> np.ndarray:
        """As wide as the training texts are far apart."""
        return np.exp(-self.distances(rows, train) / (self.distances(train, train).mean() or 1))
