"""What the rules look at, and what they answer."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Q
from django.utils import timezone

from crokodil.core.days import midnight
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Holiday
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome
from crokodil.usage.traces import Mask, Trace

LOOKS_BACK = timedelta(days=35)
GRACE = timedelta(minutes=5)
"""How long a learner has to find something, or to take the round that is offered, before an alert."""


@dataclass(frozen=True)
class Finding:
    events: Sequence[int]
    urgency: float
    key: str = ""
    """Tells it from others of its kind. Without one, it is the alert with which it shares events."""
    learner: int | None = None
    activity: int | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Situation:
    ledger: Ledger
    now: datetime
    answered: Collection[int] = ()
    """The events of alerts for which a teacher has added material."""

    @cached_property
    def holidays(self) -> list[Holiday]:
        return list(self.ledger.group.holidays.filter(last_day__gte=self.today - LOOKS_BACK))

    @property
    def today(self) -> date:
        return timezone.localdate(self.now)

    @property
    def is_holiday(self) -> bool:
        return any(holiday.first_day <= self.today <= holiday.last_day for holiday in self.holidays)

    @cached_property
    def trace(self) -> Trace:
        """What members did here, holidays included. Imported logs are left out."""
        members = self.ledger.members
        trace = self.ledger.trace_of(Q(at__range=(self.now - LOOKS_BACK, self.now)))
        return trace.where(np.isin(trace["user"], list(members)))

    def in_term(self, trace: Trace) -> np.ndarray:
        is_in_term = np.ones(len(trace), bool)
        for holiday in self.holidays:
            first, after = midnight(holiday.first_day), midnight(min(holiday.last_day, self.today), days=1)
            is_in_term &= (trace["second"] < first) | (trace["second"] >= after)
        return is_in_term

    def recent(self, period: timedelta) -> Trace:
        """What counts towards an alert about searching: in term, and not yet answered."""
        trace = self.trace
        is_new = (trace["second"] >= self.ago(period)) & ~np.isin(trace["id"], list(self.answered))
        return trace.where(is_new & self.in_term(trace))

    def ago(self, period: timedelta) -> int:
        return int((self.now - period).timestamp())

    @cached_property
    def queries(self) -> dict[int, str]:
        """By event."""
        searches = self.trace["id"][self.trace.did(Event.Action.SEARCH)].tolist()
        return dict(Event.objects.filter(id__among=searches).values_list("pk", "text"))

    @cached_property
    def outcomes(self) -> dict[int, Outcome]:
        """By search."""
        return self.ledger.outcomes(self.trace)

    def ended(self, events: Trace, outcome: Outcome) -> Mask:
        """Tell for each event whether it is a search with this outcome."""
        return np.array([self.outcomes.get(pk) is outcome for pk in events["id"].tolist()], bool)

    def place_of(self, events: Trace) -> int:
        """The activity that these events are most about, among those that all their learners have.

        The home page's searches name only the class, so for those it is where they worked in those sittings.
        """
        ledger, learners = self.ledger, set(events["user"].tolist())
        around = self.trace.where(np.isin(self.trace.sittings, events.sittings))
        for trace in (events, around):
            for activity, _count in Counter(trace["activity"].tolist()).most_common():
                is_part = activity in ledger.forest and activity != ledger.root.pk
                if is_part and learners <= ledger.assigned_to(activity):
                    return int(activity)
        return ledger.root.pk
