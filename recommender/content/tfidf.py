"""The cosine between TF-IDF vectors (Salton and Buckley 1988), of words or of Wikipedia concepts.

A resource's text is that of all its posts. A term that occurs c times in it, and in n of the N
resources with any, weighs

    (1 + ln c) · ln(1 + N/n)
"""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from functools import partial
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.content.likeness import Likeness, Match
from recommender.corpus import Kind, concept_counts
from recommender.counts import Counts
from recommender.languages import german
from recommender.query import Interest, Query
from recommender.rounds.questions import subject_stems
from recommender.scoring import Evidence, Link
from recommender.sparse import Floats, Index, Ints, reciprocal, summed, with_values
from recommender.table import ints
from recommender.view import View
from recommender.words import without_parts

_NAMED = 3


class _Terms(Likeness):
    least_cosine: ClassVar[float]
    """Below this, two texts share only a stray common term."""

    def __init__(self, view: View, counts: Counts, names: Index[str]) -> None:
        super().__init__(view)
        self.tf, self.idf, self.names = counts.damped, counts.idf, names
        self.per_length = np.sqrt(reciprocal(counts.squared @ self.idf**2))

    @abstractmethod
    def _topic_counts(self, query: Query) -> Mapping[str, int]: ...

    @abstractmethod
    def evidence(self, shared: list[int], resource: int, anchor: int | None) -> Evidence: ...

    def vectors(self, nodes: Ints) -> csr_array:
        """Unit vectors, one a row; empty for a resource without terms."""
        rows = self.tf.rows(nodes)
        scale = np.repeat(self.per_length[nodes], np.diff(rows.indptr))
        return with_values(rows, rows.data * self.idf[rows.indices] * scale)

    def among(self, nodes: Ints) -> Floats:
        vectors = self.vectors(nodes)
        return (vectors @ vectors.T).toarray()

    def summed_cosines(self, nodes: Ints, weights: Floats) -> Floats:
        """By node, the weighted sum of its cosines to these."""
        return self._products(weights @ self.vectors(nodes))

    def to_topic(self, query: Query) -> Floats:
        return self._products(self._topic_vector(query).toarray()[0])

    def _products(self, vector: Floats) -> Floats:
        return (self.tf @ (vector * self.idf)) * self.per_length

    def match(self, interest: Interest) -> Match:
        query, nodes = interest.query, interest.anchors
        weights = np.append(interest.resources[nodes], query.topic_weight)
        parts = vstack([self.vectors(nodes), self._topic_vector(query)], format="csr")
        wanted = weights @ parts
        cosines = self._products(wanted) / (np.linalg.norm(wanted) or 1)
        return Match(cosines, cosines >= self.least_cosine, partial(self._explain, nodes, weights, parts))

    def _topic_vector(self, query: Query) -> csr_array:
        found = ((self.names.find(name), count) for name, count in self._topic_counts(query).items())
        counts = dict(sorted((at, count) for at, count in found if at is not None))
        values = self.idf[list(counts)] * (1 + np.log(list(counts.values())))
        return summed(
            [0] * len(counts), list(counts), values / (np.linalg.norm(values) or 1), (1, len(self.idf))
        )

    def _explain(self, anchors: Ints, weights: Floats, parts: csr_array, resource: int) -> Evidence | None:
        """Name the part of the query that added most to the cosine, and the terms through which it did."""
        terms, tf = self.tf.row(resource)
        vector = np.zeros(len(self.idf))
        vector[terms] = tf * self.idf[terms]
        added = np.round(weights * (parts @ vector), 10)
        added[:-1][anchors == resource] = 0
        best = int(added.argmax())
        if added[best] < 1e-8:
            return None

        row = slice(*parts.indptr[best : best + 2])
        terms = parts.indices[row]
        shares = np.round(parts.data[row] * vector[terms], 10)
        strong = shares >= max(np.sort(shares)[-2 * _NAMED :].min(), 1e-10)
        share_of = dict(zip(terms[strong].tolist(), shares[strong], strict=True))
        shared = sorted(share_of, key=lambda at: (-share_of[at], self.names[at]))[: 2 * _NAMED]
        return self.evidence(shared, resource, int(anchors[best]) if best < len(anchors) else None)


class TfIdf(_Terms):
    """Of the stems of words."""

    name = "tfidf"
    least_cosine = 0.06

    def __init__(self, view: View) -> None:
        super().__init__(view, view.stems, view.corpus.stems)

    def _topic_counts(self, query: Query) -> Mapping[str, int]:
        return dict.fromkeys(subject_stems(query.topic), 1)

    def evidence(self, shared: list[int], resource: int, anchor: int | None) -> Evidence:
        """Prefer words that both texts have, plurals aside: "passes" and "passing" share only a stem."""
        ours = self.corpus.uses_of(shared, resource)
        theirs = ours if anchor is None else self.corpus.uses_of(shared, anchor)
        alike = [at for at in shared if _singular(ours[at][1]) == _singular(theirs[at][1])]
        whole = without_parts([ours[at][1] for at in alike or shared])
        named = [at for at in alike or shared if ours[at][1] in whole][:_NAMED]
        return Evidence(
            Link.WORDS,
            posts=tuple(sorted({uses[at][0] for uses in (ours, theirs) for at in named})),
            words=tuple(ours[at][1] for at in named),
            anchor=None if anchor is None else self.corpus.id_of(anchor),
        )


class Concepts(_Terms):
    """Of Wikipedia concepts, each counted by its PageRank. EMBEDD-ER would average them away."""

    name = "concepts"
    least_cosine = 0.12

    def __init__(self, view: View) -> None:
        super().__init__(view, view.concepts, view.corpus.terms)

    def resources_with(self, title: str, limit: int, share: float = 0) -> list[int]:
        """Those in which it has this share of the best concept's count. First where it weighs most."""
        if (concept := self.names.find(title)) is None:
            return []
        counts = self.view.concepts.raw @ (np.arange(len(self.idf)) == concept).astype(float)
        if not len(nodes := np.flatnonzero(counts)):
            return []
        nodes = nodes[counts[nodes] >= share * self.view.concepts.raw.rows(nodes).max(axis=1).toarray()]
        weights = np.round((1 + np.log(counts[nodes])) * self.per_length[nodes], 9)
        best = nodes[np.lexsort((self.corpus.node_keys[nodes], -weights))][:limit]
        return [self.corpus.id_of(node) for node in best.tolist()]

    def covered_by(self, resources: Collection[int]) -> set[str]:
        """The concepts that any of these has."""
        rows = self.view.concepts.raw.rows(ints(self.corpus.nodes_of(Kind.RESOURCE, resources)))
        return {self.names[at] for at in np.unique(rows.indices).tolist()}

    def _topic_counts(self, query: Query) -> Mapping[str, int]:
        return concept_counts(query.about.concepts)

    def evidence(self, shared: list[int], resource: int, anchor: int | None) -> Evidence:
        named, nodes = shared[:_NAMED], [resource] if anchor is None else [resource, anchor]
        return Evidence(
            Link.CONCEPTS,
            posts=tuple(
                sorted({self.corpus.post_about(node, self.names[at]) for node in nodes for at in named})
            ),
            concepts=tuple(self.names[at] for at in named),
            anchor=None if anchor is None else self.corpus.id_of(anchor),
        )


def _singular(word: str) -> str:
    return german.base_form(word).rstrip("es")
