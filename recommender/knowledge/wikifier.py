"""Wikifier (Brank et al. 2017) on a knowledge pack, with no outside service."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recommender.knowledge.annotation import Annotator, Ranks, pruned
from recommender.knowledge.columns import spans, starts_of
from recommender.knowledge.pack import Pack
from recommender.knowledge.phrases import Case, encode

TOPIC_TOKENS = 8
"""A text this short is a typed topic or a title: its letter case says nothing, and every phrase counts."""
MOST_MENTIONS = 60
RAREST_SENSE = 0.02


@dataclass(frozen=True)
class Settings:
    restart: float = 0.6
    kept_squares: float = 0.95
    repetition: float = 0.8
    """The exponent of a phrase's count in the text."""
    linkedness: float = 0.5
    """The exponent of its link probability."""
    rarity: float = 2.0
    """The exponent of its inverse document frequency."""
    least_weight: float = 0.0


@dataclass(frozen=True)
class Candidates:
    """The edges from mentions to concepts, grouped by mention."""

    mentions: np.ndarray
    concepts: np.ndarray
    shares: np.ndarray


class LocalWikifier(Annotator):
    chunk_length = 25_000

    def __init__(self, pack: Pack, settings: Settings = Settings()) -> None:
        self.pack = pack
        self.settings = settings

    def annotate_chunk(self, text: str) -> Ranks:
        """Each mention keeps its best concept, by PageRank on the graph of mentions and concepts."""
        rows, cases, weights = self._mentions(text)
        if not len(rows):
            return {}
        edges = self._candidates(rows, cases)
        concepts, nodes = np.unique(edges.concepts, return_inverse=True)
        flows = weights[edges.mentions] * edges.shares
        related = relatedness(self.pack, concepts)
        ranks = pagerank(np.bincount(nodes, flows), related, self.settings.restart)
        chosen = np.unique(nodes[_best_edges(edges.mentions, ranks[nodes])])
        found = {self.pack.titles[concepts[node]]: float(ranks[node]) for node in chosen}
        return pruned(found, self.settings.kept_squares)

    def _mentions(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words, cases = encode(text)
        is_topic = len(words) <= TOPIC_TOKENS
        if is_topic:
            cases = np.full_like(cases, Case.UPPER)
        spotted, cases = self.pack.phrases.spot(words, cases)
        rows, which, counts = np.unique(spotted, return_inverse=True, return_counts=True)
        usual_cases = np.rint(np.bincount(which, cases, len(rows)) / counts)
        weights = counts**self.settings.repetition * self._keyness(rows)
        best = np.argsort(-weights, kind="stable")[:MOST_MENTIONS]
        if not is_topic:
            best = best[weights[best] >= self.settings.least_weight]
        return rows[best], usual_cases[best], weights[best] / weights[best].sum()

    def _keyness(self, rows: np.ndarray) -> np.ndarray:
        phrases, articles = self.pack.phrases, self.pack.articles
        linking, using = phrases.linking[rows], phrases.using[rows]
        linked = np.minimum((linking + 1) / (using + 3), 1)
        rare = np.log((articles + 2) / (using + 1)) / np.log(articles + 2)
        return linked**self.settings.linkedness * rare**self.settings.rarity

    def _candidates(self, rows: np.ndarray, cases: np.ndarray) -> Candidates:
        senses = self.pack.phrase_senses
        at, mentions = spans(senses.starts, rows)
        counts = senses.counts[at] * (senses.cases[at] <= cases[mentions])
        shares = counts / np.bincount(mentions, counts)[mentions]
        kept = shares >= RAREST_SENSE
        return Candidates(mentions[kept], senses.concepts[at[kept]], shares[kept])


def relatedness(pack: Pack, concepts: np.ndarray) -> np.ndarray:
    """1 − (log max(|L|,|L'|) − log |L∩L'|) / (log N − log min(|L|,|L'|)), or 0 (Milne and Witten 2008).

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
    """The concepts' part of the fixed point: p = (1 − r)·(r·inflow + Pᵀp)."""
    steps = related / np.maximum(related.sum(axis=1, keepdims=True), 1e-9)
    system = np.eye(len(inflow)) - (1 - restart) * steps.T
    return np.linalg.solve(system, restart * (1 - restart) * inflow)


def _best_edges(mentions: np.ndarray, scores: np.ndarray) -> np.ndarray:
    order = np.lexsort((-scores, mentions))
    return order[np.diff(mentions[order], prepend=-1) > 0]
