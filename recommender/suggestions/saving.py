"""A page that a learner is about to save, and the pages that are like it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.blend import Recommender
from recommender.content.tfidf import TfIdf
from recommender.corpus import Kind
from recommender.query import Query
from recommender.sparse import Floats
from recommender.suggestions.ranking import best_nodes


@dataclass(frozen=True)
class Saving:
    recommender: Recommender
    learner: int | None
    resource: int | None
    text: str

    @cached_property
    def node(self) -> int | None:
        """None unless the learner sees a post of the page."""
        corpus = self.recommender.corpus
        node = corpus.node(Kind.RESOURCE, self.resource)
        return node if node is not None and corpus.is_posted[node] else None

    @cached_property
    def cosines(self) -> Floats:
        """By node, how like the text and the page's posts each other resource is."""
        seeds = {} if self.resource is None else {self.resource: 1.0}
        scores = self.recommender.scores(Query(seeds=seeds, topic=self.text), TfIdf.name)
        cosines: Floats = np.nan_to_num(scores.values)
        if self.node is not None:
            cosines[self.node] = 0
        return cosines

    def nearest(self, limit: int) -> dict[int, float]:
        """The cosines of the most similar resources, by id."""
        corpus = self.recommender.corpus
        nodes = best_nodes(corpus, self.cosines, limit)
        return {corpus.id_of(node): float(self.cosines[node]) for node in nodes}
