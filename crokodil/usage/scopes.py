"""Which class an event belongs to. Only that class's teachers may learn of it."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import cache
from typing import NamedTuple

from crokodil.accounts.models import Group, User
from crokodil.library.classes import classes_learnt_in, open_to
from crokodil.library.models import Activity, Audience, Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.usage.models import Event


class Scope(NamedTuple):
    """Where in a class a learner is working."""

    group: Group
    activity: Activity

    @classmethod
    def at(cls, user: User, activity: Activity | None) -> "Scope | None":
        group = classes_learnt_in(user, activity.pk).first() if activity else None
        return cls(group, activity) if activity and group else None

    @property
    def posts(self) -> PostQuerySet:
        """What a search in the class looks through. Its teachers learn how many of them it found."""
        return open_to(self.group)


def record(events: Iterable[Event]) -> None:
    """Store each event for the class in whose activity it happened, or once for each of several."""

    @cache
    def classes_at(user: int, activity: int) -> list[Group]:
        return list(classes_learnt_in(User(pk=user), activity))

    @cache
    def filings_of(post: Post) -> list[int]:
        return list(post.filings.order_by("-pk").values_list("activity", flat=True))

    stored = []
    for event in events:
        places = {
            group: place for place in _places(event, filings_of) for group in classes_at(event.user_id, place)
        }
        for group, place in places.items():
            stored.append(copy(event))
            stored[-1].group, stored[-1].activity_id = group, place
        stored += [] if places else [event]
    Event.objects.bulk_create(stored)


def _places(event: Event, filings_of: Callable[[Post], list[int]]) -> list[int]:
    """What is done with a private post stays nobody's business, even if the post is shared later."""
    if not event.activity_id or (event.post and event.post.audience == Audience.PRIVATE):
        return []
    if event.post and event.action == Event.Action.TAG:
        return filings_of(event.post)
    return [event.activity_id]
