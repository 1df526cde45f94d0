"""What a class did, day by day, or by longer steps over a longer time."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from dateutil.relativedelta import relativedelta
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.core.days import day_of, midnight
from crokodil.teaching.dashboard.tables import Table, Value
from crokodil.teaching.ledger import Ledger
from crokodil.usage.models import Event
from recommender.usage.sessions import count_distinct

_STEPS = 62
_SERIES = (
    [Event.Action.OPEN],
    [Event.Action.SEARCH],
    [Event.Action.SAVE, Event.Action.TAG, Event.Action.RATE],
    [Event.Action.OTHER],
)


@dataclass(frozen=True)
class Timeline:
    starts: list[date]
    series: dict[str, list[int]]
    """By label, the count in each step."""
    table: Table


def timeline(ledger: Ledger) -> Timeline:
    trace, today = ledger.trace, timezone.localdate()
    if ledger.since or not len(trace):
        first, last = timezone.localdate(ledger.since or timezone.now()), today
    else:
        first, last = day_of(trace["second"].min()), day_of(trace["second"].max())
    unit, starts = _steps(min(first, last - timedelta(days=6)), last)
    steps = np.searchsorted([midnight(day) for day in starts], trace["second"], side="right") - 1

    labels = [_("Opened"), _("Searched"), _("Saved, tagged or rated"), _("Other")]
    counts = [np.bincount(steps[trace.did(*actions)], minlength=len(starts)).tolist() for actions in _SERIES]
    series = dict(zip(labels, counts if any(counts[-1]) else counts[:-1], strict=False))
    active = count_distinct(steps, trace["user"], len(starts)).tolist()
    rows: list[list[Value]] = [list(row) for row in zip(starts, *series.values(), active, strict=True)]
    table = Table(
        "over-time",
        _("Activity over time"),
        [unit, *series, _("Learners at work")],
        rows if len(trace) else [],
        empty=_("Nothing happened in the class’s activities in this period."),
    )
    return Timeline(starts, series, table)


def _steps(first: date, last: date) -> tuple[str, list[date]]:
    days = (last - first).days
    if days < _STEPS:
        unit, step = _("Day"), relativedelta(days=1)
    elif days < 7 * _STEPS:
        unit, step, first = _("Week from"), relativedelta(weeks=1), first - timedelta(days=first.weekday())
    elif days < 30 * _STEPS:
        unit, step, first = _("Month from"), relativedelta(months=1), first.replace(day=1)
    else:
        unit, step, first = _("Year from"), relativedelta(years=1), first.replace(month=1, day=1)
    starts = [first]
    while starts[-1] + step <= last:
        starts.append(starts[-1] + step)
    return unit, starts
