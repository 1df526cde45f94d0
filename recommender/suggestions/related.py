"""Tags that share pages with a given one more often than chance would have it.

Two tags split the N pages into four cells: with both, with either alone, and with neither. The score is the
log-likelihood ratio (Dunning 1993) of the observed counts O against the counts E of independent tags:

    G² = 2 · Σ O · ln(O / E)

A tag that is on everything scores 0 and comes last. One that is rarer here than elsewhere is left out.
"""

import numpy as np
from scipy.special import rel_entr

from recommender.corpus import Kind
from recommender.sparse import Floats
from recommender.suggestions.ranking import best_nodes
from recommender.view import View

_AT_CHANCE = 1e-6


def related_tags(view: View, tag: int, limit: int) -> dict[int, int]:
    """By id, closest first, how many pages have both tags."""
    node = view.corpus.node(Kind.TAG, tag)
    if node is None:
        return {}
    pages = np.flatnonzero(view.ties.raw @ (np.arange(view.size) == node).astype(float))
    rows = view.ties.raw.rows(pages)
    together = np.bincount(rows.indices, rows.data > 0, view.size) * view.is_tag
    together[node] = 0
    others, scores = np.flatnonzero(together), np.zeros(view.size)
    scores[others] = _association(together[others], len(pages), view.ties.spread[others], view.ties.resources)
    return {view.corpus.id_of(at): int(together[at]) for at in best_nodes(view.corpus, scores, limit)}


def _association(both: Floats, first: int, second: Floats, total: int) -> Floats:
    observed = np.array([both, second - both, first - both, total - first - second + both])
    margins = [row * column for row in (second, total - second) for column in (first, total - first)]
    expected = np.array(margins) / max(1, total)
    ratio = 2 * rel_entr(observed, expected).sum(axis=0)
    return np.where(both * total >= first * second, ratio + _AT_CHANCE, 0)
