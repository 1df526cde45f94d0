"""Each resource's most similar others, found exactly, a block of rows at a time."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from recommender.sparse import Ints, reciprocal, summed

Similarity = Callable[[slice], np.ndarray]
"""From some resources to a new dense array: how similar each of them is to every resource."""

LEAST = 1e-4
"""A smaller similarity is taken for rounding."""
_CELLS = 4_000_000
_BUNDLE = 16


def blocks(size: int, width: int | None = None) -> Iterator[slice]:
    """Of the rows of an array, which is square unless it has a `width`."""
    step = max(1, _CELLS // max(1, width or size))
    return (slice(start, min(size, start + step)) for start in range(0, size, step))


def unit_rows(matrix: csr_array) -> csr_array:
    """An empty row stays empty."""
    return csr_array(diags_array(reciprocal(np.sqrt(matrix.power(2).sum(axis=1)))) @ matrix)


def products(vectors: csr_array) -> Similarity:
    transposed = csr_array(vectors.T)
    return lambda rows: (vectors[rows] @ transposed).toarray()


def nearest(similarity: Similarity, size: int, count: int) -> csr_array:
    """For each resource, the positive similarities of up to `count` others."""
    found = [best_of(similarity(rows), rows, count) for rows in blocks(size)]
    return csr_array(vstack(found)) if found else csr_array((0, 0))


def best_of(block: np.ndarray, rows: slice, count: int) -> csr_array:
    """The same for one block, in which it overwrites each resource's similarity to itself."""
    np.fill_diagonal(block[:, rows], 0)
    columns = largest(block, count)
    values = np.take_along_axis(block, columns, axis=1)
    kept = values > LEAST
    starts = np.append(0, np.cumsum(kept.sum(axis=1))).astype(np.int32)
    return csr_array((values[kept], columns[kept].astype(np.int32), starts), shape=block.shape)


def largest(block: np.ndarray, count: int) -> Ints:
    """The columns of each row's largest values.

    Selecting is far slower than taking maxima. So wide rows are dealt into bundles first: the largest
    values can only be in the `count` bundles with the largest maxima, or among those left over.
    """
    height, width = block.shape
    if width <= count:
        return np.tile(np.arange(width), (height, 1))
    if (bundles := width // _BUNDLE) <= 4 * count:
        return np.argpartition(block, -count, axis=1)[:, -count:]
    dealt = bundles * _BUNDLE
    best = largest(block[:, :dealt].reshape(height, _BUNDLE, bundles).max(axis=1), count)
    members = (best[:, :, None] + np.arange(0, dealt, bundles)).reshape(height, -1)
    columns = np.hstack([members, np.tile(np.arange(dealt, width), (height, 1))])
    return np.take_along_axis(columns, largest(np.take_along_axis(block, columns, axis=1), count), axis=1)


def ranked(matrix: csr_array, row: int) -> tuple[Ints, np.ndarray]:
    """A row's columns and values, largest first. Ties go by column."""
    span = slice(*matrix.indptr[row : row + 2])
    columns, values = matrix.indices[span], matrix.data[span]
    order = np.lexsort((columns, -values))
    return columns[order], values[order]


def strongest(matrix: csr_array, count: int | Ints) -> csr_array:
    """Each row's largest values: so many for all rows, or for each. Ties go by column."""
    cells = matrix.tocoo()
    order = np.lexsort((cells.col, -np.round(cells.data, 10), cells.row))
    ranks = np.arange(len(order)) - matrix.indptr[cells.row]
    kept = order[ranks < np.broadcast_to(count, matrix.shape[0])[cells.row]]
    return summed(cells.row[kept], cells.col[kept], cells.data[kept], matrix.shape)


def mutual(neighbours: csr_array) -> csr_array:
    """A graph in which an edge stays if either end keeps it."""
    return neighbours.maximum(neighbours.T)
