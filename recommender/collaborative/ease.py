"""EASE (Steck 2019), with tags beside users, solved for each query instead of stored.

With X the resources' ties and P = (X·Xᵀ + λI)⁻¹, EASE gives a resource r outside the query q

    score(r) = −(P·q)(r) / P(r, r)

Storing P takes resources² of memory. We find x = P·q by a few steps of conjugate gradients, each two
sparse products, and use −x = X·Xᵀ·x / λ, which also says what each tie added. We depart from the paper in
three more ways, all chosen on validation data: 1 / P(r, r) is replaced by a power of the diagonal of
X·Xᵀ + λI; a tie counts less the more resources have it; and a popular resource counts less in q.
"""

import numpy as np

from recommender.explain import Tracer
from recommender.query import Interest
from recommender.scoring import Scorer, Scores
from recommender.sparse import Floats, positive, solve
from recommender.view import View

RIDGE = 100.0
TAG_WEIGHT = 1.1
BY_SPREAD, BY_POPULARITY, BY_DIAGONAL = -0.25, -0.3, 0.7
STEPS = 6


class Ease(Scorer):
    name = "ease"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        ties = view.ties
        spread = np.maximum(ties.damped.transposed @ np.ones(view.size), 1)
        self._squared_weights = (
            (view.is_user + TAG_WEIGHT * view.is_tag * view.telling) * spread**BY_SPREAD
        ) ** 2
        diagonal = ties.squared @ self._squared_weights + RIDGE
        self._per_diagonal, self._scale = 1 / diagonal, diagonal**BY_DIAGONAL
        self._telling = np.maximum(view.savers, 1) ** BY_POPULARITY

    def _flow(self, vector: Floats) -> Floats:
        return self._squared_weights * (self.view.ties.damped.transposed @ vector)

    def _system(self, vector: Floats) -> Floats:
        return self.view.ties.damped @ self._flow(vector) + RIDGE * vector

    def score(self, interest: Interest) -> Scores:
        flow = self._flow(solve(self._system, interest.resources * self._telling, self._per_diagonal, STEPS))
        values = positive(self._scale * (self.view.ties.damped @ flow))
        return Scores(values, Tracer(interest, flow), 1 - interest.topic_share)
