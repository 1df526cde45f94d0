"""An order that is the same however the nodes were numbered."""

import numpy as np

from recommender.corpus import Corpus
from recommender.sparse import Floats, Ints


def best_nodes(corpus: Corpus, scores: Floats, limit: int) -> Ints:
    """The nodes with a score above zero, highest first. Ties go by id."""
    scores = np.round(scores, 8)
    nodes = np.flatnonzero(scores > 0)
    if len(nodes) > limit > 0:
        nodes = nodes[scores[nodes] >= np.partition(scores[nodes], -limit)[-limit]]
    return nodes[np.lexsort((corpus.node_keys[nodes], -scores[nodes]))][:limit]
