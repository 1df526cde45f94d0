"""Since a learner last did anything, most of the class has been at work on three days or more.

Only the class's own days count, so a holiday or a weekly lesson makes nobody look quiet.
"""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
from django.db.models import Q

from crokodil.core.days import midnight
from crokodil.teaching.alerts.situation import LOOKS_BACK, Finding, Situation

DAYS_MISSED = 3
AT_LEAST = timedelta(days=4)
"""From the learner's last event to the last of most of the others."""
_MIN_CLASS, _EVENTS_SHOWN = 3, 5


def find(situation: Situation) -> Iterator[Finding]:
    members, trace = list(situation.ledger.members), situation.trace
    if len(members) < _MIN_CLASS:
        return
    starts = np.array([midnight(situation.today, -back) for back in range(LOOKS_BACK.days, -1, -1)])
    in_term = trace.where(situation.in_term(trace))
    was_active = np.zeros((len(members), len(starts)), bool)
    was_active[np.searchsorted(np.sort(members), in_term["user"]), _day(starts, in_term["second"])] = True

    own = {int(each["user"][0]): each for each in trace.by_user()}
    latest = [each["second"][-1] for each in in_term.by_user()]
    class_at_work = _of_most([*latest, *[0] * (len(members) - len(latest))])
    seats = situation.ledger.group.memberships.filter(user__id__among=members)
    for learner, joined_at in seats.order_by("user").values_list("user", "joined_at"):
        last = own[learner]["second"][-1] if learner in own else joined_at.timestamp()
        missed = _of_most(was_active[:, starts > last].sum(axis=1))
        if missed >= DAYS_MISSED and class_at_work - last >= AT_LEAST.total_seconds():
            shown = own[learner] if learner in own else situation.ledger.trace_of(Q(user=learner))
            ids = shown["id"][::-1][:_EVENTS_SHOWN].tolist()
            yield Finding(ids, missed, key=f"learner {learner}", learner=learner, facts={"days": missed})


def _day(starts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return (np.searchsorted(starts, seconds, side="right") - 1).clip(min=0)


def _of_most(values: np.ndarray | list[int]) -> int:
    """The highest number that more than half of the values reach."""
    return int(np.sort(values)[(len(values) - 1) // 2])
