"""The cosine between dense vectors: those of the sentence model, or EMBEDD-ER's.

All texts of a site lean the same way, so their mean m is taken off first:

    cos(x − m, q − m)

With n resources, m is shrunk by n / (n + 20). Whether two texts are related at all goes by the plain cosine:
in a class that reads about one subject, half of it lies on the far side of the mean.
"""

from functools import partial
from typing import ClassVar

import numpy as np

from recommender.about import About, Space
from recommender.content.likeness import Likeness, Match
from recommender.directions import LENGTH, whole
from recommender.query import Interest
from recommender.scoring import Evidence, Link
from recommender.sparse import Floats, Ints
from recommender.view import View

TOPIC_WEIGHT = 0.3
"""A few words are vaguer than a resource, and so count for less beside one."""
_SHRINKAGE, _UNRELATED = 20, 0.7


class _Vectors(Likeness):
    space: ClassVar[Space]
    least_cosine: ClassVar[float]
    link: ClassVar[Link]

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.directions = view.directions(self.space)
        total = self.directions.total
        size = np.linalg.norm(total) / LENGTH / (np.count_nonzero(self.directions.known) + _SHRINKAGE)
        self._mean = whole(total).astype(float) * size / LENGTH
        self._along_mean = self.directions.cosines(whole(total)) * size
        self._per_length = self.directions.known / np.sqrt(1 - 2 * self._along_mean + size**2)

    def centred(self, nodes: Ints) -> Floats:
        """Unit vectors, one a row; zeros for a resource without one."""
        return (self.directions.rows(nodes) / LENGTH - self._mean) * self._per_length[nodes, None]

    def among(self, nodes: Ints) -> Floats:
        vectors = self.centred(nodes)
        return np.maximum(vectors @ vectors.T, 0)

    def summed_cosines(self, nodes: Ints, weights: Floats) -> Floats:
        """By node, the weighted sum of its centred cosines to these."""
        if not self.directions.width:
            return np.zeros(self.view.size)
        wanted = weights @ self.centred(nodes)
        products = self.directions.cosines(whole(wanted)) * np.linalg.norm(wanted)
        return (products - self._mean @ wanted) * self._per_length

    def to_topic(self, about: About) -> tuple[Floats, np.ndarray]:
        """By node, the plain cosine, and whether there is one."""
        if not self.directions.width or (vector := about.vectors.get(self.space)) is None:
            return np.zeros(self.view.size), np.zeros(self.view.size, bool)
        return self.directions.cosines(whole(vector.astype(float))), self.directions.known

    def to_anchors(self, interest: Interest) -> Floats:
        """By node, the plain cosine to the weighted sum of the query's resources."""
        wanted = interest.resources[interest.anchors] @ self.directions.rows(interest.anchors)
        return self.directions.cosines(whole(wanted)) if wanted.any() else np.zeros(self.view.size)

    def match(self, interest: Interest) -> Match:
        query, anchors = interest.query, interest.anchors[self.directions.known[interest.anchors]]
        parts, weights = self.directions.rows(anchors), interest.resources[anchors]
        if self.directions.width and (topic := query.about.vectors.get(self.space)) is not None:
            parts = np.vstack([parts, whole(topic.astype(float))])
            weights = np.append(weights, TOPIC_WEIGHT * query.topic_weight)
        if not len(parts):
            return Match(np.zeros(self.view.size), np.zeros(self.view.size, bool), lambda resource: None)

        shifted = parts / LENGTH - self._mean
        per_length = weights / np.linalg.norm(shifted, axis=1)
        plain = per_length @ parts / LENGTH
        cosines = self.directions.cosines(whole(plain))
        # The query is plain − Σ per_length · m, so one product with all resources gives both cosines.
        wanted = per_length @ shifted
        products = cosines * np.linalg.norm(plain) - per_length.sum() * self._along_mean - self._mean @ wanted
        centred = np.maximum(products * self._per_length / (np.linalg.norm(wanted) or 1), 0) + 0.01 * cosines
        is_unrelated = self.directions.known & (cosines < _UNRELATED * self.least_cosine)
        return Match(
            centred, cosines >= self.least_cosine, partial(self._explain, anchors, parts), is_unrelated
        )

    def nearest(self, about: About, count: int) -> dict[int, float]:
        """The plain cosines of the resources that are most related to this."""
        cosines = self.to_topic(about)[0]
        nodes = np.flatnonzero(cosines >= self.least_cosine)
        nodes = nodes[np.lexsort((self.corpus.node_keys[nodes], -cosines[nodes]))][:count]
        return {self.corpus.id_of(node): float(cosines[node]) for node in nodes.tolist()}

    def _explain(self, anchors: Ints, parts: np.ndarray, resource: int) -> Evidence | None:
        """Name the nearest part of the query, if it is near by itself."""
        cosines = parts @ self.directions.rows(np.array([resource]))[0] / LENGTH**2
        cosines[: len(anchors)][anchors == resource] = 0
        if cosines[best := int(cosines.argmax())] < self.least_cosine:
            return None
        return self.evidence(resource, int(anchors[best]) if best < len(anchors) else None)

    def evidence(self, resource: int, anchor: int | None) -> Evidence:
        nodes = [resource] if anchor is None else [resource, anchor]
        return Evidence(
            self.link,
            posts=tuple(self.corpus.post_with_vector(node, self.space) for node in nodes),
            anchor=None if anchor is None else self.corpus.id_of(anchor),
        )


class Meaning(_Vectors):
    name, space = Space.MEANING.value, Space.MEANING
    least_cosine, link = 0.35, Link.MEANING


class Embedder(_Vectors):
    name, space = Space.EMBEDDER.value, Space.EMBEDDER
    least_cosine, link = 0.5, Link.NEAR_CONCEPTS


class UnweightedEmbedder(Embedder):
    name, space = Space.UNWEIGHTED.value, Space.UNWEIGHTED
