"""Five rounds with a simulated learner, who likes exactly what was hidden (Beldjoudi and Seridi 2018).

The paper stops at a round without a like. We always run five, so that each learner is in every mean.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import NamedTuple

from recommender import explore
from recommender.blend import Recommender
from recommender.content.reading import Reader
from recommender.corpus import Post
from recommender.discovery import Explorer, mingled, places
from recommender.evaluation import metrics
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.metrics import Estimate
from recommender.evaluation.splits import HIDDEN_SHARE, LEAST_POSTS, Split
from recommender.evaluation.trials import Method
from recommender.knowledge.exploration import Finding
from recommender.methods import SHIPPED
from recommender.model import Model
from recommender.query import Query
from recommender.words import is_telling, split_words

ROUNDS = 5
SHOWN = ROUNDS * explore.ROUND_SIZE
HIT_STARS, MISS_STARS = 5, 2


class Exploring(NamedTuple):
    """The default with DBpedia's discoveries among it, as on the site, or those alone.

    A Wikipedia article is never a hit, so the figures show the most that offering them can cost.
    """

    alone: bool = False


class Round(NamedTuple):
    precision: float
    recall: float
    """Over the rounds so far, as F1 is."""
    f1: float
    diversity: float
    novelty: float


class Session(NamedTuple):
    rounds: Sequence[Round]
    found: int
    found_extended: int
    """By the first round's ranking, simply continued to as many items as all rounds may show."""


@dataclass(frozen=True)
class Simulation:
    sessions: Sequence[Session]

    def curve(self, measure: str) -> list[Estimate]:
        """A field of `Round`, for each round."""
        by_round = zip(*(session.rounds for session in self.sessions), strict=True)
        return [metrics.estimate([getattr(round, measure) for round in rounds]) for rounds in by_round]

    @property
    def found(self) -> Estimate:
        return metrics.estimate([session.found for session in self.sessions])

    @property
    def found_extended(self) -> Estimate:
        return metrics.estimate([session.found_extended for session in self.sessions])

    @property
    def gain(self) -> Estimate:
        """The paired difference: how many more items a learner finds by rating."""
        return metrics.estimate([session.found - session.found_extended for session in self.sessions])


def random_split(data: Folksonomy, seed: int = 0) -> Split:
    """Each user with five posts or more loses a fifth of them, drawn at random."""
    random = Random(seed)
    libraries = (posts for posts in data.posts_of.values() if len(posts) >= LEAST_POSTS)
    drawn = (random.sample(posts, math.ceil(HIDDEN_SHARE * len(posts))) for posts in libraries)
    return Split.hiding(data, [post for posts in drawn for post in posts])


def simulate(
    split: Split, method: Method = SHIPPED, *, users: Iterable[int] | None = None, rates_misses: bool = False
) -> Simulation:
    """For these users, or for all who have something hidden."""
    simulator = Simulator(split, rates_misses=rates_misses)
    return Simulation(
        [simulator.session(user, method) for user in (split.hidden if users is None else users)]
    )


class Simulator:
    """Fits once, for any number of methods and learners."""

    def __init__(self, split: Split, *, rates_misses: bool = False, reader: Reader | None = None) -> None:
        self._split, self._rates_misses, self._reader = split, rates_misses, reader or Reader()
        self._articles: dict[str, int] = {}  # Each as a resource with an id below zero.
        self._recommender: Recommender = Model.fit(split.train.posts).recommender()
        self._savers = Counter(post.resource for post in split.train.posts if post.user is not None)
        self._posts: dict[int, list[Post]] = defaultdict(list)
        for post in split.train.posts:
            self._posts[post.resource].append(post)

    def session(self, user: int, method: Method | Exploring) -> Session:
        train, hidden = self._split.train, self._split.hidden[user]
        origin, owned = train.user_query(user), train.owned(user)
        extended = self._list(origin, owned, SHIPPED if isinstance(method, Exploring) else method, SHOWN)
        ratings: list[explore.Stars] = []
        seen: set[int] = set()
        discovered: list[int] = []
        rounds = []
        for _ in range(ROUNDS):
            query = explore.next_query(origin, ratings)
            if isinstance(method, Exploring):
                latest = explore.likes(ratings[-1] if ratings else {})
                shown, discovered = self._explored(query, owned | seen, method, latest, discovered)
            else:
                shown = list(self._list(query, owned | seen, method, explore.ROUND_SIZE))
            seen.update(shown)
            ratings.append(self._stars(shown, hidden))
            rounds.append(self._measure(shown, seen, hidden))
        return Session(rounds, len(hidden & seen), len(hidden.intersection(extended)))

    def _list(self, query: Query, exclude: Collection[int], method: Method, size: int) -> dict[int, float]:
        blend = self._recommender.blend(query, exclude=exclude, method=method)
        return {
            blend.resource_at(at): score for at, score in islice(blend.in_order(size, explore.SURPRISE), size)
        }

    def _explored(
        self,
        query: Query,
        exclude: set[int],
        method: Exploring,
        latest: Collection[int],
        before: Collection[int],
    ) -> tuple[list[int], list[int]]:
        """A round, and the discoveries in it."""
        if (graph := self._reader.graph) is None:
            raise ValueError("Exploring needs a knowledge pack.")
        ranked = {} if method.alone else self._list(query, exclude, SHIPPED, explore.ROUND_SIZE)
        articles = {id: title for title, id in self._articles.items() if id in exclude}
        explorer = Explorer(self._recommender, query, self._reader, articles, latest)
        found = explorer.discoveries(
            explorer.findings(graph, explorer.starts), {*exclude, *ranked}, lambda _: True
        )
        discovered = [
            self._article(each.finding) if each.resource is None else each.resource for each in found
        ]
        count = places(
            explore.SURPRISE, list(ranked.values()), len(latest), len(set(latest).intersection(before))
        )
        shown = mingled(list(ranked), discovered, count)
        return shown, [resource for resource in shown if resource not in ranked]

    def _article(self, finding: Finding) -> int:
        id = self._articles.setdefault(finding.title, -1 - len(self._articles))
        self._posts[id] = [Post(id, None, id, text=f"{finding.title}\n{finding.summary}")]
        return id

    def _stars(self, shown: Sequence[int], hidden: set[int]) -> explore.Stars:
        rated = (resource for resource in shown if self._rates_misses or resource in hidden)
        return {resource: HIT_STARS if resource in hidden else MISS_STARS for resource in rated}

    def _measure(self, shown: Sequence[int], seen: set[int], hidden: set[int]) -> Round:
        found = len(hidden & seen)
        return Round(
            precision=len(hidden.intersection(shown)) / (len(shown) or 1),
            recall=found / len(hidden),
            f1=metrics.f1(found / (len(seen) or 1), found / len(hidden)),
            diversity=metrics.diversity([self._features(resource) for resource in shown]),
            novelty=metrics.novelty([self._savers[id] for id in shown], len(self._split.train.posts_of)),
        )

    def _features(self, resource: int) -> frozenset:
        """Its tags, or without any its words. Beside articles, which have no tags, always its words."""
        posts = self._posts[resource]
        tags = frozenset(tag for post in posts for tag in post.tags if self._reader.pack is None)
        return tags or frozenset(
            word for post in posts for word in split_words(post.text) if is_telling(word)
        )
