"""RP3β (Paudel, Christoffel, Newell and Bernstein 2016): a walk of three steps that discounts the popular.

From the query's resources it steps to their savers and on to what those saved. With n the number of a
resource's savers or of a user's saves,

    score(r) = n(r)^−β · Σ over savers u of r · n(u)^−α · Σ over u's resources s · q(s) · n(s)^−α

The paper stores each resource's nearest neighbours. We store none, and take two sparse products for each
query, so a new save counts at once. q falls with the age of a save.
"""

import numpy as np

from recommender.explain import Tracer
from recommender.query import Interest
from recommender.scoring import Scorer, Scores
from recommender.sparse import positive
from recommender.view import View

ALPHA, BETA = 0.35, 0.4


class RP3Beta(Scorer):
    name = "rp3beta"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        savers = np.maximum(view.savers, 1)
        self._leaving, self._arriving = savers**-ALPHA, savers**-BETA
        self._passing = view.is_user * np.maximum(view.ties.spread, 1) ** -ALPHA

    def score(self, interest: Interest) -> Scores:
        ties = self.view.ties.damped
        flow = self._passing * (ties.transposed @ (interest.resources * self._leaving))
        values = positive(self._arriving * (ties @ flow))
        return Scores(values, Tracer(interest, flow), 1 - interest.topic_share)
