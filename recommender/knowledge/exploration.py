"""Exploring DBpedia from what a learner liked (Beldjoudi and Seridi 2018). The formulas are ours."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple, TypeVar

from recommender.knowledge.dbpedia import Article, DBpedia, Surroundings
from recommender.knowledge.features import Feature, is_readable, jaccard
from recommender.knowledge.neighbours import Closeness, Step, VectorOf, narrowness, ties

__all__ = ["Finding", "Step", "diversified", "explore"]

MAX_SEEDS = 30
FEATURES, FEATURES_TRIED = 10, 30
NEIGHBOURS = 50
WAYPOINTS, WAYPOINT_FEATURES = 10, 20
HOP_WEIGHT = 0.5
RELEVANCE = 0.7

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


def explore(
    graph: DBpedia,
    seeds: Mapping[str, float],
    *,
    rarity: Callable[[str], float] = lambda key: 1.0,
    vector_of: VectorOf = lambda title: None,
    exclude: Collection[str] = (),
    limit: int = 60,
) -> list[Finding]:
    """The articles within two hops of these weighted titles, best first. Excluded ones may lie on a path."""
    wanted = _best({title: weight for title, weight in seeds.items() if 0 < weight < math.inf}, MAX_SEEDS)
    starts: dict[Article, float] = defaultdict(float)
    for title, article in graph.articles(wanted).items():
        starts[article] += seeds[title]
    if not starts or limit <= 0:
        return []
    walk = _Walk(graph, {*seeds, *(article.title for article in starts)}, rarity, Closeness(vector_of))
    walk.first_hop(starts)
    walk.second_hop()
    return walk.findings(set(exclude), limit)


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
        self, graph: DBpedia, seeds: Set[str], rarity: Callable[[str], float], closeness: Closeness
    ) -> None:
        self._graph, self._seeds, self._closeness = graph, seeds, closeness
        self._rarity = cache(lambda feature: max(rarity(feature.key), 1e-3))
        self._open = cache(lambda title: title not in seeds and is_readable(title))
        self._gifts: Gifts = defaultdict(lambda: defaultdict(float))
        self._articles: dict[str, Article | None] = {}

    def first_hop(self, starts: Mapping[Article, float]) -> None:
        titles, worth = [article.title for article in starts], self._common(starts, FEATURES_TRIED)
        around = self._graph.around(links=titles, mutual=titles, backlinks=titles, members=worth)
        features = self._narrowest(worth, around)
        for article, weight in starts.items():
            for step, value in self._neighbours(article, article.title, around, features):
                self._gifts[step.title][Step(article.title), step] += weight * value

    def second_hop(self) -> None:
        waypoints = self._checked(WAYPOINTS, frozenset())
        worth = self._common(waypoints, WAYPOINT_FEATURES)
        around = self._graph.around(mutual=[article.title for article in waypoints], members=worth)
        features = self._narrowest(worth, around)
        paths = {article: _main_path(self._gifts[article.title]) for article in waypoints}
        for article, weight in waypoints.items():
            path = paths[article]
            neighbours = self._neighbours(article, path[0].title, around, features)
            total = sum(value for _, value in neighbours)
            for step, value in neighbours:
                self._gifts[step.title][(*path, step)] += HOP_WEIGHT * weight * value / total

    def findings(self, exclude: Set[str], limit: int) -> list[Finding]:
        return [
            Finding(
                article.title,
                score,
                _main_path(self._gifts[article.title]),
                frozenset(feature.key for feature in article.features),
                article.summary,
            )
            for article, score in self._checked(limit, exclude).items()
        ]

    def _common(self, articles: Mapping[Article, float], count: int) -> dict[Feature, float]:
        """The best by count × rarity, where an article counts by its weight."""
        worth: dict[Feature, float] = defaultdict(float)
        for article, weight in articles.items():
            for feature in article.features:
                worth[feature] += weight * self._rarity(feature)
        order = sorted(worth, key=lambda f: (-worth[f], not f.is_category, f.object.count("_"), f))
        return {feature: worth[feature] for feature in order[:count]}

    def _narrowest(self, worth: Mapping[Feature, float], around: Surroundings) -> list[Feature]:
        useful = [feature for feature in worth if any(map(self._open, around.members[feature]))]
        return sorted(useful, key=lambda f: -worth[f] * narrowness(f, len(around.members[f])))[:FEATURES]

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
        return [(found[title].step, values[title]) for title in _best(values, NEIGHBOURS)]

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


def _best(scores: Mapping[str, float], count: int) -> list[str]:
    return heapq.nsmallest(count, scores, key=lambda title: (-scores[title], title))


def _main_path(gifts: Mapping[Path, float]) -> Path:
    """The shortest, and then the strongest, from the seed that gave most."""
    by_seed: dict[str, float] = defaultdict(float)
    for path, value in gifts.items():
        by_seed[path[0].title] += value
    (seed,) = _best(by_seed, 1)
    return min((path for path in gifts if path[0].title == seed), key=lambda p: (len(p), -gifts[p], p))
