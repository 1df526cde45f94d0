"""Cross-validation that keeps groups whole."""

import numpy as np

from recommender.sparse import Ints

FOLDS = 4


def folds(labels: Ints, groups: Ints, count: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Pairs of training and test positions; fewer than `count` only if there are fewer groups.

    Groups are dealt largest first, each to the fold with the least of its subject. So a subject with two
    groups is always trained on, which scikit-learn's StratifiedGroupKFold does not promise.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.zeros((groups.max() + 1, labels.max() + 1), dtype=int)
    np.add.at(sizes, (groups, labels), 1)
    held, fold_of = np.zeros((count, sizes.shape[1]), dtype=int), np.zeros(len(sizes), dtype=int)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    for group in np.lexsort((shuffled, -sizes.sum(axis=1))):
        fold_of[group] = np.lexsort((held.sum(axis=1), held[:, sizes[group].argmax()]))[0]
        held[fold_of[group]] += sizes[group]
    tested = (fold_of[groups] == fold for fold in np.unique(fold_of))
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]
