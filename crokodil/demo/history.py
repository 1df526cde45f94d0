"""What the demo's class has done in the last weeks. Its alerts and relations are computed from this."""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from crokodil.accounts.models import Group, Membership, User
from crokodil.demo import cast
from crokodil.library.classes import activities_of, open_to
from crokodil.library.models import Activity, Post
from crokodil.library.search.results import search
from crokodil.usage.models import Event
from crokodil.usage.scopes import record

_LESSONS = (24, 22, 21, 17, 15, 14, 13, 10, 8, 7, 6, 3, 2, 1)
"""How many days ago."""
_ATTENDANCE, _STEP = 0.8, timedelta(minutes=3)


class Step(NamedTuple):
    action: Event.Action
    resource: int | None = None
    text: str = ""
    value: int | None = None


def add_history(group: Group, users: dict[str, User]) -> None:
    now = timezone.now()
    saved_at = Post.objects.filter(pk=OuterRef("post")).values("saved_at")
    Event.objects.exclude(post=None).update(at=Subquery(saved_at))
    Membership.objects.exclude(user=users[cast.NEWCOMER]).update(joined_at=now - timedelta(days=28))
    places = {activity.name: activity for activity in activities_of(group)}
    events = list(_lessons(places, users, now))
    for username, minutes_ago, name, script in cast.SITTINGS:
        steps = [_step(line, users[username], group, places[name]) for line in script]
        events += _sitting(users[username], places[name], now - timedelta(minutes=minutes_ago), steps)
    record(events)


def _lessons(places: dict[str, Activity], users: dict[str, User], now: datetime) -> Iterator[Event]:
    """In each, a learner reads most of one activity's links in order, and perhaps rates some like them."""
    chance = random.Random(9)
    links = {name: _links(activity) for name, activity in places.items()}
    for username, (absent_for, names) in cast.READING.items():
        for days in _LESSONS:
            if days > absent_for and chance.random() < _ATTENDANCE:
                name = chance.choice(names)
                steps = [Step(Event.Action.OPEN, pk) for pk in links[name] if chance.random() < 0.85]
                if chance.random() < 0.25:
                    alike = _alike(links[name])
                    rated = chance.sample(alike, min(3, len(alike)))
                    steps += [
                        Step(Event.Action.RATE, pk, value=chance.choice([2, 3, 4, 5, 5])) for pk in rated
                    ]
                start = now - timedelta(days=days, minutes=chance.randrange(30))
                yield from _sitting(users[username], places[name], start, steps)


def _links(activity: Activity) -> list[int]:
    filed = Post.objects.filter(filings__activity__in=Activity.objects.at_or_below(activity)).order_by("pk")
    return list(dict.fromkeys(filed.values_list("resource", flat=True)))


def _alike(resources: Sequence[int]) -> list[int]:
    """Other links of the catalogue with one of the tags that learners gave to these."""
    tags = Post.objects.filter(resource__in=resources, owner__is_active=True).values("taggings__tag")
    others = User.objects.catalogue().posts.filter(taggings__tag__in=tags).exclude(resource__in=resources)
    return list(dict.fromkeys(others.order_by("pk").values_list("resource", flat=True)))[:4]


def _step(line: str | int, user: User, group: Group, activity: Activity) -> Step:
    if isinstance(line, int):
        return Step(Event.Action.OPEN, _links(activity)[line])
    return Step(Event.Action.SEARCH, text=line, value=len(search(user, open_to(group), line).listing.first))


def _sitting(user: User, activity: Activity, start: datetime, steps: Sequence[Step]) -> Iterator[Event]:
    for number, (action, resource, text, value) in enumerate(steps):
        at = start + number * _STEP
        yield Event(
            user=user, activity=activity, at=at, action=action, resource_id=resource, text=text, value=value
        )
