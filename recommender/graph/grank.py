"""GRank (Abel, Henze and Krause) and AInheritScore (Anjorin et al. 2012), as we read them.

With q(t) the query's share of tag t, and n(t, r) the users who gave t to r:

    GRank(r)         = Σₜ q(t) · [10·n(t, r) + Σₐ 2·res(t, a)]
    AInheritScore(r) = Σₜ q(t) · [10·n(t, r) + Σₐ Σ_b (2·res(t, b) + 2·mem(t, b)) / (1 + hops(a, b))]

a ranges over the activities that hold r, and b over a's whole tree. res(t, b) sums n(t, ·) over b's
resources other than r, and mem(t, b) counts the assignments of t by b's members. GRank's terms for tags on
a collection, and for a collection as a result, fall away, since activities are neither tagged nor
recommended. The slides give AInheritScore no formula; ours is shaped after GRank.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, identity

from recommender.explain import through_tags
from recommender.graph.hierarchy import ActivityScorer, Hierarchy
from recommender.query import Interest
from recommender.scoring import Evidence, Scores
from recommender.sparse import ABSENT, Floats, positive

DIRECT, INDIRECT = 10, 2


class GRank(ActivityScorer):
    name = "grank"

    def nearness(self, hierarchy: Hierarchy) -> csr_array:
        return csr_array(identity(len(hierarchy.ids)))

    def from_members(self, hierarchy: Hierarchy, shares: Floats) -> Floats:
        return np.zeros(len(hierarchy.ids))

    def score(self, interest: Interest) -> Scores:
        hierarchy, shares = self.hierarchy(interest.query.activities), interest.tag_shares
        holds, nearness = hierarchy.holds, self.nearness(hierarchy)
        direct = self.view.ties.raw @ shares
        passed = nearness @ (holds @ direct + self.from_members(hierarchy, shares))
        # What a resource gave to the activities that hold it does not come back to it.
        inherited = holds.T @ passed - direct * _returns(holds, nearness)
        values = positive(DIRECT * direct + INDIRECT * inherited)
        is_inherited = INDIRECT * inherited > DIRECT * direct + 1e-9
        return Scores(values, partial(_explain, interest, hierarchy, passed, is_inherited))


def _returns(holds: csr_array, nearness: csr_array) -> Floats:
    """By resource, the nearness summed over all pairs of activities that hold it."""
    by_resource = holds.T.tocsr()
    returns = np.diff(by_resource.indptr).astype(float)
    several = np.flatnonzero(returns > 1)
    returns[several] = by_resource[several].multiply(by_resource[several] @ nearness).sum(axis=1)
    return returns


def _explain(
    interest: Interest, hierarchy: Hierarchy, passed: Floats, is_inherited: np.ndarray, resource: int
) -> Evidence | None:
    if is_inherited[resource]:
        return hierarchy.evidence(passed, resource)
    return through_tags(interest, interest.tag_shares, resource)


class AInheritScore(GRank):
    name = "ainheritscore"

    def nearness(self, hierarchy: Hierarchy) -> csr_array:
        return hierarchy.nearness

    def from_members(self, hierarchy: Hierarchy, shares: Floats) -> Floats:
        users, _resources, tags = self.corpus.assignments
        by_user = np.bincount(users[users != ABSENT], shares[tags[users != ABSENT]], self.view.size)
        from_members: Floats = hierarchy.members @ by_user
        return from_members
