"""The random walk with restart that FolkRank and its extensions share."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.sparse import ABSENT, Floats, Patched, reciprocal, solve, summed
from recommender.table import Table

DAMPING = 0.7
TOLERANCE = 3e-4
"""Of the residual, against the preference. A small graph costs nothing, and is solved exactly."""
_SMALL = 2000  # Its total weight.
_MAX_STEPS = 60


class Walk:
    """Over an undirected graph with adjacency matrix A and degrees D, w(p) is the fixed point of

        w = d·A·D⁻¹·w + (1 − d)·p

    Repeating that step gains a factor of d each time. Written as (D − d·A)·x = (1 − d)·p with w = D·x, the
    system is symmetric and positive definite, and conjugate gradients need a third as many steps.
    """

    def __init__(self, edges: Patched) -> None:
        self.edges = edges
        self.degrees = edges @ np.ones(edges.shape[0])
        self.per_edge = reciprocal(self.degrees)
        self.connected = self.per_edge > 0
        self._tolerance = 1e-12 if self.degrees.sum() < _SMALL else TOLERANCE

    def weights(self, preference: Floats) -> Floats:
        """w(p), for p in proportion to the preference of the nodes that have edges."""
        preference = preference * self.connected
        if not preference.any():
            return preference
        restart = (1 - DAMPING) / preference.sum() * preference
        solution = solve(self._system, restart, self.per_edge, _MAX_STEPS, self._tolerance)
        return self.degrees * solution

    def _system(self, vector: Floats) -> Floats:
        return self.degrees * vector - DAMPING * (self.edges @ vector)

    @cached_property
    def baseline(self) -> Floats:
        return self.weights(np.ones(len(self.degrees)))

    def gains(self, preference: Floats) -> Floats:
        """w(p) − w(uniform), and NaN where the walk does not come."""
        weights = self.weights(preference)
        return np.where(weights != 0, weights - self.baseline, np.nan)


def folksonomy(posts: Table, size: int) -> csr_array:
    """Each tag assignment adds 1 to the edges user–tag, tag–resource and user–resource.

    We depart from Hotho et al. twice. A post without tags adds 1 to user–resource, since learners often
    save without tagging. A catalogue entry has no user, so it adds only tag–resource.
    """
    tags_per_post = np.diff(posts.tags.indptr)
    tags = posts.tags.indices
    taggers, tagged = np.repeat(posts.users, tags_per_post), np.repeat(posts.resources, tags_per_post)
    sources = np.concatenate([taggers, tags, posts.users])
    targets = np.concatenate([tags, tagged, posts.resources])
    weights = np.concatenate([np.ones(2 * len(tags)), np.maximum(tags_per_post, 1)])
    known = sources != ABSENT
    one_way = summed(sources[known], targets[known], weights[known], (size, size))
    return (one_way + one_way.T).tocsr()
