"""Concepts as one viewer meets them: a concept's own page, and the gaps and topics of an activity."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from crokodil.accounts.models import User
from crokodil.knowledge.studies import Removed
from crokodil.knowledge.tagging import Chip, chips
from crokodil.library.faces import Face, faces
from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.recommendations.articles import Article, blocked_titles, offered_to
from crokodil.recommendations.interests import Learner, resources_in
from crokodil.recommendations.paths import in_words
from recommender import topics
from recommender.about import About
from recommender.discovery import Explorer
from recommender.knowledge.exploration import Finding
from recommender.query import Query

_RELATED, _RESOURCES, _GAPS = 12, 20, 8


@dataclass(frozen=True)
class Concept:
    chip: Chip
    url: str
    """That of its article. It is empty if an admin has blocked that, and so is the summary."""
    summary: str
    credit: str
    categories: list[str]
    related: list[Chip]
    resources: list[Face]
    is_removed: bool


def concept_for(viewer: User, title: str) -> Concept | None:
    """None unless the pack has it, or the viewer has met it in a post or a round."""
    learner = Learner(viewer)
    tools, pack = learner.tools, learner.tools.pack
    known = None if pack is None else pack.resolve(title)
    title = known or title
    ids = learner.recommender.content.concepts.resources_with(title, _RESOURCES)
    seen, wrong = faces(viewer, ids), Removed(ids)
    ids = [pk for pk in ids if pk not in learner.dismissed or pk in learner.owned]
    removed = wrong.everywhere
    offered = offered_to(viewer).filter(article__0=title).values_list("article", flat=True).first()
    if not (known or seen or offered or title in removed):
        return None
    summary = ("" if pack is None else pack.summary(title)) or (Article(*offered).summary if offered else "")
    is_blocked = bool(blocked_titles(tools, [title]))
    features = tools.graph.features([title]).get(title, ()) if tools.graph else ()
    found = _findings(learner, Query(topic=title, about=About({title: 1})), _RELATED, removed, [title])
    return Concept(
        chip=chips([title], tools)[0],
        url="" if is_blocked else tools.url_of(title),
        summary="" if is_blocked else summary,
        credit=tools.credit,
        categories=sorted(feature.label for feature in features if feature.is_category),
        related=chips([each.title for each in found], tools),
        resources=[seen[pk] for pk in ids if pk in seen and title not in wrong.of(pk)],
        is_removed=title in removed,
    )


class Gap(NamedTuple):
    chip: Chip
    summary: str
    reason: str


def gaps_in(viewer: User, activity: Activity) -> list[Gap]:
    """Concepts that lie next to the activity's, and that nothing in it is about."""
    learner = Learner(viewer)
    covered = learner.recommender.content.concepts.covered_by(resources_in(viewer, activity))
    found, removed = [], Removed().everywhere
    for whole in Forest.visible_to(viewer).lineage(activity.pk)[:-4:-1]:  # A bare part borrows its subject.
        if found := _findings(learner, learner.activity(whole), _GAPS, removed, covered):
            break
    return [
        Gap(chip, each.summary, in_words(each.path) if len(each.path) > 1 else "")
        for each, chip in zip(found, chips([each.title for each in found], learner.tools), strict=True)
    ]


def _findings(
    learner: Learner, query: Query, limit: int, removed: set[str], covered: Collection[str] = ()
) -> list[Finding]:
    if (graph := learner.tools.graph) is None:
        return []
    explorer = Explorer(learner.recommender, query, learner.tools.reader)
    found = explorer.findings(graph, explorer.starts, exclude=covered)
    blocked = blocked_titles(learner.tools, {each.title for each in found})
    allowed = (each for each in found if each.avoids(removed) and each.title not in blocked)
    wanted = (each for each in allowed if not learner.has_dismissed(each.title))
    return list(islice(explorer.to_the_point(wanted), limit))


class TopicMap(NamedTuple):
    topics: list[topics.Topic]
    faces: dict[int, Face]
    left_out: int
    """How many older resources there are."""


def topic_map(viewer: User, activity: Activity) -> TopicMap:
    resources = resources_in(viewer, activity)
    seen = faces(viewer, resources[: topics.MOST_RESOURCES])
    found = topics.topics_of(Learner(viewer).recommender, list(seen), without=Removed().everywhere)
    return TopicMap(found, seen, max(0, len(resources) - topics.MOST_RESOURCES))
