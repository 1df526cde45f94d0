"""Turning a learner, an activity, a resource or a topic into a query."""

from dataclasses import replace
from functools import cached_property

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line
from crokodil.library.filters import narrow
from crokodil.library.models import Activity, Post, Tag
from crokodil.recommendations.models import RoundItem
from recommender import explore
from recommender.scoring import Query

RATINGS_USED = 200
ACTIVITY_POSTS_USED = 200


class Learner:
    """What one person has saved and rated, read fresh for each list."""

    def __init__(self, user: User) -> None:
        self.user = user

    @cached_property
    def owned(self) -> set[int]:
        return set(self.user.posts.live().values_list("resource", flat=True))

    @cached_property
    def stars(self) -> dict[int, int]:
        """By resource, oldest first."""
        rated = RoundItem.objects.filter(round__exploration__learner=self.user).order_by("rated_at", "pk")
        return {
            pk: stars for pk, stars in rated.exclude(stars=None).values_list("resource", "stars") if stars
        }

    @property
    def known(self) -> set[int]:
        return self.owned | self.stars.keys()

    def profile(self) -> Query:
        query = explore.profile_query(self.user.pk, len(self.owned), self._recent_stars)
        return self._averse(query)

    def activity(self, activity: Activity) -> Query:
        """What is filed in it and its parts, and its title, which weighs as much as two posts."""
        posts = narrow(Post.objects.visible_to(self.user), activity=activity).newest_first()
        seeds = dict.fromkeys(posts.values_list("resource", flat=True)[:ACTIVITY_POSTS_USED], 1.0)
        topic = f"{activity.name}\n{activity.description}"
        return self._averse(Query(seeds=seeds, topic=topic, tags=_tags_named(activity.name), topic_weight=2))

    def resource(self, resource: int) -> Query:
        return self._averse(Query(seeds={resource: 1}))

    def topic(self, topic: str) -> Query:
        return self._averse(Query(topic=topic, tags=_tags_named(topic)))

    @property
    def _recent_stars(self) -> dict[int, int]:
        return dict(list(self.stars.items())[-RATINGS_USED:])

    def _averse(self, query: Query) -> Query:
        disliked = explore.dislikes(self._recent_stars)
        seeds = {pk: weight for pk, weight in query.seeds.items() if pk not in disliked}
        return replace(query, seeds=seeds or query.seeds, dislikes=disliked)


def _tags_named(topic: str) -> list[int]:
    """Tags of any type that are the topic, or a part of it between commas.

    Some may be only on hidden posts. The viewer's corpus does not know those, so they change nothing.
    """
    keys = {caseless(one_line(part)) for part in [topic, *topic.split(",")]}
    return list(Tag.objects.filter(key__in=keys).order_by("pk").values_list("pk", flat=True))
