"""Higher-order co-occurrence: resources that keep the same company, even if they never meet.

Of n contexts, a hold r, b hold s and k hold both. With λ = a·b / n,

    sig(r, s) = (λ − k·ln λ + ln k!) / ln n        if k ≥ 2 and k > λ

A resource's class is the ten others of highest significance, if that is at least 1. The contexts of
order 1 are the sessions, and those of each further order are the classes of the one before. The paper
only cites a formula: this is the Poisson measure, with a guard against pairs that avoid each other.
"""

from collections import Counter, defaultdict

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from recommender.sparse import Ints, binary, summed
from recommender.usage.nearest import strongest
from recommender.usage.sessions import Sessions

CLASS_SIZE, LEAST_SIGNIFICANCE, ORDERS = 10, 1.0, 6
SAME_FROM = 0.5
"""Classes with this Jaccard overlap are shown as one."""


def classes(contexts: csr_array) -> csr_array:
    """By resource, the significance of each member of its class."""
    held, size = binary(contexts), contexts.shape[1]
    count = np.count_nonzero(np.diff(held.indptr))
    if count < 2:
        return csr_array((size, size))
    both, each = (held.T @ held).tocoo(), held.sum(axis=0)
    expected = each[both.row] * each[both.col] / count
    values = (expected - both.data * np.log(expected) + gammaln(both.data + 1)) / np.log(count)
    kept = (both.row != both.col) & (both.data >= 2) & (both.data > expected) & (values >= LEAST_SIGNIFICANCE)
    return strongest(summed(both.row[kept], both.col[kept], values[kept], (size, size)), CLASS_SIZE)


def orders(sessions: Sessions) -> list[csr_array]:
    """The classes of order 1, 2 and so on, as far as there are any."""
    found = [sessions.visits]
    while len(found) <= ORDERS and (following := classes(found[-1])).nnz:
        found.append(following)
    return found[1:]


def shown(order: csr_array) -> list[Ints]:
    """Classes of three or more with their own resource, largest first, without near repeats."""
    rows = np.split(order.indices, order.indptr[1:-1])
    whole = [sorted([resource, *row.tolist()]) for resource, row in enumerate(rows) if len(row) >= 2]
    kept: list[list[int]] = []
    kept_with: defaultdict[int, list[int]] = defaultdict(list)
    for group in sorted(whole, key=len, reverse=True):
        shared = Counter(other for resource in group for other in kept_with[resource])
        if all(n < SAME_FROM * (len(group) + len(kept[other]) - n) for other, n in shared.items()):
            for resource in group:
                kept_with[resource].append(len(kept))
            kept.append(group)
    return [np.array(group) for group in kept]
