"""Wikifier (Brank et al. 2017) on a knowledge pack, with no outside service.

We depart from the paper in how much restart a mention gets, which there is its link probability alone, and in
also asking the vectors and the summaries whether a sense fits the text. docs/pack.md has the measurements.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy import sparse

from recommender.knowledge.annotation import Annotator, Ranks, pruned
from recommender.knowledge.columns import spans, starts_of
from recommender.knowledge.pack import Pack
from recommender.knowledge.phrases import FUNCTION_WORDS, Case, encode
from recommender.knowledge.titles import plain_name
from recommender.words import gist, stem

VERSION = 1
"""Raise it when a text would get other concepts. Sites then annotate their posts again."""
TOPIC_TOKENS = 10
"""A text this short is a typed topic or a title: its letter case says nothing, and each phrase is meant."""
FAINTEST_TOPIC = 0.02
"""Of the best concept's PageRank."""
LONGEST_HEADING = 200
MOST_MENTIONS = 60
RAREST_SUBJECT = 1 / 500
"""Mentions a token. If no phrase is as common, the pack knows only what the text says in passing."""
RAREST_SENSE = 0.02
LEAST_FIT = 0.02
CLEAR_FIT, OPENING = 0.4, 3000
SHARED_STEMS, KEY_STEMS, LEAST_CONTEXT = 2, 50, 3
"""A sense is borne out by so many stems of its summary among the commonest of the text's opening. With no
other mention, and fewer other stems than the last, a text bears nothing out and rules nothing out."""


@dataclass(frozen=True)
class Settings:
    restart: float = 0.7
    kept_squares: float = 0.99
    repetition: float = 0.8
    """The exponent of a phrase's count in the text."""
    heading: float = 5.0
    """What the count gains by a mention in the first line."""
    linkedness: float = 0.3
    """The exponent of a phrase's link probability."""
    unlinked: float = 0.3
    """The link probability where a phrase's concept has no article, so that the dump could not link it."""
    rarity: float = 2.0
    """The exponent of a phrase's inverse document frequency."""
    full_fit: float = 0.15
    """A mention whose cosine with the others is below this loses weight in proportion."""


@dataclass(frozen=True)
class Edges:
    """From mentions to the concepts that they can mean, in the order of the mentions."""

    mentions: np.ndarray
    concepts: np.ndarray
    shares: np.ndarray

    @property
    def firsts(self) -> np.ndarray:
        """Each mention's first edge."""
        return np.flatnonzero(np.diff(self.mentions, prepend=-1))


class LocalWikifier(Annotator):
    """It keeps no state, so threads may share it."""

    chunk_length = 25_000

    def __init__(self, pack: Pack, settings: Settings | None = None) -> None:
        self.pack = pack
        self.settings = settings or Settings()
        self._stop_words = encode(" ".join(FUNCTION_WORDS if pack.edition.language == "en" else ()))[0]

    def annotate_chunk(self, text: str) -> Ranks:
        """Each mention keeps its best concept, by PageRank on the graph of mentions and concepts."""
        words, cases = encode(text)
        is_topic = len(words) <= TOPIC_TOKENS
        if is_topic or not cases.any():
            cases = np.where(np.isin(words, self._stop_words), cases, Case.UPPER)
        rows, cases, weights = self._mentions(text, words, cases)
        if not len(rows):
            return {}
        edges = self._edges(rows, cases)
        edges, weights = _without(edges, weights, self._out_of_place(text, edges, weights))
        if not len(weights):
            return {}
        concepts, nodes = np.unique(edges.concepts, return_inverse=True)
        flows = self._flows(edges, weights, is_topic=is_topic)
        ranks = pagerank(np.bincount(nodes, flows), relatedness(self.pack, concepts), self.settings.restart)
        chosen = np.unique(nodes[np.lexsort((-ranks[nodes], edges.mentions))[edges.firsts]])
        found = {self.pack.titles[concepts[node]]: float(ranks[node]) for node in chosen}
        if is_topic:
            return {title: rank for title, rank in found.items() if rank >= FAINTEST_TOPIC * ranks.max()}
        return pruned(found, self.settings.kept_squares)

    def _mentions(
        self, text: str, words: np.ndarray, cases: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The weightiest phrases' rows, the case that each is usually written in, and their weights."""
        spotted, cases = self.pack.phrases.spot(words, cases)
        rows, which, counts = np.unique(spotted, return_inverse=True, return_counts=True)
        usual_cases = np.rint(np.bincount(which, cases, len(rows)) / counts)
        if 0 < (line_end := text.find("\n")) <= LONGEST_HEADING:
            heading, _ = self.pack.phrases.spot(*encode(text[:line_end]))
            counts = counts + self.settings.heading * (rows[:, None] == heading).any(axis=1)
        weights = counts**self.settings.repetition * self._keyness(rows)
        best = np.argsort(-weights, kind="stable")[:MOST_MENTIONS]
        if counts.max(initial=0) < RAREST_SUBJECT * len(words):
            best = best[:0]
        return rows[best], usual_cases[best], weights[best]

    def _keyness(self, rows: np.ndarray) -> np.ndarray:
        """High for a phrase that few articles use, and that those link."""
        pack, settings = self.pack, self.settings
        linking, using = pack.phrases.linking[rows], pack.phrases.using[rows]
        commonest = pack.phrase_senses.concepts[pack.phrase_senses.starts[rows]]
        linked = np.minimum((linking + 1) / (using + 3), 1)
        linked[~pack.concepts.is_article[commonest]] = settings.unlinked
        rare = np.log((pack.articles + 2) / (using + 1)) / np.log(pack.articles + 2)
        return linked**settings.linkedness * rare**settings.rarity

    def _edges(self, rows: np.ndarray, cases: np.ndarray) -> Edges:
        """An edge's share is that concept's share of the phrase's links."""
        senses = self.pack.phrase_senses
        at, mentions = spans(senses.starts, rows)
        counts = senses.counts[at] * (senses.cases[at] <= cases[mentions])
        shares = counts / np.bincount(mentions, counts)[mentions]
        kept = shares >= RAREST_SENSE
        return Edges(mentions[kept], senses.concepts[at[kept]], shares[kept])

    def _out_of_place(self, text: str, edges: Edges, weights: np.ndarray) -> np.ndarray:
        """Mark the senses that have namesakes and that nothing else in the text bears out.

        A title such as "Python (genus)" shows that there are namesakes, also where the pack lacks them. A
        sense's vector is somewhat near all that uses its name, so a fair cosine also takes a tie by links.
        """
        pack, contexts = self.pack, _contexts(self.pack, edges, weights)
        fits, is_out = _fits(pack, edges, contexts), np.zeros(len(edges.concepts), bool)
        concepts, nodes = np.unique(edges.concepts, return_inverse=True)
        related = relatedness(pack, concepts)[np.ix_(nodes, nodes)]
        is_tied = (related * (edges.mentions[:, None] != edges.mentions)).any(axis=1)
        wording, senses = _Wording(pack, text), np.bincount(edges.mentions)
        for at, (mention, concept) in enumerate(zip(edges.mentions, edges.concepts, strict=True)):
            title = pack.titles[concept]
            if plain_name(title) == title or (len(weights) == 1 and not wording.has_context(title)):
                continue
            is_out[at] = not (
                fits[at] >= (pack.near_cosine(contexts[mention]) if is_tied[at] else CLEAR_FIT)
                or wording.bears_out(title)
                or wording.favours(title, senses[mention])
            )
        return is_out

    def _flows(self, edges: Edges, weights: np.ndarray, *, is_topic: bool) -> np.ndarray:
        """How the walk's restarts reach the concepts, summing to 1. Senses that fit the text get more."""
        fits = LEAST_FIT + np.maximum(_fits(self.pack, edges, _contexts(self.pack, edges, weights)), 0)
        shares = edges.shares * fits
        if not is_topic:
            weights = weights * np.minimum(
                np.maximum.reduceat(fits, edges.firsts) / self.settings.full_fit, 1
            )
        return shares * (weights / weights.sum() / np.bincount(edges.mentions, shares))[edges.mentions]


@dataclass
class _Wording:
    """What a text's own words say about the sense of a name in it."""

    pack: Pack
    text: str

    @cached_property
    def _key_stems(self) -> set[str]:
        return set(map(stem, islice(gist(self.text[:OPENING]), KEY_STEMS)))

    def _beside(self, title: str) -> set[str]:
        return self._key_stems - _stems(plain_name(title))

    def has_context(self, title: str) -> bool:
        return len(self._beside(title)) >= LEAST_CONTEXT

    def bears_out(self, title: str) -> bool:
        """Tell whether it has a word from the title's brackets, or several from the summary."""
        others = self._beside(title)
        return bool(others & _stems(title)) or len(others & _stems(self.pack.summary(title))) >= SHARED_STEMS

    def favours(self, title: str, senses_left: int) -> bool:
        """Tell whether lower case has ruled other senses out, and no word speaks for any other.

        A line without capitals, such as a tag, says nothing by its case.
        """
        name = plain_name(title).lower()
        rivals = set(self.pack.senses(name)) - {title}
        is_in_prose = any(name in line and not line.islower() for line in self.text.splitlines())
        return is_in_prose and senses_left <= len(rivals) and not any(map(self.bears_out, rivals))


def _stems(text: str) -> set[str]:
    return set(map(stem, gist(text)))


def _without(edges: Edges, weights: np.ndarray, is_dropped: np.ndarray) -> tuple[Edges, np.ndarray]:
    """Drop these edges, and the mentions that are left with none."""
    left, mentions = np.unique(edges.mentions[~is_dropped], return_inverse=True)
    return Edges(mentions, edges.concepts[~is_dropped], edges.shares[~is_dropped]), weights[left]


def _contexts(pack: Pack, edges: Edges, weights: np.ndarray) -> np.ndarray:
    """Give for each mention the direction of the weighted mean of what the others can mean."""
    flows = edges.shares * weights[edges.mentions] / weights.sum()
    by_others = (np.arange(len(weights))[:, None] != edges.mentions) * flows.astype(np.float32)
    contexts = by_others @ pack.units(edges.concepts)
    return contexts / np.maximum(np.linalg.norm(contexts, axis=1, keepdims=True), 1e-9)


def _fits(pack: Pack, edges: Edges, contexts: np.ndarray) -> np.ndarray:
    """Give the cosine of each edge's concept with its mention's context."""
    return np.einsum("ij,ij->i", pack.units(edges.concepts), contexts[edges.mentions])


def relatedness(pack: Pack, concepts: np.ndarray) -> np.ndarray:
    """1 − (log max(|L|,|L'|) − log |L∩L'|) / (log N − log min(|L|,|L'|)), or 0 where that is negative.

    L are the pages that link to a concept. We add its categories, so that a concept without an article has
    relatives too, and estimate the overlap of much-linked concepts from a sample.
    """
    referrers = pack.referrers
    at, owners = spans(referrers.starts, concepts)
    pages, which = np.unique(referrers.pages[at], return_inverse=True)
    starts = starts_of(np.bincount(owners, minlength=len(concepts)))
    links = sparse.csr_array((np.ones(len(at), np.float32), which, starts), (len(concepts), len(pages)))
    coverage = referrers.coverage[concepts]
    shared = (links @ links.T).toarray() / np.minimum.outer(coverage, coverage)
    sizes = np.log(np.maximum(referrers.counts[concepts], 1), dtype=np.float32)
    smaller, larger = np.minimum.outer(sizes, sizes), np.maximum.outer(sizes, sizes)
    with np.errstate(divide="ignore"):
        distance = (larger - np.log(shared)) / np.maximum(np.log(len(pack)) - smaller, 0.1)
    related = np.clip(1 - distance, 0, 1)
    np.fill_diagonal(related, 0)
    return related


def pagerank(inflow: np.ndarray, related: np.ndarray, restart: float) -> np.ndarray:
    """The concepts' PageRanks, solved exactly: p = (1 − r)·(r·inflow + Pᵀp), with P normalised by source.

    A concept without relatives passes nothing on. Restarting from there instead would only rescale p.
    """
    steps = related / np.maximum(related.sum(axis=1, keepdims=True), 1e-9)
    system = np.eye(len(inflow)) - (1 - restart) * steps.T
    return np.linalg.solve(system, restart * (1 - restart) * inflow)
