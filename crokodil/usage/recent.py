"""Where a learner left off."""

from collections.abc import Collection
from datetime import timedelta

import numpy as np
from django.db.models import Max
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome, judge
from crokodil.usage.traces import Trace, read
from recommender.usage.searches import terms
from recommender.usage.sessions import GAP

KEEPS_SEARCHING = 3
"""After so many searches in vain in one sitting, with nothing saved or liked, a learner is offered help."""
_SITTING_EVENTS = 50


def activities_to_continue(user: User) -> list[Activity]:
    """Those not done, latest worked in first. Of the rest, shared goals come before imported folders."""
    last_event = dict(user.events.exclude(activity=None).values_list("activity").annotate(Max("pk")))
    forest = Forest.visible_to(user)
    candidates = []
    for activity, _depth in forest.walk():
        lineage = forest.lineage(activity.pk)
        if not any(step.done for step in lineage):
            is_shared = lineage[0].owner_id != user.pk
            candidates.append(
                ((last_event.get(activity.pk, 0), is_shared, bool(activity.description)), activity)
            )
    return [activity for _rank, activity in sorted(candidates, key=lambda pair: pair[0], reverse=True)]


def last_activity(user: User) -> Activity | None:
    """Where the learner filed their latest save, if they did and can still go on there."""
    pk = (
        user.events.filter(action=Event.Action.SAVE)
        .order_by("-at", "-pk")
        .values_list("activity", flat=True)
        .first()
    )
    return Activity.objects.visible_to(user).filter(pk=pk, done=False).first() if pk else None


def current_sitting(user: User) -> list[Event]:
    """The latest events since the user's last pause, oldest first."""
    sitting, later = [], timezone.now()
    for event in user.events.order_by("-at", "-pk")[:_SITTING_EVENTS]:
        if later - event.at > timedelta(seconds=GAP):
            break
        sitting.append(event)
        later = event.at
    return sitting[::-1]


def opened_in(sitting: list[Event], activities: Collection[int] | None = None) -> list[int]:
    opens = (event for event in sitting if event.action == Event.Action.OPEN)
    return [
        e.resource_id for e in opens if e.resource_id and (activities is None or e.activity_id in activities)
    ]


def keeps_searching(user: User) -> bool:
    sitting = {event.pk: event for event in current_sitting(user)}
    if sum(event.action == Event.Action.SEARCH for event in sitting.values()) < KEEPS_SEARCHING:
        return False
    trace = Trace.of(read(Event.objects.filter(id__among=sitting)))
    outcomes = judge(trace)
    since = trace["id"][np.flatnonzero(trace.is_success).max(initial=-1) + 1 :].tolist()
    tried = {terms(sitting[pk].text) for pk in since if outcomes.get(pk) is Outcome.IN_VAIN}
    return len(tried) >= KEEPS_SEARCHING
