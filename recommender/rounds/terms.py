"""Which of a question's words each resource has, and how much they weigh."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from recommender.rounds.floor import saturated
from recommender.sparse import Floats
from recommender.table import ints
from recommender.view import View

_BM25_K = 2.0


class TermMatches:
    """Weighted stems against all that a viewer sees. Vectors are by node, from 0 to 1.

    A stem that no resource has counts as the rarest, so that the others are not taken for the whole.
    """

    def __init__(self, view: View, stems: Mapping[str, float]) -> None:
        self._view, self.terms = view, round(sum(stems.values()))
        counts, columns = view.stems, [view.corpus.stems.find(name) for name in stems]
        spread = np.array([0 if at is None else counts.spread[at] for at in columns])
        weights = np.fromiter(stems.values(), float) * np.log((counts.resources + 1) / (spread + 0.5))
        self._weights = (weights / (weights.sum() or 1))[spread > 0]
        self._columns = ints(at for at, n in zip(columns, spread, strict=True) if at is not None and n)
        self._found = counts.raw.columns(self._columns).tocoo()
        self._lengths = counts.lengths[self._found.row]

    @cached_property
    def bm25(self) -> Floats:
        """BM25 (Robertson and Zaragoza 2009), as a share of the most that a text could get."""
        usual = self._view.stems.lengths.sum() / (self._view.stems.resources or 1)
        return self._summed(saturated(self._found.data, self._lengths, usual_length=usual, k=_BM25_K))

    @cached_property
    def strength(self) -> Floats:
        """The same against a fixed length of text, so that one limit holds on every site."""
        return self._summed(saturated(self._found.data, self._lengths))

    @cached_property
    def coverage(self) -> Floats:
        """The share of the weight that it has the stems for."""
        return self._summed(1)

    def stems_of(self, resource: int) -> list[int]:
        """The positions in the corpus of the stems that it has, weightiest first."""
        names, has = self._view.corpus.stems, self._found.col[self._found.row == resource].tolist()
        has.sort(key=lambda at: (-round(self._weights[at], 9), names[int(self._columns[at])]))
        return [int(self._columns[at]) for at in has]

    def _summed(self, values: Floats | float) -> Floats:
        weighted = self._weights[self._found.col] * values
        return np.bincount(self._found.row, weighted, self._view.size).astype(float)
