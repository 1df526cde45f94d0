"""Measures of one ranking, and their means.

`ranks` are those of the targets that were ranked, ascending and counted from 1. `targets` counts the
unranked ones too, which thereby score 0.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from recommender.sparse import Floats

TOP = 10


class Estimate(NamedTuple):
    mean: float
    error: float
    """The standard error. NaN where one user is all there is."""


def average_precision(ranks: Sequence[int], targets: int) -> float:
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / targets


def normalised_precision(ranks: Sequence[int], targets: int, k: int = TOP) -> float:
    """Precision at k, over the best that is possible (Anjorin et al. 2012). Its mean is MNP@k."""
    return sum(rank <= k for rank in ranks) / min(k, targets)


def ndcg(ranks: Sequence[int], targets: int, k: int = TOP) -> float:
    ideal = sum(1 / math.log2(rank + 1) for rank in range(1, min(k, targets) + 1))
    return sum(1 / math.log2(rank + 1) for rank in ranks if rank <= k) / ideal


def recall(ranks: Sequence[int], targets: int, k: int = TOP) -> float:
    return sum(rank <= k for rank in ranks) / targets


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def diversity(features: Sequence[frozenset]) -> float:
    """The mean of 1 − Jaccard over all pairs (Zhang and Hurley 2009). NaN without a pair."""
    distances = [1 - len(one & other) / (len(one | other) or 1) for one, other in combinations(features, 2)]
    return fmean(distances) if distances else math.nan


def novelty(savers: Sequence[int], users: int) -> float:
    """The mean of −log₂((a resource's savers + 1) / (users + 1)) (Vargas 2014). NaN for an empty list."""
    return fmean(math.log2((users + 1) / (count + 1)) for count in savers) if savers else math.nan


def coverage(lists: Sequence[Collection[int]], resources: int) -> Estimate:
    """The share of the resources that are in some list. The error is the jackknife's, over the lists."""
    counts = Counter(resource for listed in lists for resource in listed)
    lost = [sum(counts[resource] == 1 for resource in listed) / resources for listed in lists]
    error = math.sqrt((len(lists) - 1) * np.var(lost)) if len(lists) > 1 else math.nan
    return Estimate(len(counts) / resources, error)


def estimate(values: Sequence[float] | Floats, owners: Sequence[int] | None = None) -> Estimate:
    """The mean, without NaNs. One owner's values are not independent, so the error is clustered by owner."""
    known = ~np.isnan(values)
    if not known.any():
        return Estimate(math.nan, math.nan)
    numbers = np.asarray(values)[known]
    groups = _numbered(np.arange(len(numbers)) if owners is None else np.asarray(owners)[known])
    sums = np.bincount(groups, numbers - numbers.mean())
    variance = sums @ sums * len(sums) / (len(sums) - 1) if len(sums) > 1 else math.nan
    return Estimate(float(numbers.mean()), math.sqrt(variance) / len(numbers))


def means_by_owner(values: Sequence[float], owners: Sequence[int]) -> Floats:
    groups = _numbered(np.asarray(owners))
    return np.bincount(groups, values) / np.bincount(groups)


def _numbered(owners: np.ndarray) -> np.ndarray:
    return np.unique(owners, return_inverse=True)[1]
