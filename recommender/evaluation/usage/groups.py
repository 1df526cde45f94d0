"""Whether groups from usage are denser in metadata similarity than resources at large.

The paper reports the share of groups that pass a t-test. That rewards size, so lift, the number of
groups and their coverage stand beside it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from recommender.evaluation.significance import LEVEL
from recommender.evaluation.usage.metadata import Metadata
from recommender.sparse import Ints
from recommender.usage.nearest import blocks


class Grouping(NamedTuple):
    groups: float
    significant: float
    """The share of groups above the mean of all pairs, by a two-sided t-test on their pairs."""
    lift: float
    """Their mean density, weighted by size, over that of all pairs."""
    coverage: float


def grouping(groups: Sequence[Ints], metadata: Metadata) -> Grouping:
    """Groups of fewer than three do not count."""
    vectors, groups = metadata.vectors, [group for group in groups if len(group) >= 3]
    if not groups:
        return Grouping(0, math.nan, math.nan, 0)
    coverage = len(np.unique(np.concatenate(groups))) / vectors.shape[0]
    if (usual := density(vectors)) < 1e-12:
        return Grouping(len(groups), math.nan, math.nan, coverage)
    members = [vectors[group] for group in groups]
    lift = np.average([density(each) for each in members], weights=[len(group) for group in groups]) / usual
    significant = np.mean([_is_denser(each, usual) for each in members])
    return Grouping(len(groups), float(significant), float(lift), coverage)


def density(vectors: csr_array) -> float:
    """The mean product of two different rows: (|Σv|² − Σ|v|²) / (k(k−1))."""
    total, count = np.bincount(vectors.indices, vectors.data), vectors.shape[0]
    return float(total @ total - vectors.data @ vectors.data) / (count * (count - 1))


def _is_denser(vectors: csr_array, usual: float) -> bool:
    count, mean = vectors.shape[0], density(vectors)
    if mean <= usual + 1e-12:
        return False
    pairs, with_themselves = count * (count - 1) / 2, np.count_nonzero(np.diff(vectors.indptr))
    squares = sum(np.square((vectors[rows] @ vectors.T).data).sum() for rows in blocks(count))
    variance = ((squares - with_themselves) / 2 - pairs * mean**2) / (pairs - 1)
    return bool(2 * stdtr(pairs - 1, -(mean - usual) / np.sqrt(max(variance, 1e-18) / pairs)) < LEVEL)
