"""Concepts as one viewer meets them: a concept's own page, and the gaps and topics of an activity."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.knowledge.studies import Removed
from crokodil.knowledge.tagging import Chip, chips
from crokodil.library.faces import Face, faces
from crokodil.library.models import Activity
from crokodil.recommendations.articles import Article, blocked_titles, offered_to
from crokodil.recommendations.interests import Learner, resources_in
from crokodil.recommendations.paths import in_words
from recommender import topics
from recommender.about import About
from recommender.discovery import Explorer
from recommender.knowledge.exploration import Finding
from recommender.query import Query
from recommender.rounds.articles import ArticleSearch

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
    explorer = Explorer(learner.recommender, Query(topic=title, about=About({title: 1})), tools.reader)
    found = _findings(learner, explorer, _RELATED, removed, [title])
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
    """Find the concepts that fit the activity's topic, but that nothing in it is about."""
    learner = Learner(viewer)
    covered = learner.recommender.content.concepts.covered_by(resources_in(viewer, activity))
    query, reader = learner.activity(activity), learner.tools.reader
    explorer = Explorer(learner.recommender, query, reader, search=ArticleSearch(reader, query))
    found = _findings(learner, explorer, _GAPS, Removed().everywhere, covered)
    return [
        Gap(chip, each.summary, in_words(each.path) or _("It fits the topic of this activity."))
        for each, chip in zip(found, chips([each.title for each in found], learner.tools), strict=True)
    ]


def _findings(
    learner: Learner, explorer: Explorer, limit: int, removed: set[str], covered: Collection[str] = ()
) -> list[Finding]:
    if (graph := learner.tools.graph) is None:
        return []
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
