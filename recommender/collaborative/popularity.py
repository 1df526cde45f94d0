"""What many save, whatever the query."""

from functools import partial

import numpy as np

from recommender.corpus import Corpus
from recommender.query import Interest
from recommender.scoring import Evidence, Link, Scorer, Scores
from recommender.sparse import ABSENT, binary, positive
from recommender.view import View

TREND_DAYS = 45


class Popularity(Scorer):
    """A resource's distinct users and distinct tags, added up. Anjorin et al. do not define theirs."""

    name = "popularity"
    only_supports = True

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._distinct = positive(binary(view.ties.raw.whole()) @ np.ones(view.size))

    def score(self, interest: Interest) -> Scores:
        return Scores(self._distinct, partial(_saved, self.corpus))


class Trend(Scorer):
    """Saves around the day of the learner's latest, or anybody's. One n days off adds e^(−n/45)."""

    name = "trend"
    only_supports = True

    def __init__(self, view: View) -> None:
        super().__init__(view)
        posts = self.corpus.posts
        self._resources, self._days = (
            posts.resources[posts.users != ABSENT],
            posts.days[posts.users != ABSENT],
        )

    def score(self, interest: Interest) -> Scores:
        today = interest.posts.days.max() if len(interest.posts.days) else self._days.max(initial=0)
        values = np.bincount(
            self._resources, np.exp(np.abs(self._days - today) / -TREND_DAYS), self.view.size
        )
        return Scores(positive(values.astype(float)), partial(_saved, self.corpus))


def _saved(corpus: Corpus, resource: int) -> Evidence:
    return Evidence(Link.POPULAR, (corpus.post_with(resource=resource),))
