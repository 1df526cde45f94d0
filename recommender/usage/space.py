"""The site's own relations: the tuned embedding blended with conjoint usage, and topic groups from that.

    sim(r, s) = (1 − b)·cos(r, s) + b·w(r, s),    b = 4 / dimensions

So conjoint usage gives half of the score in a course, whose embedding is coarse, and little on a large
site. Each part of the log that no session links to the rest is embedded by itself: in a joint SVD a small
course would get no dimension at all.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, vstack
from scipy.sparse.csgraph import connected_components

from recommender.sparse import ABSENT, Ints, summed
from recommender.usage import conductance, conjoint, embedding
from recommender.usage.nearest import LEAST, mutual, nearest, strongest
from recommender.usage.sessions import Sessions

NEIGHBOURS = 30
CONJOINT_DIMENSIONS = 4
FEWEST_EDGES, MOST_EDGES = 3, 10
"""In the graph that is cut into groups, a resource has a quarter as many edges as dimensions."""
SAME_GROUP = 0.04
"""The share of a neighbour's score that comes from being in the same topic group."""
INDEXED_FROM = 60_000
"""With fewer resources, comparing all pairs is quicker than the index."""
_PAIRS_AT_ONCE, _ROWS_AT_ONCE = 20_000, 1000


class Space:
    def __init__(self, sessions: Sessions) -> None:
        self._size, self._close = sessions.size, embedding.closeness(sessions)
        self.parts: Ints = connected_components(self._close, directed=False)[1]
        self.vectors, self._dimensions = _embedded(self._close, self.parts)
        self._visits = conjoint.vectors(sessions).astype(np.float32)
        self._by_session = csr_array(self._visits.T)

    def similarity(self, rows: slice) -> np.ndarray:
        shares = (CONJOINT_DIMENSIONS / self._dimensions[rows]).astype(np.float32)
        block = (self.vectors[rows] * (1 - shares[:, None])) @ self.vectors.T
        block *= self.parts[rows, None] == self.parts
        weights = (self._visits[rows] @ self._by_session).tocoo()
        block[weights.row, weights.col] += shares[weights.row] * weights.data
        return block

    def exact(self) -> csr_array:
        return nearest(self.similarity, self._size, NEIGHBOURS)

    def indexed(self) -> csr_array:
        """The same scores, of those pairs only that the index finds or that share a session."""
        from recommender.usage.index import approximate  # It loads scikit-learn.

        near, found = approximate(self.vectors, self.parts, NEIGHBOURS), []
        for start in range(0, self._size, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            weights = self._visits[rows] @ self._by_session
            pairs = (near[rows] + weights).tocoo()
            shares = CONJOINT_DIMENSIONS / self._dimensions[rows]
            cosines = self._cosines(pairs.row + start, pairs.col) * (1 - shares[pairs.row])
            scores = summed(pairs.row, pairs.col, cosines, pairs.shape) + diags_array(shares) @ weights
            cells = scores.tocoo()
            kept = (cells.data > LEAST) & (cells.row + start != cells.col)
            found.append(
                strongest(summed(cells.row[kept], cells.col[kept], cells.data[kept], cells.shape), NEIGHBOURS)
            )
        return csr_array(vstack(found))

    def _cosines(self, firsts: Ints, seconds: Ints) -> np.ndarray:
        cosines = np.zeros(len(firsts), np.float32)
        for start in range(0, len(firsts), _PAIRS_AT_ONCE):
            batch = slice(start, start + _PAIRS_AT_ONCE)
            cosines[batch] = np.einsum("ij,ij->i", self.vectors[firsts[batch]], self.vectors[seconds[batch]])
        return cosines * (self.parts[firsts] == self.parts[seconds])

    def neighbours_and_groups(self) -> tuple[csr_array, Ints]:
        """Each resource's best others, and its group of three or more or ABSENT."""
        neighbours = self._borne_out(self.exact() if self._size < INDEXED_FROM else self.indexed())
        graph = mutual(strongest(neighbours, np.clip(self._dimensions // 4, FEWEST_EDGES, MOST_EDGES)))
        labels = np.full(self._size, ABSENT)
        for label, group in enumerate(group for group in conductance.cut_up(graph) if len(group) >= 3):
            labels[group] = label
        pairs = neighbours.tocoo()
        is_together = (labels[pairs.row] == labels[pairs.col]) & (labels[pairs.row] != ABSENT)
        scores = (1 - SAME_GROUP) * pairs.data + SAME_GROUP * is_together
        return summed(pairs.row, pairs.col, scores, pairs.shape).astype(np.float32), labels

    def _borne_out(self, neighbours: csr_array) -> csr_array:
        """Only pairs that were opened within three steps of each other, or of the same third resource."""
        near = (self._close + eye_array(self._size)).astype(bool)
        pairs, kept = neighbours.tocoo(), np.zeros(neighbours.nnz, bool)
        for start in range(0, pairs.nnz, _PAIRS_AT_ONCE):
            batch = slice(start, start + _PAIRS_AT_ONCE)
            kept[batch] = np.diff(near[pairs.row[batch]].multiply(near[pairs.col[batch]]).indptr) > 0
        return summed(pairs.row[kept], pairs.col[kept], pairs.data[kept], pairs.shape)


def _embedded(close: csr_array, parts: Ints) -> tuple[np.ndarray, Ints]:
    """Each resource's vector, padded with zeros, and the dimensions of its part."""
    vectors = np.zeros((len(parts), embedding.MOST_DIMENSIONS), np.float32)
    dimensions = np.full(len(parts), embedding.FEWEST_DIMENSIONS)
    for part in conductance.members(parts):
        if len(part) > 1:
            matrix = embedding.ppmi(close[part][:, part], embedding.TUNED)
            found = embedding.embed(matrix, embedding.TUNED)
            vectors[part, : found.shape[1]], dimensions[part] = found, embedding.dimensions(matrix)
    return vectors[:, : dimensions.max(initial=0)].copy(), dimensions
