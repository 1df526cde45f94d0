"""Exploring DBpedia from what a learner liked (Beldjoudi and Seridi 2018). The formulas are ours.

The paper takes the features common to the liked resources, and follows DBpedia to what shares them or is
linked to them, directly or indirectly. We keep the 10 best features by count × rarity, and walk two hops with
50 neighbours a node. An article's score is the sum of what it is given:

    by a seed:      the seed's weight · tie · closeness to the seed
    by a waypoint:  half of the waypoint's score, shared out by tie · closeness to the waypoint's seed

Walking every link alike finds only hubs, so we depart from it (see `neighbours` for ties and closeness):

- A feature is worth less the more members it has, and nothing above 300. Nor are over 300 backlinks followed.
- A category named after a seed is worth three others.
- A seed that has none of the 10 features adds its best one.
- The neighbours kept are the best by tie · closeness.
- The waypoints are the 10 best articles of the first hop, and lead on only by features and returned links.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Literal, NamedTuple, TypeVar

from recommender.knowledge.dbpedia import Article, DBpedia, Surroundings
from recommender.knowledge.features import Feature, is_readable, jaccard
from recommender.knowledge.neighbours import Closeness, Step, VectorOf, namesake, narrowness, ties

__all__ = ["Finding", "Step", "diversified", "explore"]

MAX_SEEDS, BACKLINKED_SEEDS = 30, 10
"""The heaviest count. Backlinks are the dearest lookup, and matter least among many seeds."""
FEATURES = 10
FEATURES_TRIED, WAYPOINT_FEATURES_TRIED, OWN_FEATURES_TRIED = 30, 20, 2
"""How many have their members fetched, which tells their size."""
NEIGHBOURS = 50
WAYPOINTS = 10
HOP_WEIGHT = 0.5
RELEVANCE = 0.7
LEAST_RARITY = 0.001
"""In a tiny catalogue every feature has rarity 0, and counts should still decide."""

Item = TypeVar("Item")
Path = tuple[Step, ...]
Gifts = dict[str, dict[Path, float]]
"""From a title to what each path to it gave."""


class Finding(NamedTuple):
    title: str
    score: float
    path: Path
    """From the seed that gave most, which is the first step, to this article."""
    features: frozenset[str]
    """Their keys."""
    summary: str

    def avoids(self, titles: Set[str]) -> bool:
        """Whether none of these is on its path."""
        return titles.isdisjoint(step.title for step in self.path)


def explore(
    graph: DBpedia,
    seeds: Mapping[str, float],
    *,
    rarity: Callable[[str], float] = lambda key: 1.0,
    vector_of: VectorOf = lambda title: None,
    exclude: Collection[str] = (),
    limit: int = 60,
    hops: Literal[1, 2] = 2,
) -> list[Finding]:
    """The articles this near to these weighted titles, best first. Excluded ones may lie on a path."""
    wanted = _best({title: weight for title, weight in seeds.items() if 0 < weight < math.inf}, MAX_SEEDS)
    starts: dict[Article, float] = defaultdict(float)
    for title, article in graph.articles(wanted).items():
        starts[article] += seeds[title]
    if not starts or limit <= 0:
        return []
    titles = {*seeds, *(article.title for article in starts)}
    walk = _Walk(graph, titles, set(exclude), rarity, Closeness(vector_of))
    walk.first_hop(starts)
    if hops == 2:
        walk.second_hop()
    return walk.findings(limit)


def diversified(
    candidates: Iterable[Item],
    score_of: Callable[[Item], float],
    features_of: Callable[[Item], Set[object]],
    count: int,
) -> list[Item]:
    """Choose one at a time by 0.7 · score / best score − 0.3 · largest Jaccard index with those chosen.

    The earlier candidate wins a tie.
    """
    items = list(candidates)
    scores, features = [score_of(item) for item in items], [features_of(item) for item in items]
    best = max(max(scores, default=0), 0) or 1
    likeness = dict.fromkeys(range(len(items)), 0.0)
    chosen: list[Item] = []
    while likeness and len(chosen) < count:
        pick = max(likeness, key=lambda i: RELEVANCE * scores[i] / best - (1 - RELEVANCE) * likeness[i])
        chosen.append(items[pick])
        likeness = {i: max(x, jaccard(features[i], features[pick])) for i, x in likeness.items() if i != pick}
    return chosen


class _Walk:
    def __init__(
        self,
        graph: DBpedia,
        seeds: Set[str],
        exclude: Set[str],
        rarity: Callable[[str], float],
        closeness: Closeness,
    ) -> None:
        self._graph, self._exclude, self._closeness = graph, exclude, closeness
        self._rarity = cache(lambda feature: max(rarity(feature.key), LEAST_RARITY))
        self._open = cache(lambda title: title not in seeds and is_readable(title))
        self._gifts: Gifts = defaultdict(lambda: defaultdict(float))
        self._articles: dict[str, Article | None] = {}

    def first_hop(self, starts: Mapping[Article, float]) -> None:
        titles, worth = [article.title for article in starts], self._common(starts, FEATURES_TRIED)
        around = self._graph.around(
            links=titles, mutual=titles, backlinks=titles[:BACKLINKED_SEEDS], members=worth
        )
        features = self._narrowest(starts, worth, around)
        for article, weight in starts.items():
            for step, value in self._neighbours(article, article.title, around, features):
                self._gifts[step.title][Step(article.title), step] += weight * value

    def second_hop(self) -> None:
        waypoints = self._checked(WAYPOINTS, frozenset())
        worth = self._common(waypoints, WAYPOINT_FEATURES_TRIED)
        around = self._graph.around(mutual=[article.title for article in waypoints], members=worth)
        features = self._narrowest(waypoints, worth, around)
        paths = {article: _main_path(self._gifts[article.title]) for article in waypoints}
        for article, weight in waypoints.items():
            path = paths[article]
            neighbours = self._neighbours(article, path[0].title, around, features)
            total = sum(value for _, value in neighbours)
            for step, value in neighbours:
                self._gifts[step.title][(*path, step)] += HOP_WEIGHT * weight * value / total

    def findings(self, limit: int) -> list[Finding]:
        return [
            Finding(
                article.title,
                score,
                _main_path(self._gifts[article.title]),
                frozenset(feature.key for feature in article.features),
                article.summary,
            )
            for article, score in self._checked(limit, self._exclude).items()
        ]

    def _common(self, articles: Mapping[Article, float], count: int) -> dict[Feature, float]:
        """The best by count × rarity, where an article counts by its weight. Short names win ties."""
        worth: dict[Feature, float] = defaultdict(float)
        for article, weight in articles.items():
            for feature in article.features:
                worth[feature] += weight * namesake(feature, article.title) * self._rarity(feature)
        order = sorted(worth, key=lambda f: (-worth[f], not f.is_category, f.object.count("_"), f))
        return {feature: worth[feature] for feature in _covering(order, count, articles, OWN_FEATURES_TRIED)}

    def _narrowest(
        self, articles: Iterable[Article], worth: Mapping[Feature, float], around: Surroundings
    ) -> list[Feature]:
        useful = [feature for feature in worth if any(map(self._open, around.members[feature]))]
        useful.sort(key=lambda feature: -worth[feature] * narrowness(feature, len(around.members[feature])))
        return _covering(useful, FEATURES, articles, 1)

    def _neighbours(
        self, article: Article, seed: str, around: Surroundings, features: Sequence[Feature]
    ) -> list[tuple[Step, float]]:
        found = {
            tie.step.title: tie
            for tie in ties(article, around, features, self._graph.edition)
            if tie.step.title != article.title and self._open(tie.step.title)
        }
        near = self._closeness.to(seed, list(found))
        values = {title: tie.strength * x for (title, tie), x in zip(found.items(), near, strict=True)}
        count = NEIGHBOURS + len(found.keys() & self._exclude)  # Or five rounds would use a seed up.
        return [(found[title].step, values[title]) for title in _best(values, count)]

    def _checked(self, count: int, exclude: Set[str]) -> dict[Article, float]:
        """The best so far, with their scores, once DBpedia has confirmed that they are articles."""
        while True:
            scores = {t: sum(paths.values()) for t, paths in self._gifts.items() if t not in exclude}
            best = _best(scores, count)
            if all((article := self._articles.get(title)) and article.title == title for title in best):
                return {found: scores[title] for title in best if (found := self._articles[title])}
            self._settle(_best(scores, count + max(count // 2, 10)))

    def _settle(self, titles: Sequence[str]) -> None:
        """Drop what is no article. A link to a redirect is one to its target; its other ties are not."""
        unseen = [title for title in titles if title not in self._articles]
        found = self._graph.articles(unseen)
        self._articles |= {title: found.get(title) for title in unseen}
        self._articles |= {article.title: article for article in found.values()}
        for title in titles:
            article = self._articles[title]
            if article and article.title == title:
                continue
            target = article.title if article and self._open(article.title) else None
            for (*before, step), value in self._gifts.pop(title).items():
                if target and step.via == "link" and before[-1].title != target:
                    self._gifts[target][(*before, step._replace(title=target))] += value


def _covering(order: list[Feature], count: int, articles: Iterable[Article], each: int) -> list[Feature]:
    """The first `count`, and the first few of every article that has none of those."""
    chosen = order[:count]
    for article in articles:
        if article.features.isdisjoint(chosen):
            chosen += [feature for feature in order if feature in article.features][:each]
    return chosen


def _best(scores: Mapping[str, float], count: int) -> list[str]:
    return heapq.nsmallest(count, scores, key=lambda title: (-scores[title], title))


def _main_path(gifts: Mapping[Path, float]) -> Path:
    """The shortest, and then the strongest, from the seed that gave most."""
    by_seed: dict[str, float] = defaultdict(float)
    for path, value in gifts.items():
        by_seed[path[0].title] += value
    (seed,) = _best(by_seed, 1)
    return min((path for path in gifts if path[0].title == seed), key=lambda p: (len(p), -gifts[p], p))
