"""One list from several scorers, steered away from dislikes, with the evidence for each item."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import cast

import numpy as np

from recommender import steering
from recommender.content.mix import Content
from recommender.corpus import Kind
from recommender.methods import SCORERS, SHIPPED, USAGE, Recipe, Weights
from recommender.query import Interest, Query
from recommender.rounds.answers import Answers
from recommender.scoring import Evidence, Scorer, Scores
from recommender.sparse import Floats, Ints
from recommender.view import View

CANDIDATES = 300
"""How many of the best are compared with the dislikes and searched for evidence."""
MINOR_SHARE = 0.15
"""A method that gave less of an item's score than this is a reason only if there is no other."""
_REASONS = 3
_FAINT = 1e-4


@dataclass(frozen=True)
class Recommendation:
    resource: int
    score: float
    evidence: tuple[Evidence, ...]
    """Never empty. From the method that gave most of the score first."""
    shares: Mapping[str, float]
    """Each method's part of the score, largest first."""


class Recommender:
    """Ranks for those who may see exactly these posts."""

    def __init__(self, view: View) -> None:
        self.view, self.corpus = view, view.corpus
        self._scorers: dict[str, Scorer] = {}

    def scorer(self, name: str) -> Scorer:
        if name not in self._scorers:
            self._scorers[name] = SCORERS[name](self.view)
        return self._scorers[name]

    @property
    def content(self) -> Content:
        return cast(Content, self.scorer(Content.name))

    def answers(self, query: Query) -> Answers:
        return self.content.answers(Interest(self.view, query))

    def scores(self, query: Query, name: str) -> Scores:
        return self.scorer(name).score(Interest(self.view, query))

    def blend(
        self, query: Query, *, exclude: Collection[int] = (), method: str | Weights | Recipe = SHIPPED
    ) -> "Blend":
        """By one method's name, by given weights, or as the site's recipe has it."""
        if isinstance(method, Recipe):
            method = method.weights(
                is_for_learner=query.learner is not None, people=self.view.people, has_usage=any(query.usage)
            )
        return Blend(
            self, Interest(self.view, query), exclude, {method: 1} if isinstance(method, str) else method
        )

    def recommend(
        self,
        query: Query,
        *,
        exclude: Collection[int] = (),
        limit: int = 10,
        method: str | Weights | Recipe = SHIPPED,
        surprise: float = 0,
    ) -> list[Recommendation]:
        """The best resources. Those that cannot be explained are left out, so there may be too few."""
        blend = self.blend(query, exclude=exclude, method=method)
        return list(islice(filter(None, map(blend.explained, blend.in_order(limit, surprise))), limit))


class Blend:
    """score = Σ weight · coverage · √(a method's score / the mean of its ten best).

    The root makes two methods that agree count for more than one that is twice as sure.
    """

    def __init__(
        self, recommender: Recommender, interest: Interest, exclude: Collection[int], weights: Weights
    ) -> None:
        self._recommender, self._interest = recommender, interest
        view, query = recommender.view, interest.query
        allowed = view.is_resource.copy()
        allowed[view.corpus.nodes_of(Kind.RESOURCE, [*exclude, *query.seeds, *query.dislikes])] = False
        self.scores = {name: recommender.scorer(name).score(interest) for name in weights}
        # What was just opened in an activity says as much about its subject as its name does.
        is_led_to = bool(query.sitting) and USAGE in weights and ~np.isnan(self.scores[USAGE].values)
        for scores in self.scores.values():
            allowed &= True if scores.is_shown is None else scores.is_shown | is_led_to
        self.nodes = np.flatnonzero(allowed)
        self.strengths = np.zeros((len(weights), len(self.nodes)))
        """For each method and each of `nodes`, what its weight is multiplied by."""
        for row, scores in zip(self.strengths, self.scores.values(), strict=True):
            row[:] = (scores.coverage if len(weights) > 1 else 1) * np.sqrt(
                _scaled(scores.values[self.nodes])
            )
        if len(weights) > 1:
            supports = np.array([SCORERS[name].only_supports for name in weights])
            self.strengths[supports] *= self.strengths[~supports].any(axis=0)
        self._weights = np.array(list(weights.values()))
        self.totals: Floats = self._weights @ self.strengths
        """For each of `nodes`; 0 where there is no evidence."""

    def best(self, count: int) -> Ints:
        """Places in `nodes` of those with a score. Ties go by id."""
        totals = np.round(self.totals, 7)
        least = np.partition(totals, -count)[-count] if len(totals) > count else 0
        places = np.flatnonzero((totals >= least) & (totals > 0))
        return places[
            np.lexsort((self._interest.view.corpus.node_keys[self.nodes[places]], -totals[places]))
        ][:count]

    def in_order(self, limit: int, surprise: float = 0) -> Iterator[tuple[int, float]]:
        """Places with their final scores: enough for `limit`, even if some cannot be explained."""
        places = self.best(max(CANDIDATES, 3 * limit))
        words = self._recommender.content.words
        nodes, scores = self.nodes[places], self.totals[places]
        scores = scores * steering.tolerance(words, self._interest, nodes)
        if self._interest.query.is_question:  # Its best answers are alike, so little variety is the default.
            surprise **= 2
        for chosen in steering.varied(words, nodes, scores, surprise):
            yield int(places[chosen]), float(scores[chosen])

    def resource_at(self, place: int) -> int:
        return self._interest.view.corpus.id_of(self.nodes[place])

    def explained(self, scored: tuple[int, float]) -> Recommendation | None:
        place, score = scored
        parts = np.round(self._weights * self.strengths[:, place] / self.totals[place], 3)
        ranked = sorted(zip(self.scores, parts.tolist(), strict=True), key=lambda pair: -pair[1])
        shares = {name: share for name, share in ranked if share}
        evidence: dict[Evidence, None] = {}
        for name, share in shares.items():
            if evidence and (share < MINOR_SHARE or len(evidence) == _REASONS):
                break
            if found := self.scores[name].explain(int(self.nodes[place])):
                evidence[found] = None
        return (
            Recommendation(self.resource_at(place), round(score, 6), tuple(evidence), shares)
            if evidence
            else None
        )


def _scaled(values: Floats) -> Floats:
    """Make methods comparable: the ten best positive scores average 1, and no evidence is 0.

    Any evidence also earns a faint amount that keeps its order, so that FolkRank's negative scores
    still fill a list that nothing better would.
    """
    scaled, known = np.zeros(len(values)), ~np.isnan(values)
    if known.any():
        scores = np.round(values[known], 11)
        best = np.partition(scores, -10)[-10:] if len(scores) > 10 else scores
        above = np.maximum(scores, 0) / best[best > 0].mean() if (best > 0).any() else 0
        scaled[known] = above + _FAINT * (1 + (scores - scores.min()) / (np.ptp(scores) or 1))
    return scaled
