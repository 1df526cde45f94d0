"""Each resource's vector in one space, corrected for one viewer: the direction of its posts' sum."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.corpus import Corpus
from recommender.sparse import ABSENT, Arrays, Floats, Ints, summed

LENGTH = 2048
"""Vectors are whole numbers of about this length. Single precision multiplies those exactly, so a cosine
does not depend on where its rows are stored."""
_AT_ONCE = 512


def whole(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    scaled = vectors * (LENGTH / np.maximum(lengths, 1e-9))
    return np.rint(scaled, out=scaled).astype(np.float32)


class Directions:
    @staticmethod
    def fit(corpus: Corpus, space: str) -> Arrays:
        nodes, rows = _by_resource(corpus.base.resources, corpus.base.vectors[space])
        return {"nodes": nodes, "rows": rows, "total": rows.sum(axis=0, dtype=float)}

    def __init__(self, corpus: Corpus, fitted: Arrays, space: str) -> None:
        base, added = corpus.base, corpus.added
        self.width = next((t.vectors[space].shape[1] for t in (base, added) if space in t.vectors), 0)
        touched = np.union1d(added.resources, corpus.removed.resources)
        kept = corpus.kept_rows_of(touched)
        nodes, self._changed = _by_resource(
            np.append(base.resources[kept], added.resources),
            np.concatenate([base.block(space, self.width)[kept], added.block(space, self.width)]),
        )
        self._shared = fitted.get("rows", self._changed[:0])
        self._places = np.full(len(corpus.nodes), ABSENT)
        if fitted:
            self._places[fitted["nodes"]] = np.arange(len(self._shared))
        self._total = fitted.get("total", 0) - self.rows(touched).sum(axis=0, dtype=float)
        self._places[touched] = ABSENT
        self._places[nodes] = len(self._shared) + np.arange(len(nodes))
        self.known = self._places != ABSENT
        """By node, whether it has a vector."""

    @cached_property
    def total(self) -> Floats:
        return self._total + self._changed.sum(axis=0, dtype=float)

    def rows(self, nodes: Ints) -> np.ndarray:
        """Zeros for one without a vector."""
        places, rows = self._places[nodes], np.zeros((len(nodes), self.width), np.float32)
        is_changed = places >= len(self._shared)
        is_shared = ~is_changed & (places != ABSENT)
        rows[is_shared] = self._shared[places[is_shared]]
        rows[is_changed] = self._changed[places[is_changed] - len(self._shared)]
        return rows

    def cosines(self, vector: np.ndarray) -> Floats:
        """By node, with a `whole` vector."""
        products = np.concatenate([self._shared @ vector, self._changed @ vector, [0]])
        return products[self._places] / LENGTH**2


def _by_resource(resources: Ints, vectors: np.ndarray) -> tuple[Ints, np.ndarray]:
    nodes, owners = np.unique(resources, return_inverse=True)
    posts = summed(owners, np.arange(len(owners)), 1, (len(nodes), len(owners))).astype(np.float32)
    rows = np.zeros((len(nodes), vectors.shape[1]), np.float32)
    for start in range(0, len(nodes), _AT_ONCE):  # SciPy first widens all that it is given.
        some = posts[start : start + _AT_ONCE]
        theirs = csr_array((some.data, np.arange(some.nnz), some.indptr))
        rows[start : start + _AT_ONCE] = whole((theirs @ vectors[some.indices]).astype(float))
    known = rows.any(axis=1)
    return (nodes, rows) if known.all() else (nodes[known], rows[known])
