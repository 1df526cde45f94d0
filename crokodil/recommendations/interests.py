"""Turning a learner, an activity, a resource or a topic into a query."""

from dataclasses import replace
from functools import cached_property

from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import caseless, one_line
from crokodil.knowledge.tools import Tools
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post, Tag
from crokodil.library.tags import split_type, tags_named
from crokodil.recommendations.articles import Article, articles_among, ids_of
from crokodil.recommendations.corpus.viewpoints import recommender_for
from crokodil.recommendations.models import RoundItem
from crokodil.usage import recent
from crokodil.usage.models import Event
from crokodil.usage.relations import relations_for
from recommender import explore
from recommender.blend import Recommender
from recommender.content.mix import FEW_EXAMPLES
from recommender.query import Query
from recommender.rounds.questions import without_instructions
from recommender.usage.relations import Relations

RATINGS_USED, ARTICLES_USED, ANCESTORS_USED = 200, 40, 2
NOT_INTERESTED = 0.5
"""The strength of that dislike: as much as two stars."""


class Learner:
    """What one person has saved and rated, read fresh for each list."""

    def __init__(self, user: User) -> None:
        self.user = user

    @cached_property
    def tools(self) -> Tools:
        return Tools()

    @cached_property
    def recommender(self) -> Recommender:
        """The articles that the learner has judged are in it, as posts that are nobody's."""
        articles = tuple((pk, article.title, article.summary) for pk, article in self.articles.items())
        return recommender_for(self.user, self.tools, articles)

    @cached_property
    def articles(self) -> dict[int, Article]:
        """By resource, the latest articles that the learner has rated or dismissed, but not saved."""
        if not (judged := [pk for pk in (*self.dismissed, *self.stars) if pk not in self.owned]):
            return {}
        found = articles_among(self.user, judged[-RATINGS_USED:])
        return {pk: found[pk] for pk in [pk for pk in judged if pk in found][-ARTICLES_USED:]}

    @cached_property
    def owned(self) -> set[int]:
        return set(self.user.posts.live().values_list("resource", flat=True))

    @cached_property
    def stars(self) -> dict[int, int]:
        """By resource, oldest first."""
        rated = RoundItem.objects.filter(round__exploration__learner=self.user).order_by("rated_at", "pk")
        given = rated.exclude(stars=None).values_list("resource", "stars")
        return {pk: stars for pk, stars in given if stars and self.stands_by(pk, stars)}

    @cached_property
    def dismissed(self) -> dict[int, float]:
        """The strength of the dislike by resource, oldest first."""
        resources = self.user.dismissals.order_by("pk").values_list("resource", flat=True)
        return dict.fromkeys(resources, NOT_INTERESTED)

    def has_dismissed(self, title: str) -> bool:
        """Whether they have dismissed the article on this concept, as an offer or as a post."""
        if not self.dismissed:
            return False
        return title in self._dismissed_titles or not ids_of(self.tools, title).isdisjoint(self.dismissed)

    @cached_property
    def _dismissed_titles(self) -> set[str]:
        """These stay right when an article's address changes, as with another pack."""
        return {article.title for article in articles_among(self.user, self.dismissed).values()}

    def stands_by(self, resource: int, stars: int) -> bool:
        """A like does not count while the learner is not interested."""
        return stars < explore.LIKED_FROM or resource not in self.dismissed

    @property
    def known(self) -> set[int]:
        return self.owned | self.stars.keys() | self.dismissed.keys()

    @cached_property
    def friends(self) -> set[int]:
        return set(self.user.friends().values_list("pk", flat=True))

    @cached_property
    def teammates(self) -> set[int]:
        members = Membership.objects.filter(group__in=Group.objects.of(self.user).live())
        return set(members.values_list("user", flat=True)) - {self.user.pk}

    @cached_property
    def usage(self) -> list[Relations]:
        return relations_for(self.user)

    @cached_property
    def _sitting(self) -> list[Event]:
        return recent.current_sitting(self.user) if self.usage else []

    def profile(self) -> Query:
        query = explore.profile_query(self.user.pk, len(self.owned), self._recent_stars)
        sitting = recent.opened_in(self._sitting)
        return self._averse(replace(query, friends=self.friends, teammates=self.teammates, sitting=sitting))

    def activity(self, activity: Activity) -> Query:
        """What is filed in it and its parts, its title, and what has just been opened there."""
        resources = resources_in(self.user, activity, explore.ACTIVITY_POSTS)
        topic = without_instructions(f"{activity.name}\n{activity.description}")
        context = self._context_of(activity) if len(resources) <= FEW_EXAMPLES else ""
        about = self.tools.topic(f"{context}: {topic}" if context else topic)
        query = explore.subject_query(resources, topic, _tags_named(activity.name), about)
        branch = Activity.objects.at_or_below(activity).values_list("pk", flat=True)
        sitting = recent.opened_in(self._sitting, branch)
        return self._averse(replace(query, context=context, activity=activity.pk, sitting=sitting))

    def _context_of(self, activity: Activity) -> str:
        """Name the nearest activities above it that the learner sees. A group's name is no subject."""
        if activity.parent_id is None:
            return ""
        above = Activity.objects.visible_to(self.user).at_or_above(activity).filter(group=None)
        line = Forest([*above, activity]).lineage(activity.pk)[:-1]
        return ", ".join(each.name for each in line[-ANCESTORS_USED:])

    def resource(self, resource: int) -> Query:
        return self._averse(Query(seeds={resource: 2}))

    def topic(self, typed: str) -> Query:
        topic = without_instructions(typed)
        return self._averse(
            Query(topic=topic, tags=_tags_named(typed), about=self.tools.topic(topic), topic_weight=2)
        )

    def tag(self, typed: str, within: Query | None = None) -> Query:
        """One tag as in a filter, such as `person:Marie Curie`. It replaces the topic of `within`."""
        tags = list(tags_named(typed).order_by("pk").values_list("pk", flat=True))
        label = split_type(typed)[1]
        return replace(within or self._averse(Query()), topic=label, tags=tags, about=self.tools.topic(label))

    @property
    def _recent_stars(self) -> dict[int, int]:
        return dict(list(self.stars.items())[-RATINGS_USED:])

    @property
    def disliked(self) -> dict[int, float]:
        return dict(list(self.dismissed.items())[-RATINGS_USED:]) | explore.dislikes(self._recent_stars)

    def _averse(self, query: Query) -> Query:
        disliked = self.disliked
        seeds = {pk: weight for pk, weight in query.seeds.items() if pk not in disliked}
        sitting = [pk for pk in query.sitting if pk not in disliked]
        return replace(query, seeds=seeds or query.seeds, sitting=sitting, dislikes=disliked)


def resources_in(viewer: User, activity: Activity, posts: int | None = None) -> list[int]:
    """Of what the viewer sees in it and its parts, or of so many of those posts. The latest first."""
    filed = narrow(Post.objects.visible_to(viewer), activity=activity).newest_first()
    return list(dict.fromkeys(filed.values_list("resource", flat=True)[:posts]))


def _tags_named(topic: str) -> list[int]:
    """Tags of any type that are the topic, or a part of it between commas.

    Some may be only on hidden posts. The viewer's corpus does not know those, so they change nothing.
    """
    return list(Tag.objects.filter(key__in=tag_keys_in(topic)).order_by("pk").values_list("pk", flat=True))


def tag_keys_in(topic: str) -> set[str]:
    return {caseless(one_line(part)) for part in [topic, *topic.split(",")]}
