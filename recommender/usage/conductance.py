"""Iterative Conductance Cutting (Kannan, Vempala and Vetta 2004): split a graph while a cheap cut exists.

Nodes are sorted by v / √d, where d are their degrees and v is the second eigenvector of D^−½ W D^−½.
Of the prefixes S in that order, the cut is the one with the least conductance

    φ(S) = cut(S) / min(vol(S), vol(rest))

and it is made if φ < α.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import ArpackNoConvergence, eigsh

from recommender.sparse import Floats, Ints, with_values

ALPHA = 0.2
_DENSE_BELOW = 200
_TOLERANCE = 1e-3  # The order of the nodes settles long before the vector does.


def members(labels: Ints) -> list[Ints]:
    """For each label that occurs, its places."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def components(graph: csr_array) -> list[Ints]:
    """The graph must be symmetric. Its strong components are then the same, and need no transposing."""
    return members(connected_components(graph, connection="strong")[1])


def cut_up(graph: csr_array, alpha: float = ALPHA) -> list[Ints]:
    """Every node of a symmetric graph is in exactly one group, perhaps alone."""
    groups, pending = [], [(np.arange(graph.shape[0]), graph.astype(float))] if graph.shape[0] else []
    while pending:
        nodes, edges = pending.pop()
        if len(parts := components(edges)) == 1:
            conductance, parts = best_cut(edges) if len(nodes) >= 3 else (np.inf, parts)
            if conductance >= alpha:
                groups.append(nodes)
                continue
        groups += [nodes[part] for part in parts if len(part) < 3]
        pending += [(nodes[part], edges[part][:, part]) for part in parts if len(part) >= 3]
    return sorted(groups, key=lambda group: group[0])


def best_cut(graph: csr_array) -> tuple[float, list[Ints]]:
    """φ and the two sides, for a connected graph."""
    size = graph.shape[0]
    rows, columns = np.repeat(np.arange(size), np.diff(graph.indptr)), graph.indices
    degrees = np.bincount(rows, graph.data, size)
    roots = np.sqrt(degrees)
    vector = _second_vector(with_values(graph, graph.data / (roots[rows] * roots[columns])))
    order = np.argsort(vector / roots, kind="stable")
    ranks = np.argsort(order)
    # An edge is inside every prefix that reaches its later end. Each is stored twice, as volumes count it.
    inside = np.cumsum(np.bincount(np.maximum(ranks[rows], ranks[columns]), graph.data, size))[:-1]
    volumes = np.cumsum(degrees[order])[:-1]
    conductances = (volumes - inside) / np.minimum(volumes, degrees.sum() - volumes)
    end = int(conductances.argmin()) + 1
    return float(conductances[end - 1]), [np.sort(order[:end]), np.sort(order[end:])]


def _second_vector(matrix: csr_array) -> Floats:
    size = matrix.shape[0]
    if size < _DENSE_BELOW:
        return np.linalg.eigh(matrix.toarray())[1][:, -2]
    try:
        return eigsh(matrix, k=2, which="LA", tol=_TOLERANCE, rng=0)[1][:, 0]
    except ArpackNoConvergence:
        return eigh(matrix.toarray(), subset_by_index=[size - 2, size - 2])[1][:, 0]
