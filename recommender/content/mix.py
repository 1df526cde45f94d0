"""The default likeness of texts: a mix of words, meaning and concepts, diffused among the best.

    s = Σ weight · cosine

It is raised for a resource from the sites that the query's own come from. Then the best candidates and the
query form a graph, in which each is joined to its nearest by s⁴. With S its matrix, scaled by the root of
both ends' degrees, the candidates are put in the order of

    f = (I − αS)⁻¹ · query        (Zhou et al. 2003, on the candidates only)

So a resource rises if its own neighbours are near the query, and one that is like everything falls.
docs/methods.md says how the constants were found.
"""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from recommender.content.likeness import Likeness, Match
from recommender.content.tfidf import Concepts, TfIdf
from recommender.content.vectors import Meaning
from recommender.query import Interest
from recommender.rounds.answers import Answers
from recommender.scoring import Evidence, Scorer, Scores
from recommender.sparse import Floats, Ints


class Setting(NamedTuple):
    concepts: float
    words: float
    meaning: float
    diffused: float
    """How much √f counts beside s, both as a share of the best."""


FOR_TITLES, FOR_TEXTS = Setting(0.05, 0.3, 0.7, 1), Setting(0.05, 0.6, 0.4, 4)
TITLE_STEMS, TEXT_STEMS = 20, 150
"""Words say more the more there are. Between these many in the query's resources, one goes into the other."""
CLEAR_WORDS = 0.17
"""Below this cosine, the words that two texts share are chance if the sentence model sees nothing in it."""
SAME_SITE = 0.7
FEW_EXAMPLES = 2
CANDIDATES, NEIGHBOURS, SHARPNESS, ALPHA = 100, 6, 4, 0.6
_BEST, _MOST_GUESSED = 10, 4


class Content(Scorer):
    name = "content"

    @cached_property
    def concepts(self) -> Concepts:
        return Concepts(self.view)

    @cached_property
    def words(self) -> TfIdf:
        return TfIdf(self.view)

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.view)

    @property
    def _parts(self) -> list[Likeness]:
        return [self.concepts, self.words, self.meaning]

    def answers(self, interest: Interest) -> Answers:
        return Answers(interest, self.words, self.meaning, self.concepts)

    def score(self, interest: Interest) -> Scores:
        if interest.query.is_question:
            return self.answers(interest).scores()
        *weights, diffused = self._setting(interest.anchors)
        concepts, words, meaning = matches = [part.match(interest) for part in self._parts]
        weights = [weight * match.cosines.any() for weight, match in zip(weights, matches, strict=True)]
        mixed = np.sum(
            [weight * match.cosines for weight, match in zip(weights, matches, strict=True)], axis=0
        )
        mixed += weights[-1] * self._guessed_meaning(words, meaning, interest)
        # A name that was asked for is no chance, however little it means to the model.
        is_chance = meaning.is_unrelated & (words.cosines < CLEAR_WORDS) & bool(len(interest.anchors))
        is_related = concepts.is_related | meaning.is_related | (words.is_related & ~is_chance)
        values = np.where(is_related, mixed * (1 + SAME_SITE * self._site_shares(interest)), np.nan)

        best = self._best(values, interest)
        if len(best) > NEIGHBOURS:
            scores, flow = values[best], _diffused(mixed[best], self._among(best, weights))
            merit = np.round(scores / scores[0] + diffused * np.sqrt(flow), 7)
            # They swap scores, which so stay comparable with those of the rest. Equals stay equal.
            values[best] = scores[np.searchsorted(np.sort(-merit), -merit)]
        return Scores(
            values, partial(_explain, concepts, words, meaning), is_shown=self._on_the_subject(interest)
        )

    def _on_the_subject(self, interest: Interest) -> np.ndarray | None:
        """Keep an activity with few links to its subject: one stray page says less than its name does.

        None if its name is no subject, as "Week 3" is not: then nothing that the viewer sees answers it.
        """
        if not interest.query.topic or len(interest.query.examples) > FEW_EXAMPLES:
            return None
        is_shown = self.answers(interest).is_above_floor
        return is_shown if is_shown.any() else None

    def among(self, nodes: Ints) -> Floats:
        """The mixed cosine of each pair."""
        return self._among(nodes, self._setting(nodes)[:-1])

    def _among(self, nodes: Ints, weights: Sequence[float]) -> Floats:
        used = (pair for pair in zip(weights, self._parts, strict=True) if pair[0])
        return np.sum([weight * part.among(nodes) for weight, part in used], axis=0)

    def _guessed_meaning(self, words: Match, meaning: Match, interest: Interest) -> Floats | float:
        """For texts that the model cannot read, if the query has such: their words, on the others' scale.

        Else all that is like a learner's English links would come before what is like their German ones.
        """
        known = self.meaning.directions.known
        if known[interest.anchors].all():
            return 0
        others = known & (interest.resources == 0)
        by_meaning, by_words = (np.sort(match.cosines[others])[-_BEST:].sum() for match in (meaning, words))
        return words.cosines * ~known * min(by_meaning / (by_words or 1), _MOST_GUESSED)

    def _setting(self, nodes: Ints) -> Setting:
        stems = max(self.words.tf.rows(nodes).nnz / (len(nodes) or 1), TITLE_STEMS)
        share = min(1, math.log(stems / TITLE_STEMS, TEXT_STEMS / TITLE_STEMS))
        return Setting(
            *((1 - share) * short + share * long for short, long in zip(FOR_TITLES, FOR_TEXTS, strict=True))
        )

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


def _explain(concepts: Match, words: Match, meaning: Match, resource: int) -> Evidence | None:
    """Of the parts that found it related, the one whose evidence is easiest to check, unless that is thin."""
    order = (words, meaning) if words.cosines[resource] >= CLEAR_WORDS else (meaning, words)
    found = (match.explain(resource) for match in (concepts, *order) if match.is_related[resource])
    return next(filter(None, found), None)
