"""Which class an event belongs to. Only that class's teachers may learn of it."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from crokodil.accounts.models import Group, User
from crokodil.library.classes import classes_with
from crokodil.library.models import Activity
from crokodil.usage.models import Event


class Scope(NamedTuple):
    """Where in a class a learner is working."""

    group: Group
    activity: Activity

    @classmethod
    def at(cls, user: User, activity: Activity | None) -> "Scope | None":
        group = activity and classes_with(user, activity).first()
        return cls(group, activity) if activity and group else None


def record(events: Iterable[Event]) -> None:
    """Store events, each for the class in whose activity it happened."""

    @cache
    def class_of(user: int, activity: int) -> Group | None:
        return classes_with(User(pk=user), activity).first()

    events = list(events)
    for event in events:
        if event.activity_id:
            event.group = class_of(event.user_id, event.activity_id)
    Event.objects.bulk_create(events)
