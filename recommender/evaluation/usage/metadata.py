"""What resources say about themselves: the yardstick for relations from usage."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recommender.sparse import Index, Ints, summed, with_values
from recommender.usage.nearest import unit_rows


class Description(NamedTuple):
    terms: frozenset[str] = frozenset()
    categories: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Metadata:
    """Similarity is the cosine of TF-IDF vectors, idf = ln((1+N) / (1+df)) + 1."""

    vectors: csr_array
    categories: csr_array

    @classmethod
    def of(cls, descriptions: Mapping[int, Description], resources: Ints) -> "Metadata":
        described = [descriptions.get(resource, Description()) for resource in resources.tolist()]
        terms = _holding([each.terms for each in described])
        idf = np.log((1 + len(described)) / (1 + terms.sum(axis=0))) + 1
        vectors = unit_rows(with_values(terms, idf[terms.indices]))
        return cls(vectors, _holding([each.categories for each in described]))

    def reordered(self, order: Ints) -> "Metadata":
        return Metadata(self.vectors[order], self.categories[order])

    def related(self, first: Ints, second: Ints) -> np.ndarray:
        """For each pair, whether they share a whole category."""
        return self.categories[first].multiply(self.categories[second]).sum(axis=1) > 0


def _holding(sets: Sequence[Collection[str]]) -> csr_array:
    index = Index[str]()
    columns = index.add_all([member for each in sets for member in sorted(each)])
    rows = np.repeat(np.arange(len(sets)), [len(each) for each in sets])
    return summed(rows, columns, 1, (len(sets), len(index)))
