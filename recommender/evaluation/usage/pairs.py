"""How well a similarity from usage agrees with that of the metadata."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu

from recommender.evaluation.usage.metadata import Metadata
from recommender.usage.nearest import Similarity, blocks, mutual, products, strongest

TOP_PAIRS, TOP_NEIGHBOURS = 100, 10


class Agreement(NamedTuple):
    pearson: float
    top: float
    """The related share of the most similar pairs. Without categories it is NaN, as is `precision`."""
    precision: float
    """The related share of each resource's ten places for neighbours. An empty place is a miss."""


def agreement(similarity: Similarity, neighbours: csr_array, metadata: Metadata) -> Agreement:
    correlation = pearson(similarity, products(metadata.vectors), neighbours.shape[0])
    if not (metadata.categories.nnz and neighbours.nnz):
        return Agreement(correlation, math.nan, math.nan)
    pairs, nearest = triu(mutual(neighbours)).tocoo(), strongest(neighbours, TOP_NEIGHBOURS).tocoo()
    best = np.argsort(-pairs.data, kind="stable")[:TOP_PAIRS]
    hits = metadata.related(nearest.row, nearest.col).sum()
    top = metadata.related(pairs.row[best], pairs.col[best]).mean()
    return Agreement(correlation, float(top), float(hits / TOP_NEIGHBOURS / neighbours.shape[0]))


def pearson(first: Similarity, second: Similarity, size: int) -> float:
    """Over all pairs of different resources."""
    sums, squares = np.zeros(2), np.zeros((2, 2))
    for rows in blocks(size):
        is_above = np.arange(size) > np.arange(size)[rows, None]
        values = np.stack([first(rows)[is_above], second(rows)[is_above]], dtype=float)
        sums, squares = sums + values.sum(axis=1), squares + values @ values.T
    spread = squares - np.outer(sums, sums) / max(1, size * (size - 1) / 2)
    return (
        float(spread[0, 1] / np.sqrt(spread.diagonal().prod()))
        if spread.diagonal().min() > 1e-9
        else math.nan
    )
