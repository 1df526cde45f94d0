"""Which class an event belongs to. Only that class's teachers may learn of it."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from crokodil.accounts.models import Group, User
from crokodil.library.classes import classes_with, open_to
from crokodil.library.models import Activity
from crokodil.library.models.posts import PostQuerySet
from crokodil.usage.models import Event


class Scope(NamedTuple):
    """Where in a class a learner is working."""

    group: Group
    activity: Activity

    @classmethod
    def at(cls, user: User, activity: Activity | None) -> "Scope | None":
        group = _class_at(user, activity.pk) if activity else None
        return cls(group, activity) if activity and group else None

    @property
    def posts(self) -> PostQuerySet:
        """What a search in the class looks through. Its teachers learn how many of them it found."""
        return open_to(self.group)


def record(events: Iterable[Event]) -> None:
    """Store events, each for the class in whose activity it happened."""
    events, class_at = list(events), cache(_class_at)
    for event in events:
        if event.activity_id:
            event.group = class_at(User(pk=event.user_id), event.activity_id)
    Event.objects.bulk_create(events)


def _class_at(user: User, activity: int) -> Group | None:
    """One in which the user learns."""
    return classes_with(user, activity).exclude(pk__in=Group.objects.taught_by(user)).first()
