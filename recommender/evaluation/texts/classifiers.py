"""The four classifiers of Bazouzi et al. 2023, each with a small grid of our own.

The grid is searched by cross-validation inside the training texts, so the test fold chooses nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from recommender.evaluation.texts.folds import folds
from recommender.evaluation.texts.space import Matrix, Space
from recommender.sparse import Ints

INNER_FOLDS = 3


class Candidate(NamedTuple):
    form: Callable[[Space, Ints, Ints], Matrix]
    make: Callable[[int], Any]
    """Given the number of training texts."""


def _tree(leaf: int) -> Candidate:
    return Candidate(Space.plain, lambda _: DecisionTreeClassifier(min_samples_leaf=leaf, random_state=0))


def _svm(kernel: Callable[[Space, Ints, Ints], Matrix], c: float) -> Candidate:
    return Candidate(kernel, lambda _: SVC(C=c, kernel="precomputed"))


def _bayes(smoothing: float) -> Candidate:
    return Candidate(Space.dense, lambda _: GaussianNB(var_smoothing=smoothing))


def _neighbours(k: int) -> Candidate:
    return Candidate(
        Space.distances,
        lambda size: KNeighborsClassifier(min(k, size), weights="distance", metric="precomputed"),
    )


CLASSIFIERS = {
    "Tree": [_tree(leaf) for leaf in (1, 5)],
    "SVM": [_svm(kernel, c) for kernel in (Space.linear_kernel, Space.gaussian_kernel) for c in (1, 10)],
    "Gaussian NB": [_bayes(smoothing) for smoothing in (1e-9, 1e-3, 1e-1)],
    "kNN": [_neighbours(k) for k in (1, 5, 15)],
}


def predictions(
    space: Space, train: Ints, labels: Ints, groups: Ints, test: Ints, seed: int
) -> Iterator[tuple[str, Ints]]:
    """Each classifier's labels for the texts `test`. `labels` and `groups` are those of `train` alone."""
    inner = folds(labels, groups, INNER_FOLDS, seed)
    for name, grid in CLASSIFIERS.items():
        hits = [_hits(candidate, space, train, labels, inner) for candidate in grid]
        yield name, _predict(grid[np.argmax(hits)], space, train, labels, test)


def _hits(
    candidate: Candidate, space: Space, train: Ints, labels: Ints, inner: Sequence[tuple[Ints, Ints]]
) -> int:
    return sum(
        int((_predict(candidate, space, train[fit], labels[fit], train[held]) == labels[held]).sum())
        for fit, held in inner
        if len(fit)
    )


def _predict(candidate: Candidate, space: Space, train: Ints, labels: Ints, test: Ints) -> Ints:
    if (labels == labels[0]).all():  # An SVM refuses a single class.
        return np.full(len(test), labels[0])
    with np.errstate(divide="ignore", invalid="ignore"):  # Naive Bayes, if all vectors are the same.
        model = candidate.make(len(train)).fit(candidate.form(space, train, train), labels)
        return model.predict(candidate.form(space, test, train))
