"""DBpedia in the rounds: from a query to concepts, and from the concepts found back to resources."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from recommender.blend import Recommender
from recommender.content.reading import Reader
from recommender.corpus import Kind
from recommender.explore import ROUND_SIZE
from recommender.knowledge.dbpedia import DBpedia
from recommender.knowledge.exploration import Finding, Step, diversified, explore
from recommender.query import Interest, Query
from recommender.scoring import Evidence, Link

Item = TypeVar("Item")

METHOD = "dbpedia"
RESOURCES, CONCEPTS_EACH = 10, 3
"""How many of the query's resources are set out from, and how many concepts of each."""
LATEST = 4
"""How many times as much the latest round's likes weigh."""
ABOUT_IT = 0.6
"""A resource is about a concept that has this share of the weight of its best."""
CONSIDERED = 30
AVERSION = 0.3
MOST_PLACES = 0.8
WEAK = 0.25
"""An item with less than this share of the best score gives its place to a discovery."""


class Start(NamedTuple):
    weight: float
    anchor: int | None
    """The resource of the query that has the concept, or None for the topic."""
    post: int | None
    """The post that shows this, unless the resource is an article."""


class Discovery(NamedTuple):
    finding: Finding
    resource: int | None
    """None if the Wikipedia article itself is offered."""
    evidence: Evidence


@dataclass(frozen=True)
class Explorer:
    recommender: Recommender
    query: Query
    reader: Reader
    articles: Mapping[int, str] = field(default_factory=dict)
    """The concept of each resource that was offered as an article."""
    latest: Collection[int] = ()
    """What was liked in the round before."""

    @cached_property
    def starts(self) -> dict[str, Start]:
        """By concept. The latest likes come first, and the rest of the query fills up."""
        corpus, interest = self.recommender.corpus, Interest(self.recommender.view, self.query)
        weights = {corpus.id_of(node): float(interest.resources[node]) for node in interest.anchors}
        weights |= {id: weight for id, weight in self.query.seeds.items() if id in self.articles}
        weights = {
            id: round(weight, 9) * (LATEST if id in self.latest else 1) for id, weight in weights.items()
        }
        given = defaultdict(list)
        for resource in sorted(weights, key=lambda id: (id not in self.latest, -weights[id], id))[:RESOURCES]:
            for title, share, post in self._concepts_of(resource):
                given[title].append(Start(weights[resource] * share, resource, post))
        for title, share in _main(self.query.about.concepts).items():
            given[title].append(Start(self.query.topic_weight * share, None, None))
        return {
            title: max(each, key=lambda start: start.weight)._replace(
                weight=sum(start.weight for start in each)
            )
            for title, each in given.items()
        }

    def findings(
        self,
        graph: DBpedia,
        starts: Mapping[str, Start],
        exclude: Collection[str] = (),
        hops: Literal[1, 2] = 2,
    ) -> list[Finding]:
        """Best first. The topic's own concepts lead, by a path of one step."""
        seeds = {title: start.weight for title, start in starts.items()}
        found = explore(
            graph,
            seeds,
            rarity=self._rarity,
            vector_of=self.reader.vector_of,
            limit=60 if hops == 2 else ROUND_SIZE,
            hops=hops,
            exclude={*exclude, *self.articles.values()},
        )
        best = found[0].score if found else 1
        pages = graph.articles(starts)
        ours = {page.title: Step(title) for title, page in pages.items()}  # The graph may know it by another.
        own = [
            Finding(page.title, 1.5, (Step(title),), frozenset(), page.summary)
            for title, page in pages.items()
            if starts[title].anchor is None and title not in exclude
        ]
        return own + [
            f._replace(score=f.score / best, path=(ours[f.path[0].title], *f.path[1:])) for f in found
        ]

    def to_the_point(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Without those that have strayed: a vaccine and a battery are both inventions of one century."""
        return (f for f in findings if not self.reader.are_far_apart(f.path[0].title, f.title, f.summary))

    def discoveries(
        self, findings: Iterable[Finding], exclude: Collection[int], is_new: Callable[[str], bool]
    ) -> list[Discovery]:
        """Best first. An article stands in for a concept that no resource is about, if it `is_new`."""
        taken, placed = {*exclude, *self.query.seeds, *self.query.dislikes}, list[Discovery]()
        for finding in self.to_the_point(self._merged(findings)):
            if len(placed) == CONSIDERED:
                break
            start, about_it = self.starts[finding.path[0].title], self._resources_about(finding.title)
            resource = next((id for id in about_it if id not in taken), None)
            if resource is None and (
                about_it or finding.title in self.articles.values() or not is_new(finding.title)
            ):
                continue
            cited = None if resource is None else self._post_about(resource, finding.title)
            posts = tuple(id for id in (cited, start.post) if id is not None)
            placed.append(
                Discovery(finding, resource, Evidence(Link.PATH, posts, start.anchor, path=finding.path))
            )
            if resource is not None:
                taken.add(resource)
        return diversified(placed, lambda d: d.finding.score, lambda d: d.finding.features, 2 * ROUND_SIZE)

    def _merged(self, findings: Iterable[Finding]) -> list[Finding]:
        """Each concept once, with its best score. That falls if it is nearer a dislike than its start."""
        disliked = [title for id in self.query.dislikes for title, *_ in self._concepts_of(id)[:1]]
        best: dict[str, Finding] = {}
        for finding in findings:
            if disliked and self._leans_to(finding, disliked):
                finding = finding._replace(score=AVERSION * finding.score)
            if finding.title not in best or finding.score > best[finding.title].score:
                best[finding.title] = finding
        return sorted(best.values(), key=lambda finding: (-finding.score, finding.title))

    def _leans_to(self, finding: Finding, disliked: Sequence[str]) -> bool:
        liking = self._cosine(finding.title, finding.path[0].title)
        return finding.title in disliked or any(
            self._cosine(finding.title, t) > liking for t in disliked[-30:]
        )

    def _cosine(self, first: str, second: str) -> float:
        a, b = self.reader.vector_of(first), self.reader.vector_of(second)
        return 0 if a is None or b is None else float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))

    def _concepts_of(self, resource: int) -> list[tuple[str, float, int | None]]:
        """Its main concepts, each with its share of the best and the post that has it."""
        if resource in self.articles:
            return [(self.articles[resource], 1, None)]
        corpus = self.recommender.corpus
        if (node := corpus.node(Kind.RESOURCE, resource)) is None:
            return []
        terms, counts = self.recommender.view.concepts.raw.row(node)
        found = _main(
            {corpus.terms[at]: count for at, count in zip(terms.tolist(), counts.tolist(), strict=True)}
        )
        return [(title, share, corpus.post_about(node, title)) for title, share in found.items()]

    def _rarity(self, feature: str) -> float:
        """ln(catalogue size / resources with the feature), smoothed for the sake of an empty catalogue."""
        counts, at = self.recommender.view.features, self.recommender.corpus.terms.find(feature)
        return math.log1p((counts.resources + 1) / (1 + (0 if at is None else counts.spread[at])))

    def _resources_about(self, title: str) -> list[int]:
        return self.recommender.content.concepts.resources_with(title, 100, ABOUT_IT)

    def _post_about(self, resource: int, title: str) -> int:
        corpus = self.recommender.corpus
        return corpus.post_about(corpus.nodes_of(Kind.RESOURCE, [resource])[0], title)


def _main(weights: Mapping[str, float]) -> dict[str, float]:
    """The best few that have half the weight of the very best or more, each with that share."""
    best = sorted(weights, key=lambda title: (-weights[title], title))[:CONCEPTS_EACH]
    return {title: share for title in best if (share := weights[title] / weights[best[0]]) >= 0.5}


def places(surprise: float, scores: Sequence[float], likes: int, liked_discoveries: int) -> int:
    """How many of a round go to discoveries: two by default, and more the more of them were just liked.

    `scores` are those of the items that the blend has ranked.
    """
    share = max(min(surprise, 0.2 + 0.4 * (surprise - 0.2)), MOST_PLACES * liked_discoveries / (likes or 1))
    return max(round(ROUND_SIZE * share), sum(score < WEAK * max(scores) for score in scores))


def mingled(ranked: Sequence[Item], discovered: Sequence[Item], places: int) -> list[Item]:
    """A round in which the discoveries are spread evenly. Either kind fills what the other leaves empty."""
    discovered = discovered[: max(places, ROUND_SIZE - len(ranked))]
    ranked = ranked[: ROUND_SIZE - len(discovered)]
    spread = [((at + 0.5) / len(kind), item) for kind in (ranked, discovered) for at, item in enumerate(kind)]
    spread[:1] = [(0, item) for _place, item in spread[:1]]  # The best match leads.
    return [item for _place, item in sorted(spread, key=lambda pair: pair[0])]
