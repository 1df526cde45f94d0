"""Tags for a page that is being saved.

    fit   = SAME_PAGE · same + SIMILAR · similar + NAMED · named
    score = fit · (1 + FAMILIAR · √habit) + HABIT · habit

`same` is how often the page has the tag, against its commonest tag. `similar` is the mean of that over the
nearest pages, weighted by their cosines. `named` is up to 1 if the page's words name the tag. `habit` is
the share of the learner's posts that have it, in which later posts count more. Its last term needs
a tag that they have used twice.
"""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from recommender.corpus import Kind
from recommender.query import Interest, Query
from recommender.sparse import Floats, binary
from recommender.suggestions.ranking import best_nodes
from recommender.suggestions.saving import Saving
from recommender.view import View

SAME_PAGE, SIMILAR, NAMED, FAMILIAR, HABIT = 1.0, 1.0, 1.0, 4.0, 1.0
NEIGHBOURS = 15
LEAST_SHARE = 0.1
"""Of the best score. Anything weaker is not worth a glance."""


def post_counts(view: View) -> Floats:
    """By node, how many posts have each tag."""
    counts: Floats = view.ties.raw.transposed @ np.ones(view.size) * view.is_tag
    return counts


class TagRanking:
    def __init__(self, saving: Saving) -> None:
        self._saving, self._view = saving, saving.recommender.view

    def best(self, named: Mapping[int, float], given: Collection[int], limit: int) -> list[int]:
        """Ids of tags, leaving out those that the learner has given it already."""
        fit = self._fit.copy()
        for tag, strength in named.items():
            fit[self._view.corpus.nodes_of(Kind.TAG, [tag])] += NAMED * strength
        scores = fit * (1 + FAMILIAR * np.sqrt(self._habit)) + HABIT * self._habit * self._repeated
        scores = np.round(scores * (self._view.ties.spread > 0), 8)
        return self._ranked(scores * (scores >= LEAST_SHARE * scores.max(initial=0) - 1e-7), given, limit)

    def candidates(self, limit: int) -> set[int]:
        """The tags most likely to be named: so many each of the best fitting, habitual and commonest."""
        kinds = self._fit, self._habit, self.posts
        return {tag for scores in kinds for tag in self._ranked(scores, (), limit)}

    def commonest(self, given: Collection[int], limit: int) -> list[int]:
        return self._ranked(self.posts, given, limit)

    @cached_property
    def posts(self) -> Floats:
        return post_counts(self._view)

    def _ranked(self, scores: Floats, given: Collection[int], limit: int) -> list[int]:
        corpus, scores = self._view.corpus, scores.copy()
        scores[corpus.nodes_of(Kind.TAG, given)] = 0
        return [corpus.id_of(node) for node in best_nodes(corpus, scores, limit)]

    @cached_property
    def _fit(self) -> Floats:
        saving, fit = self._saving, np.zeros(self._view.size)
        nearest = best_nodes(self._view.corpus, saving.cosines, NEIGHBOURS)
        cosines = saving.cosines[nearest]
        # A few faint neighbours must not count as much as many close ones.
        weights = dict(zip(nearest.tolist(), SIMILAR * cosines / max(1, cosines.sum()), strict=True))
        if saving.node is not None:
            weights[saving.node] = SAME_PAGE
        for resource, weight in weights.items():
            nodes, counts = self._view.ties.raw.row(resource)
            counts = counts * self._view.is_tag[nodes]
            fit[nodes] += weight * counts / counts.max(initial=1)
        return fit

    @cached_property
    def _interest(self) -> Interest:
        return Interest(self._view, Query(learner=self._saving.learner))

    @cached_property
    def _repeated(self) -> np.ndarray:
        return np.bincount(self._interest.posts.tags.indices, minlength=self._view.size) > 1

    @cached_property
    def _habit(self) -> Floats:
        interest = self._interest
        shares = interest.recency @ binary(interest.posts.tags) if len(interest.recency) else np.zeros(0)
        return np.pad(shares, (0, self._view.size - len(shares)))
