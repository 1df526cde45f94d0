"""Searching the pack's articles for a question, and judging whether other articles still fit it.

An article's fit is measured as a post's is (see `floor`), on its title and opening. See docs/pack.md.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recommender.about import Space
from recommender.content.reading import Reader
from recommender.knowledge.index import ABSENT, stems_of
from recommender.knowledge.naming import named_in
from recommender.knowledge.phrases import positions
from recommender.query import Query
from recommender.rounds import floor
from recommender.rounds.questions import subject_stems, subject_words
from recommender.sparse import Floats, Ints
from recommender.words import stem

SHARE_OF_BEST = 0.6
"""Among so many articles, plenty pass the floor that holds for posts. They must also be near the best."""
CLOSE_SHARE = 0.85
"""One with less of the best fit, and less than 1, must be near one of the best by its concept vector."""
STARTS, START_SHARE = 3, 0.9
"""The graph sets out from so many articles at most, which have this share of the best one's score."""
FIT_AFTER_A_LIKE, NEAR_A_LIKE = 0.45, 0.6
"""What a like leads to, by the graph or by this cosine, may fit the question less well."""
TITLE_SHARE = 1 / 3
"""Without meaning, an article is an answer if its whole title is this much of the question."""
FIT_IN_COMPANY, AMONG, AGREEMENT = 0.72, 5, 0.5
"""Without a clear answer this fit will do, if one of the next few has that concept cosine with the best.
It takes two if the question has an unknown word."""
NAMED_BONUS, LINKS_WEIGHT, LEADERS_WEIGHT, LIKES_WEIGHT, DISLIKES_WEIGHT = 0.5, 0.5, 0.5, 1.5, 0.75
LEADERS, LEAST_LINKS = 10, 7
"""The last is the least logarithm that counts as much linked, so that in a small pack links weigh little."""
_READ_SHARE = 0.92  # An article's vector leans on its title, which raises its cosine with any short text.
_UNREAD_SHARE = 0.55  # Words alone give higher fits, and those articles would push the others aside.
_BY_WORDS, _BY_MEANING, _HITS = 300, 1000, 30
_USUAL_LENGTH = 35
_LABELS = """
    activity assignment chapter class day group homework lesson links material module notes part project
    reading research session sources step task team term test topic unit week work
    aufgabe gruppe hausaufgabe kapitel klasse projekt quellen recherche stunde teil thema woche
"""
_LABEL_STEMS = frozenset(map(stem, _LABELS.split()))


class Hit(NamedTuple):
    title: str
    summary: str
    score: float
    fit: float
    words: tuple[str, ...] = ()
    """The question's main words, if the article has them all."""
    like: str = ""
    """The liked concept that it is near to, if it does not pass the floor by itself."""


class ArticleSearch:
    """One question against the pack. Without an index, it finds only what the question names."""

    def __init__(self, reader: Reader, query: Query) -> None:
        self._reader, self._query, self._pack = reader, query, reader.pack
        self._name, _, description = query.topic.partition("\n")
        if query.activity is not None and _LABEL_STEMS.issuperset(map(stem, subject_words(self._name))):
            self._name = ""  # Such as "Week 3".
        self._is_bare = not (description.strip() or query.context)
        self._stems = subject_stems(f"{self._name}\n{description}", query.context)
        index, model, vector = reader.index, reader.model, query.about.vectors.get(Space.MEANING)
        self._vector = None if vector is None else _unit(vector)
        self._words = index.words if index else None
        self._vectors = index.vectors(model) if index and model and vector is not None else None

    @property
    def has_subject(self) -> bool:
        """Whether there is anything to hold articles against."""
        return bool(self._stems) and (self._vector is not None or bool(self.starts))

    @cached_property
    def named(self) -> list[str]:
        """The articles on the very subject of the question. A description or a context picks the sense."""
        if self._pack is None or not self._name:
            return []
        titles = named_in(self._pack, self._name)
        if self._is_bare:
            return titles
        fits = {title: self._fit_of(title, self._pack.summary(title)) for title in titles}
        least = max(floor.LEAST_FIT, CLOSE_SHARE * self._fits.max(initial=0))
        return [title for title in sorted(fits, key=lambda title: -fits[title])[:1] if fits[title] >= least]

    @cached_property
    def starts(self) -> dict[str, float]:
        """The best articles, each with a weight of up to 1."""
        if self.named:
            return {title: 0.5 if at else 1 for at, title in enumerate(self.named)}
        best = self.hits()[:STARTS]
        return {hit.title: share for hit in best if (share := hit.score / best[0].score) >= START_SHARE}

    def hits(
        self,
        liked: Mapping[str, float] | None = None,
        disliked: Sequence[str] = (),
        shown: Collection[str] = (),
    ) -> list[Hit]:
        """Rank the articles that fit, best first. The concepts that were rated move them up and down."""
        if (pack := self._pack) is None:
            return []
        named = [
            Hit(title, pack.summary(title), fit + NAMED_BONUS, fit)
            for title in self.named
            for fit in [max(1.0, self._fit_of(title, pack.summary(title)))]
        ]
        if self._words is None or not self._stems:
            return [hit for hit in named if hit.title not in shown]
        liked = liked or {}
        likes, weights = self._units(liked), np.fromiter(liked.values(), float)
        wanted = weights @ likes / (weights.sum() or 1)
        rows, fits = self._rows, self._fits
        if liked and self._vectors and self._vector is not None:
            more = np.setdiff1d(self._vectors.near(self._vector + wanted, _BY_MEANING), rows)
            rows, fits = np.append(rows, more), np.append(fits, self._fits_of(more))
        is_answer = self._above_floor(self._words.concepts[rows], fits, [hit.fit for hit in named])
        is_kept = is_answer | (bool(liked) & (fits >= FIT_AFTER_A_LIKE))
        concepts, fits, is_answer = self._words.concepts[rows[is_kept]], fits[is_kept], is_answer[is_kept]

        units = self._units_of(concepts)
        to_likes, to_dislikes = units @ likes.T, units @ self._units(disliked).T
        links = np.log1p(pack.concepts.in_links[np.append(self._words.concepts[:1], concepts)])
        scores = fits + LINKS_WEIGHT * links[1:] / links.max(initial=LEAST_LINKS)
        scores += LIKES_WEIGHT * units @ wanted if liked else LEADERS_WEIGHT * self._agreement(concepts, fits)
        scores -= DISLIKES_WEIGHT * to_dislikes.max(axis=1, initial=0)
        [places] = (is_answer | (to_likes.max(axis=1, initial=0) >= NEAR_A_LIKE)).nonzero()
        hits = []
        for at in places[np.lexsort((concepts[places], -np.round(scores[places], 5)))][: _HITS + len(shown)]:
            summary = pack.summary(title := pack.titles[concepts[at]])
            like = "" if is_answer[at] else list(liked)[to_likes[at].argmax()]
            words = self._words_in(title, summary)
            hits.append(Hit(title, summary, float(scores[at]), float(fits[at]), words, like))
        top = max((hit.score for hit in hits), default=0)
        named = [hit._replace(score=max(hit.score, top)) for hit in named]
        return [
            hit
            for hit in named + [hit for hit in hits if hit.title not in self.named]
            if hit.title not in shown
        ]

    def admits(self, title: str, summary: str, like: str = "") -> bool:
        """Decide whether an article that the graph has reached, perhaps from a like, is on the subject."""
        if title in self.starts:
            return True
        if self._vector is not None and self._reader.article_meaning(title, summary) is not None:
            return self._fit_of(title, summary) >= (FIT_AFTER_A_LIKE if like else floor.LEAST_FIT)
        verdicts = {self._reader.is_near(start, title) for start in (*self.starts, like) if start}
        return True in verdicts or False not in verdicts or bool(self._words_in(title, summary))

    def _above_floor(self, concepts: Ints, fits: Floats, named: Sequence[float]) -> np.ndarray:
        """Mark the answers. A doubtful one needs company, which a mere lookalike of a word does not have."""
        best, order = max([fits.max(initial=0), *named]), np.argsort(-fits, kind="stable")
        is_answer = np.zeros(len(fits), bool)
        if self._pack is None or not len(fits):
            return is_answer
        least = max(floor.LEAST_FIT, SHARE_OF_BEST * min(best, 2)) if best >= 1 else FIT_IN_COMPANY
        [places] = (fits >= least).nonzero()
        units, leaders = self._pack.units(concepts[places]), self._pack.units(concepts[order[: AMONG + 1]])
        if best >= 1:
            cosines = (units @ leaders[:STARTS].T) * (places[:, None] != order[:STARTS])
            is_near = (cosines >= self._pack.near_cosine(leaders[0])).any(axis=1) | ~units.any(axis=1)
            is_answer[places] = is_near | (fits[places] >= min(1, CLOSE_SHARE * best))
        elif self._vectors and np.sum(leaders[1:] @ leaders[0] >= AGREEMENT) > self._has_unknown_word:
            is_answer[places] = units @ leaders[0] >= AGREEMENT
        return is_answer

    @property
    def _has_unknown_word(self) -> bool:
        """Whether the question has a word that no article has, which may be its very subject."""
        return not all(len(rows) for rows, _counts in self._postings)

    def _agreement(self, concepts: Ints, fits: Floats) -> Floats:
        """Give each one's mean concept cosine with the best others. Those vectors know the whole articles."""
        if self._pack is None:
            return np.zeros(len(concepts))
        units, leaders = self._pack.units(concepts), np.argsort(-fits, kind="stable")[:LEADERS]
        cosines = units @ units[leaders].T
        cosines[leaders, np.arange(len(leaders))] = 0
        return cosines.sum(axis=1) / LEADERS

    @cached_property
    def _weights(self) -> Floats:
        """Each stem's share of the question. One that no article has counts as the rarest."""
        weights = np.fromiter(self._stems.values(), float)
        if self._words is not None:
            spread = np.array([len(rows) for rows, _counts in self._postings])
            weights *= np.log1p((len(self._words.concepts) - spread + 0.5) / (spread + 0.5))
        return weights / (weights.sum() or 1)

    @cached_property
    def _postings(self) -> list[tuple[Ints, Ints]]:
        return [] if self._words is None else [self._words.having(name) for name in self._stems]

    @cached_property
    def _rows(self) -> Ints:
        """The shortlist of the index's rows: the best by words, and the nearest in meaning."""
        if self._words is None or not self._stems:
            return np.zeros(0, int)
        strengths = np.zeros(len(self._words.concepts))
        for weight, (rows, counts) in zip(self._weights, self._postings, strict=True):
            strengths[rows] += weight * self._saturated(counts, self._words.lengths[rows])
        rows = np.flatnonzero(strengths)
        rows = rows[np.argsort(-strengths[rows], kind="stable")[:_BY_WORDS]]
        if self._vectors and self._vector is not None:
            return np.union1d(rows, self._vectors.near(self._vector, _BY_MEANING))
        return rows

    @cached_property
    def _fits(self) -> Floats:
        fits = self._fits_of(self._rows)
        if self._pack is not None and self._words and not self._vectors:
            for at in np.argsort(-fits, kind="stable")[:_HITS]:
                title = self._pack.titles[self._words.concepts[self._rows[at]]]
                fits[at] = max(fits[at], self._fit_by_title(title))
        return fits

    def _fit_by_title(self, title: str) -> float:
        """Let *Viking* answer "what did the vikings eat"."""
        stems, weights = stems_of(title, "").keys(), dict(zip(self._stems, self._weights, strict=True))
        if stems - weights.keys() or self._has_unknown_word:
            return 0
        return min(sum(weights[name] for name in stems) / TITLE_SHARE, 1)

    def _fits_of(self, rows: Ints) -> Floats:
        if self._words is None:
            return np.zeros(0)
        counts = np.zeros((len(rows), len(self._stems)))
        for column, (having, given) in zip(counts.T, self._postings, strict=True):
            found, at = positions(having, rows.astype(having.dtype))
            column[found] = given[at]
        units = self._vectors.units(rows) if self._vectors else None
        return self._measured(counts, self._words.lengths[rows], units)

    def _fit_of(self, title: str, summary: str) -> float:
        """Measure an article that need not be in the index."""
        stems = stems_of(title, self._reader.opening_of(title, summary))
        meaning = None if self._vector is None else self._reader.article_meaning(title, summary)
        counts = np.array([[stems[name] for name in self._stems]], float)
        units = None if meaning is None else _unit(meaning)[None]
        return float(self._measured(counts, np.array([stems.total()]), units)[0])

    def _measured(self, counts: Floats, lengths: Ints, units: np.ndarray | None) -> Floats:
        strength = self._saturated(counts, lengths[:, None]) @ self._weights
        words = strength, (counts > 0) @ self._weights, round(sum(self._stems.values()))
        if units is None or self._vector is None:
            return floor.fits(np.zeros(len(counts)), np.zeros(len(counts), bool), *words)
        has_vector = np.count_nonzero(units, axis=1) > 0
        return floor.fits(units @ self._vector, has_vector, *words) * np.where(
            has_vector, _READ_SHARE, _UNREAD_SHARE
        )

    def _saturated(self, counts: np.ndarray, lengths: np.ndarray) -> Floats:
        return floor.saturated(counts.astype(float), lengths.astype(float), usual_length=_USUAL_LENGTH)

    def _units(self, titles: Collection[str]) -> np.ndarray:
        numbers = (None if self._pack is None else self._pack.number(title) for title in titles)
        concepts = np.array([ABSENT if number is None else number for number in numbers], int)
        return self._units_of(concepts) * (concepts != ABSENT)[:, None]

    def _units_of(self, concepts: Ints) -> np.ndarray:
        """Give the vectors that compare articles with each other: the model's, or else the pack's."""
        if self._vectors and self._words:
            return self._vectors.units(self._words.rows[concepts])
        return np.zeros((len(concepts), 0)) if self._pack is None else self._pack.units(concepts)

    @cached_property
    def _main_words(self) -> tuple[str, ...]:
        return tuple(word for word in subject_words(self._name) if self._stems.get(stem(word)) == 1)

    def _words_in(self, title: str, summary: str) -> tuple[str, ...]:
        stems = stems_of(title, self._reader.opening_of(title, summary))
        return self._main_words if all(stem(word) in stems for word in self._main_words) else ()


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector.astype(np.float32) / (np.linalg.norm(vector.astype(np.float32)) or 1)
