"""Resources to which people gave the tags that the learner uses, or that the topic names.

    score(r) = |r|^−0.3 · Σ over tags t · √q(t) · idf(t)² · (1 + ln n(t, r))

n(t, r) people gave t to r, and |r| is the length of r's vector of such tags. q(t) sums the learner's uses
of t, each weighted by its recency and by the tag's type: a person or a place says more than a genre.
"""

from functools import partial

import numpy as np

from recommender.explain import through_tags
from recommender.query import Interest
from recommender.scoring import Scorer, Scores
from recommender.sparse import positive, reciprocal
from recommender.view import View

BY_LENGTH = 0.3


class OwnTags(Scorer):
    name = "tags"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._squared_idf = view.is_tag * view.ties.idf**2
        self._per_length = reciprocal(view.ties.squared @ self._squared_idf) ** (BY_LENGTH / 2)

    def score(self, interest: Interest) -> Scores:
        tags = interest.posts.tags
        uses = tags.data * np.repeat(interest.recency, np.diff(tags.indptr))
        wanted = interest.learner_share * np.bincount(tags.indices, uses, self.view.size).astype(float)
        wanted[interest.topic_tags] += interest.topic_share
        flow = np.sqrt(wanted) * self._squared_idf
        values = positive(self._per_length * (self.view.ties.damped @ flow))
        return Scores(values, partial(through_tags, interest, flow), 1 - interest.seed_share)
