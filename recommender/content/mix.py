"""The default likeness of texts: a mix of words, meaning and concepts, diffused among the best.

    s = Σ weight · cosine

It is raised for a resource from the sites that the query's own come from. Then the best candidates and the
query form a graph, in which each is joined to its nearest by s⁴. With S its matrix, scaled by the root of
both ends' degrees, the candidates are put in the order of

    f = (I − αS)⁻¹ · query        (Zhou et al. 2003, on the candidates only)

So a resource rises if its own neighbours are near the query, and one that is like everything falls.
docs/methods.md says how the constants were found.
"""

from collections.abc import Mapping
from functools import cached_property, partial

import numpy as np

from recommender.content.likeness import Likeness, Match
from recommender.content.tfidf import Concepts, TfIdf
from recommender.content.vectors import Meaning
from recommender.query import Interest
from recommender.scoring import Evidence, Scorer, Scores
from recommender.sparse import Floats, Ints
from recommender.view import View

WEIGHTS: Mapping[type[Likeness], float] = {Concepts: 0.05, TfIdf: 0.3, Meaning: 0.7}
SAME_SITE = 0.7
CANDIDATES, NEIGHBOURS, SHARPNESS, ALPHA = 100, 6, 4, 0.6
DIFFUSED = 1.0
"""How much √f counts beside s, both as a share of the best."""


class Content(Scorer):
    name = "content"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.concepts, self.words, self.meaning = Concepts(view), TfIdf(view), Meaning(view)
        parts: list[Likeness] = [self.concepts, self.words, self.meaning]
        self.parts = {type(part): part for part in parts}
        """From the one whose evidence is easiest to check."""

    def score(self, interest: Interest) -> Scores:
        matches = {kind: part.match(interest) for kind, part in self.parts.items()}
        matches = {kind: match for kind, match in matches.items() if match.cosines.any()}
        mixed, is_related = np.zeros(self.view.size), np.zeros(self.view.size, bool)
        for kind, match in matches.items():
            mixed += WEIGHTS[kind] * match.cosines
            is_related |= match.is_related
        values = np.where(is_related, mixed * (1 + SAME_SITE * self._site_shares(interest)), np.nan)

        best = self._best(values, interest)
        if len(best) > NEIGHBOURS:
            among = np.sum([WEIGHTS[kind] * self.parts[kind].among(best) for kind in matches], axis=0)
            scores = values[best]
            merit = np.round(scores / scores[0] + DIFFUSED * np.sqrt(_diffused(mixed[best], among)), 7)
            # They swap scores, which so stay comparable with those of the rest. Equals stay equal.
            values[best] = scores[np.searchsorted(np.sort(-merit), -merit)]
        return Scores(values, partial(_explain, matches))

    def among(self, nodes: Ints) -> Floats:
        """The mixed cosine of each pair."""
        return np.sum([WEIGHTS[kind] * part.among(nodes) for kind, part in self.parts.items()], axis=0)

    def _best(self, values: Floats, interest: Interest) -> Ints:
        nodes = np.flatnonzero((values > 0) & (interest.resources == 0))
        scores = np.round(values[nodes], 9)
        if len(nodes) > CANDIDATES:
            good = scores >= np.partition(scores, -CANDIDATES)[-CANDIDATES]
            nodes, scores = nodes[good], scores[good]
        return nodes[np.lexsort((self.corpus.node_keys[nodes], -scores))][:CANDIDATES]

    @cached_property
    def _sites(self) -> Ints:
        """By node, a small number for its site; 0 for none."""
        posts, sites = self.corpus.posts, np.zeros(self.view.size, dtype=np.int64)
        sites[posts.resources] = np.unique(np.append(0, posts.sites), return_inverse=True)[1][1:]
        return sites

    def _site_shares(self, interest: Interest) -> Floats:
        """By node, its site's share of the query. One or two resources say little about that."""
        anchors = interest.anchors
        weights = interest.resources[anchors]
        shares = np.bincount(self._sites[anchors], weights, self.view.size + 1) / (weights.sum() or 1)
        shares[0] = 0
        return shares[self._sites] * len(anchors) / (len(anchors) + 2)


def _diffused(to_query: Floats, among: Floats) -> Floats:
    """f, as a share of its largest."""
    graph = np.round(np.block([[np.zeros(1), to_query], [to_query[:, None], among]]), 7)
    np.fill_diagonal(graph, 0)
    is_near = graph >= np.partition(graph, -NEIGHBOURS, axis=1)[:, [-NEIGHBOURS]]
    graph = graph**SHARPNESS * (is_near | is_near.T)
    scale = 1 / np.sqrt(graph.sum(axis=1) + 1e-30)
    identity = np.eye(len(graph))
    flow = np.linalg.solve(identity - ALPHA * graph * scale * scale[:, None], identity[0])[1:]
    return np.round(np.maximum(flow, 0) / flow.max(), 12)


def _explain(matches: Mapping[type[Likeness], Match], resource: int) -> Evidence | None:
    """Of the parts that found it related, the one whose evidence is easiest to check."""
    found = (match.explain(resource) for match in matches.values() if match.is_related[resource])
    return next(filter(None, found), None)
