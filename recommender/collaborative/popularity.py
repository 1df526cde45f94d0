"""What many save, whatever the query."""

from functools import partial

import numpy as np

from recommender.corpus import Corpus
from recommender.query import Interest
from recommender.scoring import Evidence, Link, Scorer, Scores
from recommender.sparse import ABSENT, positive, with_values

TREND_DAYS = 45


class Popularity(Scorer):
    """A resource's distinct users and distinct tags, added up. Anjorin et al. do not define theirs."""

    name = "popularity"
    only_supports = True

    def score(self, interest: Interest) -> Scores:
        ties = self.view.ties.raw.whole()
        distinct = with_values(ties, np.ones(ties.nnz)) @ np.ones(self.view.size)
        return Scores(positive(distinct), partial(_saved, self.corpus))


class Trend(Scorer):
    """Saves around the day of the learner's latest, or anybody's. One n days off adds e^(−n/45)."""

    name = "trend"
    only_supports = True

    def score(self, interest: Interest) -> Scores:
        posts = self.corpus.posts
        saved = posts.users != ABSENT
        days = posts.days[saved]
        today = interest.posts.days.max() if len(interest.posts.days) else days.max(initial=0)
        values = np.bincount(
            posts.resources[saved], np.exp(np.abs(days - today) / -TREND_DAYS), self.view.size
        )
        return Scores(positive(values.astype(float)), partial(_saved, self.corpus))


def _saved(corpus: Corpus, resource: int) -> Evidence:
    return Evidence(Link.POPULAR, (corpus.post_with(resource=resource),))
