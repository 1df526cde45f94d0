"""Finding the blend's weights, and deciding whether they are better than the shipped ones.

The weights maximise the likelihood of the hidden resources under a softmax over each query's candidates
(ListNet; Cao et al. 2007). They stay at or above zero, so that each method has a share in a score.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from recommender.blend import Recommender
from recommender.evaluation import splits
from recommender.evaluation.folksonomy import Folksonomy
from recommender.methods import BLENDED, CROWD, IN_A_CROWD, Weights
from recommender.model import Model
from recommender.query import Query
from recommender.sparse import Floats

CANDIDATES = 250
MOST_USERS, LEAST_USERS = 600, 200
STANDARD_ERRORS = 2
"""By how many the learned weights must win."""
_PULL = 1e-3  # Towards the starting weights, which a method without evidence thereby keeps.
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


class Example(NamedTuple):
    """One query's candidates, padded with zeros."""

    strengths: Floats
    is_hit: np.ndarray
    ideal: float
    """The DCG@10 of a perfect list."""

    @classmethod
    def of(
        cls,
        recommender: Recommender,
        query: Query,
        exclude: Collection[int],
        hidden: Collection[int],
        names: Iterable[str],
    ) -> "Example":
        blend = recommender.blend(query, exclude=exclude, method=dict.fromkeys(names, 1.0))
        places = blend.best(CANDIDATES)
        padding = (0, CANDIDATES - len(places))
        is_hit = np.array([blend.resource_at(place) in hidden for place in places], dtype=bool)
        strengths = np.pad(blend.strengths[:, places].T, (padding, (0, 0)))
        return cls(strengths, np.pad(is_hit, padding), _DISCOUNTS[: len(hidden)].sum())


def ndcg(examples: Sequence[Example], weights: Weights) -> Floats:
    vector = np.array(list(weights.values()))
    best = ((example, np.argsort(-example.strengths @ vector, kind="stable")[:10]) for example in examples)
    return np.array([example.is_hit[places] @ _DISCOUNTS / example.ideal for example, places in best])


def fit(examples: Sequence[Example], start: Weights) -> Weights:
    examples = [example for example in examples if example.is_hit.any()]
    if not examples:
        return start
    strengths, first = np.stack([example.strengths for example in examples]), np.array(list(start.values()))
    # A user with many hidden resources counts for more, but not in proportion.
    wanted = np.stack(
        [example.is_hit / np.sqrt(example.is_hit.sum() * example.ideal) for example in examples]
    )
    wanted /= wanted.sum()
    masses, is_candidate = wanted.sum(axis=1, keepdims=True), strengths.any(axis=2)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = strengths @ weights
        scores -= scores.max(axis=1, keepdims=True)
        odds = np.exp(scores) * is_candidate
        totals = odds.sum(axis=1, keepdims=True)
        value = (
            (masses * np.log(totals)).sum() - (wanted * scores).sum() + _PULL * np.sum((weights - first) ** 2)
        )
        return value, np.tensordot(masses * odds / totals - wanted, strengths) + 2 * _PULL * (weights - first)

    found = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(first)).x
    return dict(zip(start, np.round(found, 2).tolist(), strict=True))


@dataclass(frozen=True)
class Trial:
    """Learned weights against the shipped ones, as nDCG@10 on users whom they were not learned from."""

    weights: Weights
    users: int
    shipped: float
    learned: float
    standard_error: float

    @property
    def wins(self) -> bool:
        return self.learned - self.shipped > STANDARD_ERRORS * self.standard_error


def relearn(data: Folksonomy) -> Trial | None:
    """On each user's latest posts. None for a site that is too small to tell."""
    if len(data.posts_of) < CROWD or len((split := splits.by_user(data)).hidden) < LEAST_USERS:
        return None
    # Nobody sees all friendships and groups, so they train nothing, and their methods keep their weights.
    train, users = replace(split.train, friends={}, teammates={}), list(split.hidden)
    users = [users[at] for at in np.unique(np.linspace(0, len(users) - 1, MOST_USERS).astype(int))]
    recommender, shipped = Model.fit(train.posts).recommender(), {name: IN_A_CROWD[name] for name in BLENDED}
    examples = [
        Example.of(recommender, train.user_query(user), train.owned(user), split.hidden[user], BLENDED)
        for user in users
    ]
    halves = examples[::2], examples[1::2]
    learned = np.concatenate([ndcg(half, fit(other, shipped)) for half, other in (halves, halves[::-1])])
    before = ndcg([*halves[0], *halves[1]], shipped)
    error = np.std(learned - before, ddof=1) / np.sqrt(len(users))
    return Trial(
        fit(examples, shipped), len(users), float(before.mean()), float(learned.mean()), float(error)
    )
