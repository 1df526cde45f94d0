"""Wikipedia in the rounds: the articles that answer a query, and those that DBpedia leads to from there."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, takewhile, zip_longest
from typing import Literal, NamedTuple, TypeVar

from recommender.blend import Recommender
from recommender.content.mix import FEW_EXAMPLES
from recommender.content.reading import Reader
from recommender.corpus import Kind
from recommender.explore import LIKED_FROM, ROUND_SIZE
from recommender.knowledge.dbpedia import DBpedia
from recommender.knowledge.exploration import Finding, Step, diversified, explore
from recommender.query import Interest, Query
from recommender.rounds.articles import ArticleSearch, Hit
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
LEADING = 3
"""So many of the articles that answer a question come before anything that the graph adds."""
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
    fit: float = 0
    """How well it answers the question, if it was found by that."""


@dataclass(frozen=True)
class Explorer:
    recommender: Recommender
    query: Query
    reader: Reader
    articles: Mapping[int, str] = field(default_factory=dict)
    """The concept of each resource that was offered as an article."""
    latest: Collection[int] = ()
    """What was liked in the round before."""
    search: ArticleSearch | None = None
    """For the query's topic. Without it, the topic stands for the concepts that it was annotated with."""
    guesses: Sequence[str] = ()
    """Titles that the topic may be, for a graph that knows more than the pack."""

    @cached_property
    def subject(self) -> ArticleSearch | None:
        """The search, unless the topic is only a label: none of many examples has anything to do with it."""
        if (search := self.search) is None or not search.has_subject:
            return None
        examples = [id for id in self.query.seeds if id not in self.query.ratings]
        titles = (title for id in examples[:RESOURCES] for title, *_ in self._concepts_of(id))
        is_subject = self._has_few_examples or any(map(self._is_on_the_subject, titles))
        return search if is_subject else None

    @cached_property
    def _has_few_examples(self) -> bool:
        return len(self.query.examples) <= FEW_EXAMPLES

    def _is_on_the_subject(self, title: str) -> bool:
        return self.search is None or self.search.admits(title, self.reader.summary_of(title))

    def _is_liked(self, resource: int | None) -> bool:
        return resource is not None and self.query.ratings.get(resource, 0) >= LIKED_FROM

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
                if not self.subject or self._is_liked(resource) or self._is_on_the_subject(title):
                    given[title].append(Start(weights[resource] * share, resource, post))
        own = self.subject.starts if self.subject else {} if self.search else _main(self.query.about.concepts)
        for title, share in (own | dict.fromkeys(self.guesses, 1.5)).items():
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
        for finding in findings:
            title, summary, origin = finding.title, finding.summary, finding.path[0].title
            anchor = self.starts[origin].anchor
            is_vouched_for = self._is_liked(anchor) or (anchor is not None and not self._has_few_examples)
            fits = not self.subject or self.subject.admits(title, summary, origin if is_vouched_for else "")
            if fits and not self.reader.are_far_apart(origin, title, summary):
                yield finding

    @cached_property
    def hits(self) -> list[Hit]:
        """The articles that answer the question and have not been shown, in the light of the ratings."""
        if not self.subject:
            return []
        liked = {title: start.weight for title, start in self.starts.items() if self._is_liked(start.anchor)}
        return self.subject.hits(liked, self._disliked, set(self.articles.values()))

    def is_named(self, title: str) -> bool:
        """Tell whether this is the article on the topic itself."""
        return title in self.guesses or (self.subject is not None and title in self.subject.named)

    def leading(self, ranked: Sequence[int], fits: Sequence[float]) -> int:
        """Count the first discoveries, given their fits, that answer better than all these resources."""
        if self.query.ratings or not self._has_few_examples or not any(fits):
            return 0
        nodes = self.recommender.corpus.nodes_of(Kind.RESOURCE, ranked)
        interest = Interest(self.recommender.view, self.query)
        best = self.recommender.content.answers(interest).fit[nodes].max() if len(nodes) else 0
        return len(list(takewhile(lambda fit: fit > best, fits[:LEADING])))

    def discoveries(
        self, findings: Iterable[Finding], exclude: Collection[int], is_new: Callable[[str], bool]
    ) -> list[Discovery]:
        """Give the best answers, then further ones in turn with the findings; an article if it `is_new`.

        An answer that the graph has reached too is explained by that path.
        """
        answers = [self._answer(hit) for hit in self.hits if is_new(hit.title)][:ROUND_SIZE]
        found = self._placed(findings, exclude, is_new)
        by_path = {each.finding.title: each for each in found if len(each.finding.path) > 1}
        answers = [by_path.get(each.finding.title, each)._replace(fit=each.fit) for each in answers]
        count = 0 if self.query.ratings else LEADING
        titles = {each.finding.title for each in answers}
        others = [each for each in found if each.finding.title not in titles]
        return list(filter(None, chain(answers[:count], *zip_longest(answers[count:], others))))

    def _answer(self, hit: Hit) -> Discovery:
        if hit.like:
            start, path = self.starts[hit.like], (Step(hit.like), Step(hit.title, "meaning"))
            evidence = Evidence(Link.PATH, (start.post,) if start.post else (), start.anchor, path=path)
        elif self.is_named(hit.title):
            evidence = Evidence(Link.CONCEPTS, (), path=(Step(hit.title),))
        else:
            evidence = Evidence(
                Link.WORDS if hit.words else Link.MEANING, (), words=hit.words, path=(Step(hit.title),)
            )
        return Discovery(
            Finding(hit.title, hit.score, evidence.path, frozenset(), hit.summary), None, evidence, hit.fit
        )

    def _placed(
        self, findings: Iterable[Finding], exclude: Collection[int], is_new: Callable[[str], bool]
    ) -> list[Discovery]:
        """Best first. An article stands in for a concept that no resource is about."""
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
            link = (
                Link.CONCEPTS
                if len(finding.path) == 1 and self.is_named(finding.path[0].title)
                else Link.PATH
            )
            placed.append(
                Discovery(finding, resource, Evidence(link, posts, start.anchor, path=finding.path))
            )
            if resource is not None:
                taken.add(resource)
        return diversified(placed, lambda d: d.finding.score, lambda d: d.finding.features, 2 * ROUND_SIZE)

    def _merged(self, findings: Iterable[Finding]) -> list[Finding]:
        """Each concept once, with its best score. That falls if it is nearer a dislike than its start."""
        best: dict[str, Finding] = {}
        for finding in findings:
            if self._disliked and self._leans_to(finding, self._disliked):
                finding = finding._replace(score=AVERSION * finding.score)
            if finding.title not in best or finding.score > best[finding.title].score:
                best[finding.title] = finding
        return sorted(best.values(), key=lambda finding: (-finding.score, finding.title))

    @cached_property
    def _disliked(self) -> list[str]:
        return [title for id in self.query.dislikes for title, *_ in self._concepts_of(id)[:1]]

    def _leans_to(self, finding: Finding, disliked: Sequence[str]) -> bool:
        liking = self._cosine(finding.title, finding.path[0].title)
        return finding.title in disliked or any(
            self._cosine(finding.title, t) > liking for t in disliked[-30:]
        )

    def _cosine(self, first: str, second: str) -> float:
        return self.reader.concept_cosine(first, second) or 0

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


def mingled(ranked: Sequence[Item], discovered: Sequence[Item], places: int, leading: int = 0) -> list[Item]:
    """A round in which the discoveries are spread evenly. Either kind fills what the other leaves empty.

    The `leading` ones come first of all.
    """
    discovered = discovered[: max(places, leading, ROUND_SIZE - len(ranked))]
    ranked = ranked[: ROUND_SIZE - len(discovered)]
    first, discovered = discovered[:leading], discovered[leading:]
    spread = [((at + 0.5) / len(kind), item) for kind in (ranked, discovered) for at, item in enumerate(kind)]
    spread[:1] = [(0, item) for _place, item in spread[:1]]  # The best match leads.
    return [*first, *(item for _place, item in sorted(spread, key=lambda pair: pair[0]))]
