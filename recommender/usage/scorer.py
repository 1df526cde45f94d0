"""What learners opened after, or together with, the resources of the sitting and of the query.

    score(s) = Σ over logs · Σ over anchors r · weight(r) · relation(r, s) / the largest relation of r

The relations are "used with" and, for the end of the sitting, "opened next". An anchor weighs less than
the one opened after it. The last of several logs is the site's, and counts half as much as a class's.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from recommender.corpus import Kind
from recommender.query import Interest
from recommender.scoring import Evidence, Link, Scorer, Scores
from recommender.sparse import positive
from recommender.usage.relations import Relations

LATEST, LATEST_FOR_NEXT, STRONGEST = 8, 3, 20
"""How many resources of the sitting are anchors, and how many of the seeds and the learner's own."""
NEXT, OUTSIDE_THE_SITTING = 2.0, 0.3
"""Against what is used with the sitting's latest resource."""
EARLIER, EARLIER_FOR_NEXT, LAST_LOG = 0.5, 0.25, 0.5
FROM_SEEDS, FROM_POSTS = 0.6, 0.15
"""How far a blend trusts the method if the sitting gives nothing."""


class _Anchor(NamedTuple):
    node: int
    link: Link
    weight: float


class Usage(Scorer):
    name = "usage"

    def score(self, interest: Interest) -> Scores:
        query, values = interest.query, np.zeros(self.view.size)
        sitting = [node for node in map(self._posted, query.sitting) if node is not None]
        anchors = [*_of_sitting(sitting), *_of_query(interest)] if query.usage else []
        strongest: dict[int, tuple[float, _Anchor]] = {}
        used = set()
        for anchor in anchors:
            for node, part in self._passed(query.usage, anchor, {*sitting, anchor.node}).items():
                values[node] += part
                used.add(anchor.node)
                if node not in strongest or round(part, 12) > strongest[node][0]:
                    strongest[node] = round(part, 12), anchor
        coverage = FROM_SEEDS * interest.seed_share + FROM_POSTS * interest.learner_share
        return Scores(
            positive(values), partial(self._explain, strongest), 1.0 if used & {*sitting} else coverage
        )

    def _posted(self, resource: int) -> int | None:
        node = self.corpus.node(Kind.RESOURCE, resource)
        return node if node is not None and self.corpus.is_posted[node] else None

    def _passed(self, logs: Sequence[Relations], anchor: _Anchor, opened: set[int]) -> dict[int, float]:
        """What the anchor gives to each node that is not open already."""
        parts: dict[int, float] = {}
        for number, relations in enumerate(logs, 1):
            related = _related(relations, self.corpus.id_of(anchor.node), anchor.link)
            nodes = ((self._posted(resource), score) for resource, score in related)
            found = [(node, score) for node, score in nodes if node is not None and node not in opened]
            weight = anchor.weight * (LAST_LOG if number == len(logs) > 1 else 1)
            for node, score in found:
                parts[node] = parts.get(node, 0) + weight * score / found[0][1]
        return parts

    def _explain(self, strongest: dict[int, tuple[float, _Anchor]], resource: int) -> Evidence:
        anchor = strongest[resource][1]
        posts = tuple(self.corpus.post_with(resource=node) for node in (resource, anchor.node))
        return Evidence(anchor.link, posts, anchor=self.corpus.id_of(anchor.node))


def _related(relations: Relations, resource: int, link: Link) -> list[tuple[int, float]]:
    if link == Link.USED_WITH:
        return relations.used_with(resource)
    return [(each.resource, each.score) for each in relations.opened_next(resource) if each.moves]


def _of_sitting(sitting: list[int]) -> Iterator[_Anchor]:
    for age, node in enumerate(list(dict.fromkeys(reversed(sitting)))[:LATEST]):
        if age < LATEST_FOR_NEXT:
            yield _Anchor(node, Link.OPENED_NEXT, NEXT * EARLIER_FOR_NEXT**age)
        yield _Anchor(node, Link.USED_WITH, EARLIER**age)


def _of_query(interest: Interest) -> Iterator[_Anchor]:
    weights = np.round(interest.resources[interest.anchors], 12)
    best = np.argsort(-weights, kind="stable")[:STRONGEST]
    for place in best[weights[best] > 0]:
        share = float(weights[place] / weights[best].sum())
        yield _Anchor(int(interest.anchors[place]), Link.USED_WITH, OUTSIDE_THE_SITTING * share)
