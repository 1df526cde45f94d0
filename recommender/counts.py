"""How often each resource has each word, concept, tag or saver, corrected for one viewer."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.corpus import Corpus
from recommender.sparse import (
    ABSENT,
    Arrays,
    Floats,
    Patched,
    from_arrays,
    padded,
    summed,
    to_arrays,
    with_values,
)
from recommender.table import Table

Count = Callable[[Corpus, Table], csr_array]
"""Counts something in some posts. Rows are nodes, of which only resources have any."""


def count_stems(corpus: Corpus, posts: Table) -> csr_array:
    resources = np.repeat(posts.resources, np.diff(posts.words.indptr))
    shape = len(corpus.nodes), len(corpus.stems)
    return summed(resources, corpus.stem_of[posts.words.indices], posts.words.data, shape)


def count_concepts(corpus: Corpus, posts: Table) -> csr_array:
    return _count_terms(corpus, posts, posts.concepts)


def count_features(corpus: Corpus, posts: Table) -> csr_array:
    return _count_terms(corpus, posts, posts.features)


def _count_terms(corpus: Corpus, posts: Table, terms: csr_array) -> csr_array:
    resources = np.repeat(posts.resources, np.diff(terms.indptr))
    return summed(resources, terms.indices, terms.data, (len(corpus.nodes), len(corpus.terms)))


def count_ties(corpus: Corpus, posts: Table) -> csr_array:
    """Its savers and its tags, by their nodes."""
    saved, tagged = posts.users != ABSENT, np.repeat(posts.resources, np.diff(posts.tags.indptr))
    rows, columns = (
        np.append(posts.resources[saved], tagged),
        np.append(posts.users[saved], posts.tags.indices),
    )
    return summed(rows, columns, 1, (len(corpus.nodes), len(corpus.nodes)))


class Counts:
    """A count c is damped to 1 + ln c. That is not additive, so a changed resource has its row replaced."""

    @staticmethod
    def fit(corpus: Corpus, count: Count) -> Arrays:
        counts = count(corpus, corpus.base)
        damped = _damped(counts).data
        return {
            **to_arrays("counts", counts),
            "damped": damped,
            "squared": damped**2,
            "spread": _spread(counts),
        }

    def __init__(self, corpus: Corpus, fitted: Arrays, count: Count) -> None:
        counts, added = from_arrays("counts", fitted), count(corpus, corpus.added)
        size, columns = added.shape
        touched = np.union1d(corpus.added.resources, corpus.removed.resources)
        before = summed(touched, touched, 1, (size, size)) @ padded(counts, added.shape)
        after = before + added - count(corpus, corpus.removed)
        old, new = _damped(before), _damped(after)

        self.raw = Patched(counts, after - before)
        self.damped = Patched(with_values(counts, fitted["damped"]), new - old)
        self.squared = Patched(with_values(counts, fitted["squared"]), new.power(2) - old.power(2))
        self.spread = (
            np.pad(fitted["spread"], (0, columns - counts.shape[1])) + _spread(after) - _spread(before)
        )
        """By column, how many resources have it."""
        self.resources = _filled(counts) + _filled(after) - _filled(before)
        """How many have anything."""

    @cached_property
    def lengths(self) -> Floats:
        """By node, the sum of its counts."""
        return self.raw @ np.ones(len(self.spread))

    @cached_property
    def idf(self) -> Floats:
        """ln(1 + N/n), and 0 for what no resource has."""
        return np.log1p(self.resources * np.divide(1.0, self.spread.clip(1)) * (self.spread > 0))


def _damped(counts: csr_array) -> csr_array:
    return with_values(counts, 1 + np.log(counts.data))


def _spread(counts: csr_array) -> Floats:
    return np.bincount(counts.indices, minlength=counts.shape[1]).astype(float)


def _filled(counts: csr_array) -> int:
    return int(np.count_nonzero(np.diff(counts.indptr)))
