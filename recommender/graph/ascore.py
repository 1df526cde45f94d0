"""AScore (Anjorin, Rodenhausen, Domínguez García and Rensing 2012) and GFolkRank (Abel, Henze and Krause).

Both run FolkRank on a graph that has activities too. Let α be the most users who gave one tag to one
resource, and β the most resources to which one user gave one tag. The added edges weigh:

    a filing (u, a, r)   u–a, a–r and u–r   α            both methods
    a membership         u–a                β            AScore
    a part               child–parent       max(α, β)    AScore

One bulk import inflates β, so we cap both at 10. Asked about an activity, the walk restarts there.
"""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import block_array

from recommender.graph.folkrank import preference_of, trace_back
from recommender.graph.hierarchy import ActivityScorer, Hierarchy
from recommender.graph.walk import Walk
from recommender.query import Interest
from recommender.scoring import Evidence, Scores
from recommender.sparse import ABSENT, Floats, summed
from recommender.view import View

CAP = 10


class AScore(ActivityScorer):
    name = "ascore"
    only_filings = False

    def __init__(self, view: View) -> None:
        super().__init__(view)
        users, resources, tags = (
            nodes[self.corpus.assignments[0] != ABSENT] for nodes in self.corpus.assignments
        )
        most = (
            summed(tags, nodes, 1, (view.size, view.size)).data.max(initial=1) for nodes in (resources, users)
        )
        self.alpha, self.beta = (min(count, CAP) for count in most)
        self._walks: WeakKeyDictionary[Hierarchy, Walk] = WeakKeyDictionary()

    def walk(self, hierarchy: Hierarchy) -> Walk:
        """Its nodes are the corpus's, and then the activities."""
        if hierarchy not in self._walks:
            ties = self.alpha * (hierarchy.holds + hierarchy.filers)
            parts = 0 * hierarchy.parents
            if not self.only_filings:
                ties += self.beta * hierarchy.members
                parts = max(self.alpha, self.beta) * hierarchy.parents
            added = block_array([[self.alpha * hierarchy.filed_by, None], [ties, parts]], format="csr")
            self._walks[hierarchy] = Walk(self.view.walk.edges.plus((added + added.T).tocsr()))
        return self._walks[hierarchy]

    def score(self, interest: Interest) -> Scores:
        hierarchy, size = self.hierarchy(interest.query.activities), self.view.size
        preference = np.append(preference_of(interest), np.zeros(len(hierarchy.ids)))
        walk, number = self.walk(hierarchy), hierarchy.numbers.get(interest.query.activity or 0)
        if number is not None and walk.connected[size + number]:  # It stands for its resources.
            preference[:size] *= ~self.view.is_resource
            preference[size + number] = max(interest.seeds.sum(), interest.query.topic_weight)
        gains = walk.gains(preference)
        return Scores(gains[:size], partial(self._explain, interest, hierarchy, gains))

    def _explain(
        self, interest: Interest, hierarchy: Hierarchy, gains: Floats, resource: int
    ) -> Evidence | None:
        size = self.view.size
        passed = np.nan_to_num(gains * self.walk(hierarchy).per_edge)[size:]
        return hierarchy.evidence(passed, resource) or trace_back(interest, gains[:size], resource)


class GFolkRank(AScore):
    name = "gfolkrank"
    only_filings = True
