"""How well each resource answers a question, and what the ratings of an exploration change about that.

The prior is the sum of three standardised scores: BM25, the sentence model's cosine, and the likeness to
the best five by those two. The ratings correct it by kernel ridge regression on its residuals,

    f = prior + K(·, rated) · (K(rated, rated) + noise)⁻¹ · (stars − prior(rated))

so the question keeps its weight wherever the ratings say nothing. docs/methods.md has the measurements.
"""

from functools import cached_property

import numpy as np

from recommender.content.likeness import Match
from recommender.content.tfidf import Concepts, TfIdf
from recommender.content.vectors import Meaning
from recommender.corpus import Kind
from recommender.explore import LIKED_FROM
from recommender.query import Interest
from recommender.rounds import floor
from recommender.rounds.questions import listed_topics, subject_stems
from recommender.rounds.terms import TermMatches
from recommender.scoring import Evidence, Scores
from recommender.sparse import Floats, Ints
from recommender.table import ints

MEANING_WEIGHT, LEADERS_WEIGHT, LEADERS = 1.6, 0.75, 5
PRIOR_SCALE = 0.1
"""The mean prior of the best ten, beside a rating of five stars, which is 1."""
MEANING_IN_KERNEL, BIAS = 0.15, 0.3
TARGETS = {1: 0.0, 2: 0.0, 3: 0.5, 4: 0.8, 5: 1.0}
NOISE = {1: 7.0, 2: 14.0, 3: 1.0, 4: 1.0, 5: 1.0}
"""A dislike says less than a like, since a text can be on the subject and still be of no use."""
NEAR_IN_WORDS, NEAR_IN_MEANING = 0.2, 0.5
"""A text that is this near to a liked one may fit the question less well by itself."""
_NAMED_WEIGHT, _ABOUT_THE_CONCEPT = 0.25, 0.5


class Answers:
    """One question against all that a viewer sees. Vectors are by node."""

    def __init__(self, interest: Interest, words: TfIdf, meaning: Meaning, concepts: Concepts) -> None:
        self._interest, self._words, self._meaning, self._concepts = interest, words, meaning, concepts
        self._view, self._query = interest.view, interest.query
        self._is_posted = self._view.corpus.is_posted
        self._cosines, self._has_vector = meaning.to_topic(self._query.about)
        self._matches = TermMatches(self._view, subject_stems(self._query.topic, self._query.context))

    @cached_property
    def _is_named(self) -> np.ndarray:
        """Whether it has a tag that is the topic, or is about the one concept that the topic is."""
        tags = np.zeros(self._view.size)
        tags[self._interest.topic_tags] = 1
        is_named = self._view.ties.raw @ tags > 0 if tags.any() else tags > 0
        if len(self._query.about.concepts) == 1:
            is_named |= self._concepts.to_topic(self._query) >= _ABOUT_THE_CONCEPT
        return is_named

    @cached_property
    def _listed(self) -> list[TermMatches]:
        return [TermMatches(self._view, subject_stems(each)) for each in listed_topics(self._query.topic)]

    def _turned_down(self) -> np.ndarray:
        """Mark the texts on a listed topic of which several were rated, and none was liked."""
        rated, stars = self._rated
        marks = np.zeros(self._view.size, bool)
        for is_on_it in (each.coverage > 0.5 for each in self._listed):
            given = np.array(stars)[is_on_it[rated]]
            marks |= is_on_it & (len(given) > 1 and given.max() < LIKED_FROM)
        return marks

    @cached_property
    def fit(self) -> Floats:
        """How well it fits the question, or one of the topics that the question lists."""
        fits = (
            floor.fits(self._cosines, self._has_vector, each.strength, each.coverage, each.terms)
            for each in (self._matches, *self._listed)
        )
        return np.max([*fits, self._is_named], axis=0) * self._is_posted

    @cached_property
    def is_above_floor(self) -> np.ndarray:
        return floor.above_floor(self.fit, self.fit.max(initial=0))

    def nearest(self, count: int) -> list[int]:
        """Return the ids of the resources that fit best, even if none is good enough to be shown."""
        nodes = self._best(self.fit, count, self.fit >= floor.LEAST_FIT)
        return [self._view.corpus.id_of(node) for node in nodes.tolist()]

    def scores(self) -> Scores:
        values, is_shown = self._prior(), self.is_above_floor
        if len(rated := self._rated[0]):
            stars = self._rated[1]
            kernel = self._kernel(rated) + BIAS + np.diag([NOISE[given] for given in stars])
            residuals = np.array([TARGETS[given] for given in stars]) - values[rated]
            values = values + self._likeness(rated, np.linalg.solve(kernel, residuals))
            is_shown = (is_shown | self._follows_a_like()) & ~self._turned_down()
        return Scores(np.where(is_shown, values, np.nan), self._explain, is_shown=is_shown)

    @cached_property
    def _rated(self) -> tuple[Ints, list[int]]:
        """The nodes and their stars, in an order that is the same for every viewer."""
        found = (
            (self._view.corpus.node(Kind.RESOURCE, id), n) for id, n in sorted(self._query.ratings.items())
        )
        seen = {node: stars for node, stars in found if node is not None and self._is_posted[node]}
        return ints(seen), list(seen.values())

    def _prior(self) -> Floats:
        bm25 = self._matches.bm25
        by_words = self._standardised(bm25 + self._is_named * _NAMED_WEIGHT * bm25.max(initial=1e-3))
        by_meaning = np.where(self._has_vector, self._standardised(self._cosines, self._has_vector), by_words)
        prior = by_words + MEANING_WEIGHT * by_meaning
        if len(leaders := self._best(prior, LEADERS, self.is_above_floor)) > 1:
            likeness = self._likeness(leaders, np.ones(len(leaders)))
            prior = prior + LEADERS_WEIGHT * self._standardised(likeness)
        best = prior[self._best(prior, 10, prior > 0)]
        return np.maximum(prior, 0) * PRIOR_SCALE / best.mean() if len(best) else self.fit * PRIOR_SCALE

    def _standardised(self, values: Floats, among: np.ndarray | None = None) -> Floats:
        """Turn scores into z-scores. A score of 0 is added, so that equal ones stay above the mean."""
        sample = np.append(values[self._is_posted if among is None else among], 0)
        return (values - sample.mean()) / (sample.std() or 1)

    def _best(self, values: Floats, count: int, among: np.ndarray) -> Ints:
        nodes = np.flatnonzero(among & self._is_posted)
        rounded = np.round(values[nodes], 7)
        if len(nodes) > count:
            is_good = rounded >= np.partition(rounded, -count)[-count]
            nodes, rounded = nodes[is_good], rounded[is_good]
        return nodes[np.lexsort((self._view.corpus.node_keys[nodes], -rounded))][:count]

    def _kernel(self, nodes: Ints) -> Floats:
        centred = self._meaning.centred(nodes)
        return (1 - MEANING_IN_KERNEL) * self._words.among(nodes) + MEANING_IN_KERNEL * centred @ centred.T

    def _likeness(self, nodes: Ints, weights: Floats) -> Floats:
        """The weighted sum of the kernel between these nodes and each other."""
        by_words, by_meaning = (part.summed_cosines(nodes, weights) for part in (self._words, self._meaning))
        return (1 - MEANING_IN_KERNEL) * by_words + MEANING_IN_KERNEL * by_meaning

    @cached_property
    def _to_the_likes(self) -> tuple[Match, Match]:
        likes = self._interest.without_topic()
        return self._words.match(likes), self._meaning.match(likes)

    def _follows_a_like(self) -> np.ndarray:
        words, meaning = self._to_the_likes
        is_near = (words.cosines >= NEAR_IN_WORDS) & ~np.asarray(meaning.is_unrelated)
        return is_near | (self._meaning.to_anchors(self._interest) >= NEAR_IN_MEANING)

    def _explain(self, resource: int) -> Evidence | None:
        """Name the like that it is near to, or else what it has of the question."""
        if len(self._interest.anchors):
            words, meaning = self._to_the_likes
            order = (words, meaning) if words.cosines[resource] >= NEAR_IN_WORDS else (meaning, words)
            near = (match.explain(resource) for match in order if match.is_related[resource])
            if found := next(filter(None, near), None):
                return found
        stems = self._matches.stems_of(resource)
        if stems and (self._matches.coverage[resource] >= 0.5 or not self._has_vector[resource]):
            return self._words.evidence(stems, resource, None)
        if self._has_vector[resource]:
            return self._meaning.evidence(resource, None)
        return self._concepts.match(self._interest).explain(resource)
