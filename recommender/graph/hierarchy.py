"""A viewer's activities as matrices over the corpus's nodes, for the methods that are about them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path

from recommender.corpus import Kind
from recommender.query import Activities
from recommender.scoring import Evidence, Link, Scorer
from recommender.sparse import Floats, binary, summed
from recommender.view import View


class Hierarchy:
    """Activities are numbered from 0. Each kind of fact counts once for a pair."""

    def __init__(self, view: View, activities: Activities) -> None:
        self.activities, corpus = activities, view.corpus
        self._corpus = corpus
        ids = {filing.activity for filing in activities.filings} | {id for _user, id in activities.members}
        self.ids = sorted(ids.union(activities.parents, activities.parents.values()))
        self.numbers = numbers = {id: number for number, id in enumerate(self.ids)}
        shape = len(self.ids), view.size

        filed = [
            (numbers[activity], corpus.node(Kind.USER, user), corpus.node(Kind.RESOURCE, resource))
            for _post, user, resource, activity in activities.filings
        ]
        self.holds = _pairs([(activity, resource) for activity, _user, resource in filed], shape)
        self.filers = _pairs([(activity, user) for activity, user, _resource in filed], shape)
        self.filed_by = _pairs(
            [(user, resource) for _activity, user, resource in filed], (view.size, view.size)
        )
        members = [(numbers[id], corpus.node(Kind.USER, user)) for user, id in activities.members]
        # Somebody of whom no post is seen has a node only by chance.
        self.members = _pairs(
            [(id, user) for id, user in members if user is not None and view.ties.spread[user]], shape
        )
        below = [(numbers[child], numbers[parent]) for child, parent in activities.parents.items()]
        self.parents = _pairs(below, (len(self.ids), len(self.ids)))

    @cached_property
    def nearness(self) -> csr_array:
        """1 / (1 + hops) between two activities of one tree."""
        count, trees = connected_components(self.parents, directed=False)
        members = np.split(
            np.argsort(trees, kind="stable"), np.cumsum(np.bincount(trees, minlength=count))[:-1]
        )
        rows, columns, values = [np.zeros(0)], [np.zeros(0)], [np.zeros(0)]
        for tree in filter(len, members):
            hops = shortest_path(self.parents[tree][:, tree], directed=False, unweighted=True)
            rows.append(np.repeat(tree, len(tree)))
            columns.append(np.tile(tree, len(tree)))
            values.append(1 / (1 + hops.ravel()))
        return summed(
            np.concatenate(rows), np.concatenate(columns), np.concatenate(values), self.parents.shape
        )

    def evidence(self, passed: Floats, resource: int) -> Evidence | None:
        """Its filing in the activity that `passed` it most."""
        id = self._corpus.id_of(resource)
        filings = sorted(filing for filing in self.activities.filings if filing.resource == id)
        best = max(filings, key=lambda filing: round(passed[self.numbers[filing.activity]], 10), default=None)
        return best and Evidence(Link.FILED, (best.post,), user=best.user, activity=best.activity)


def _pairs(pairs: Sequence[tuple[int | None, int | None]], shape: tuple[int, int]) -> csr_array:
    known = np.array([pair for pair in pairs if None not in pair], dtype=np.int64).reshape(-1, 2)
    return binary(summed(known[:, 0], known[:, 1], 1, shape))


class ActivityScorer(Scorer):
    """Keeps the hierarchy of its last query, which the next is likely to share."""

    _last: Hierarchy | None = None

    def hierarchy(self, activities: Activities) -> Hierarchy:
        if (last := self._last) is None or last.activities != activities:
            last = self._last = Hierarchy(self.view, activities)
        return last
