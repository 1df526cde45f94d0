"""Asking every method the same questions, and noting where each ranks the hidden resources."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recommender.blend import Blend, Recommender
from recommender.corpus import Kind
from recommender.evaluation import metrics, significance
from recommender.evaluation.metrics import TOP, Estimate
from recommender.evaluation.splits import Split
from recommender.methods import Recipe, Weights
from recommender.model import Model
from recommender.query import Query
from recommender.sparse import Floats, Ints

Method = str | Weights | Recipe
Measure = Callable[[Sequence[int], int], float]
MEASURES: dict[str, Measure] = {
    "MAP": metrics.average_precision,
    f"MNP@{TOP}": metrics.normalised_precision,
    f"nDCG@{TOP}": metrics.ndcg,
    f"Recall@{TOP}": metrics.recall,
}


class Trial(NamedTuple):
    owner: int
    """The user or the activity for which it is asked."""
    recommender: Recommender
    query: Query
    exclude: Collection[int]
    targets: Collection[int]


class Answer(NamedTuple):
    ranks: list[int]
    targets: int
    top: list[int]


@dataclass(frozen=True)
class Comparison:
    """For each method, one answer to each trial."""

    owners: Sequence[int]
    answers: Mapping[str, Sequence[Answer]]
    resources: int
    tested: str
    """The measure on which the methods are tested against each other."""

    def values(self, method: str, measure: Measure) -> list[float]:
        return [measure(answer.ranks, answer.targets) for answer in self.answers[method]]

    def estimate(self, method: str, measure: Measure) -> Estimate:
        return metrics.estimate(self.values(method, measure), self.owners)

    def by_owner(self, method: str) -> Floats:
        return metrics.means_by_owner(self.values(method, MEASURES[self.tested]), self.owners)

    def coverage(self, method: str) -> Estimate:
        return metrics.coverage([answer.top for answer in self.answers[method]], self.resources)

    def unranked(self, method: str) -> int:
        return sum(answer.targets - len(answer.ranks) for answer in self.answers[method])

    @property
    def targets(self) -> int:
        return sum(answer.targets for answer in next(iter(self.answers.values())))

    @cached_property
    def methods(self) -> list[str]:
        """The best first."""
        return sorted(self.answers, key=lambda method: -self.estimate(method, MEASURES[self.tested]).mean)

    @cached_property
    def verdicts(self) -> Mapping[tuple[str, str], significance.Verdict]:
        return significance.compare({method: self.by_owner(method) for method in self.methods})


def compare(trials: Iterable[Trial], methods: Mapping[str, Method], *, seed: int, tested: str) -> Comparison:
    owners, resources, random = [], 0, np.random.default_rng(seed)
    answers: dict[str, list[Answer]] = {name: [] for name in methods}
    for trial in trials:
        owners.append(trial.owner)
        resources = int(trial.recommender.view.is_resource.sum())
        lots = random.permutation(trial.recommender.view.size)  # Every method's ties fall the same way.
        for name, method in methods.items():
            blend = trial.recommender.blend(trial.query, exclude=trial.exclude, method=method)
            answers[name].append(_answer(trial, _ranking(blend, lots)))
    return Comparison(owners, answers, resources, tested)


def for_users(split: Split, users: Iterable[int]) -> Iterator[Trial]:
    train = split.train
    recommender = Model.fit(train.posts).recommender()
    for user in users:
        yield Trial(user, recommender, train.user_query(user), train.owned(user), split.hidden[user])


def for_activities(split: Split, activities: Iterable[int]) -> Iterator[Trial]:
    """Of a split whose `hidden` is by activity."""
    train = split.train
    recommender = Model.fit(train.posts).recommender()
    for id in activities:
        yield Trial(id, recommender, train.activity_query(id), train.filed_in(id), split.hidden[id])


def _ranking(blend: Blend, lots: Ints) -> Ints:
    """The nodes for which there is evidence, the best first."""
    known = blend.totals > 0
    nodes = blend.nodes[known]
    return nodes[np.lexsort((lots[nodes], -np.round(blend.totals[known], 12)))]


def _answer(trial: Trial, ranking: Ints) -> Answer:
    corpus = trial.recommender.corpus
    places = np.flatnonzero(np.isin(ranking, corpus.nodes_of(Kind.RESOURCE, trial.targets)))
    return Answer((places + 1).tolist(), len(trial.targets), [corpus.id_of(node) for node in ranking[:TOP]])
