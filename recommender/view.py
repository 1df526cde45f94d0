"""The posts that one viewer may see, with the matrices that scorers share. Each is made when first used."""

from functools import cached_property

import numpy as np

from recommender.corpus import Corpus, Kind
from recommender.counts import Counts, count_concepts, count_features, count_stems, count_ties
from recommender.directions import Directions
from recommender.graph.walk import Walk, folksonomy
from recommender.sparse import Arrays, Floats, Patched, from_arrays, prefixed, section, to_arrays


class View:
    @staticmethod
    def fit(corpus: Corpus) -> Arrays:
        """The slow work on the corpus's base, to be stored in the snapshot."""
        directions = (prefixed(space, Directions.fit(corpus, space)) for space in corpus.base.vectors)
        return {
            **{name: array for arrays in directions for name, array in arrays.items()},
            **prefixed("concepts", Counts.fit(corpus, count_concepts)),
            **prefixed("features", Counts.fit(corpus, count_features)),
            **prefixed("stems", Counts.fit(corpus, count_stems)),
            **prefixed("ties", Counts.fit(corpus, count_ties)),
            **to_arrays("edges", folksonomy(corpus.base, len(corpus.nodes))),
        }

    def __init__(self, corpus: Corpus, fitted: Arrays) -> None:
        self.corpus, self._fitted = corpus, fitted
        self._directions: dict[str, Directions] = {}
        self.size = len(corpus.nodes)
        self.is_user, self.is_tag, self.is_resource = (corpus.kinds == kind for kind in Kind)

    @cached_property
    def stems(self) -> Counts:
        return Counts(self.corpus, section("stems", self._fitted), count_stems)

    @cached_property
    def concepts(self) -> Counts:
        return Counts(self.corpus, section("concepts", self._fitted), count_concepts)

    @cached_property
    def features(self) -> Counts:
        return Counts(self.corpus, section("features", self._fitted), count_features)

    def directions(self, space: str) -> Directions:
        if space not in self._directions:
            self._directions[space] = Directions(self.corpus, section(space, self._fitted), space)
        return self._directions[space]

    @cached_property
    def ties(self) -> Counts:
        """Each resource's savers and tags."""
        return Counts(self.corpus, section("ties", self._fitted), count_ties)

    @cached_property
    def savers(self) -> Floats:
        """By resource, how many people saved it."""
        return self.ties.raw @ self.is_user.astype(float)

    @cached_property
    def telling(self) -> Floats:
        """By node, 1 but for a tag that says little about a subject, such as a genre."""
        factors = np.ones(self.size)
        for tags in (self.corpus.base.tags, self.corpus.added.tags):
            factors[tags.indices[tags.data < 1]] = tags.data[tags.data < 1]
        return factors

    @cached_property
    def people(self) -> int:
        return int(np.count_nonzero(self.ties.spread[self.is_user]))

    @cached_property
    def walk(self) -> Walk:
        patch = folksonomy(self.corpus.added, self.size) - folksonomy(self.corpus.removed, self.size)
        return Walk(Patched(from_arrays("edges", self._fitted), patch))
