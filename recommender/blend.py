"""One list from several scorers, steered away from dislikes, with the evidence for each item."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from recommender.content.tfidf import TfIdf
from recommender.corpus import Corpus, Kind
from recommender.scoring import Evidence, Query, Scorer, nodes_of
from recommender.sparse import Floats, Ints

WEIGHTS = {"content": 0.5, "folkrank": 0.5}
CANDIDATES = 300
"""How many of the best are compared with the dislikes and searched for evidence."""
AVERSION = 4
"""A dislike multiplies each score by (1 − strength·cosine) to this power."""
MINOR_SHARE = 0.2
"""A method that gave less of an item's score than this is no reason for it."""
_FAINT = 0.01
_LEAST = 1e-6


@dataclass(frozen=True)
class Recommendation:
    resource: int
    score: float
    evidence: tuple[Evidence, ...]
    """Never empty. From the method that gave most of the score first."""


class Recommender:
    """Ranks for those who may see exactly this corpus."""

    def __init__(self, corpus: Corpus, scorers: Mapping[str, Scorer]) -> None:
        self.corpus = corpus
        self.scorers = scorers

    def recommend(
        self,
        query: Query,
        *,
        exclude: Collection[int] = (),
        limit: int = 10,
        weights: Mapping[str, float] = WEIGHTS,
    ) -> list[Recommendation]:
        """The best resources. Those that cannot be explained are left out, so there may be too few."""
        allowed = self.corpus.kinds == Kind.RESOURCE
        unwanted = dict.fromkeys([*exclude, *query.seeds, *query.dislikes], 0.0)
        allowed[list(nodes_of(self.corpus, unwanted))] = False
        scores = [self.scorers[name].score(query) for name in weights]
        parts = np.array(
            [weight * _scaled(s.values, allowed) for weight, s in zip(weights.values(), scores, strict=True)]
        )
        totals = np.sqrt(parts).sum(axis=0) ** 2  # Two methods that agree count for more than one alone.
        candidates = self._best_first(np.flatnonzero(totals), totals)[: max(CANDIDATES, 3 * limit)]
        totals[candidates] *= self._tolerance(candidates, query)

        found: list[Recommendation] = []
        for node in self._best_first(candidates, totals).tolist():
            shares = parts[:, node] / parts[:, node].sum()
            reasons = [scores[i].explain(node) for i in np.argsort(-shares) if shares[i] >= MINOR_SHARE]
            if evidence := tuple(filter(None, reasons)):
                found.append(Recommendation(self.corpus.id_of(node), round(float(totals[node]), 6), evidence))
            if len(found) == limit:
                break
        return found

    def _best_first(self, nodes: Ints, scores: Floats) -> Ints:
        """Those that have a score. Ties go by id."""
        nodes = nodes[scores[nodes] >= _LEAST]
        return nodes[np.lexsort((self.corpus.node_keys[nodes], -np.round(scores[nodes], 9)))]

    def _tolerance(self, candidates: Ints, query: Query) -> Floats:
        """The factor by which resembling the dislikes lowers each candidate's score."""
        disliked = nodes_of(self.corpus, query.dislikes)
        content = self.scorers[TfIdf.name]
        assert isinstance(content, TfIdf)
        if not disliked or not len(candidates):
            return np.ones(len(candidates))
        cosines = (content.vectors(candidates) @ content.vectors(np.array(list(disliked))).T).toarray()
        nearest: Floats = (cosines * np.array(list(disliked.values()))).max(axis=1)
        return np.clip(1 - nearest, 0, 1) ** AVERSION


def _scaled(values: Floats, allowed: np.ndarray) -> Floats:
    """Make methods comparable: the ten best positive scores average 1, and no evidence is 0.

    Any evidence also earns a faint amount that keeps its order, so that FolkRank's negative scores
    still fill a list that nothing better would.
    """
    scaled = np.zeros(len(values))
    known = allowed & ~np.isnan(values)
    if known.any():
        scores = np.round(values[known], 12)
        best = np.sort(scores[scores > 0])[-10:]
        faint = _FAINT * (1 + (scores - scores.min()) / (np.ptp(scores) or 1))
        scaled[known] = faint + (np.maximum(scores, 0) / best.mean() if len(best) else 0)
    return scaled
