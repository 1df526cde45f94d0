"""What the learner's friends, or the people in their groups, have saved.

Each adds n^−0.4 to each of their n resources, so that one large library does not drown the others.
"""

from collections.abc import Collection
from functools import partial

import numpy as np

from recommender.corpus import Kind
from recommender.explain import Tracer
from recommender.query import Interest
from recommender.scoring import Evidence, Link, Scorer, Scores
from recommender.sparse import positive

BY_LIBRARY = -0.4


class Friends(Scorer):
    name = "friends"
    link = Link.FRIEND

    def people(self, interest: Interest) -> Collection[int]:
        return interest.query.friends

    def score(self, interest: Interest) -> Scores:
        nodes, flow = self.corpus.nodes_of(Kind.USER, self.people(interest)), np.zeros(self.view.size)
        flow[nodes] = np.maximum(self.view.ties.spread[nodes], 1) ** BY_LIBRARY
        values = positive(self.view.ties.damped @ flow if nodes else flow)
        return Scores(values, partial(self._explain, Tracer(interest, flow)))

    def _explain(self, tracer: Tracer, resource: int) -> Evidence:
        user = int(tracer.strongest(resource)[0])
        post = self.corpus.post_with(user=user, resource=resource)
        return Evidence(self.link, (post,), user=self.corpus.id_of(user))


class Teammates(Friends):
    name = "teammates"
    link = Link.TEAMMATE

    def people(self, interest: Interest) -> Collection[int]:
        return interest.query.teammates
