"""An activity is due within three days, or was in the last week, and no learner has filed anything in it."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from crokodil.teaching.alerts.situation import Finding, Situation

BEFORE, AFTER = timedelta(days=3), timedelta(days=7)
_EVENTS_SHOWN = 20


def find(situation: Situation) -> Iterator[Finding]:
    ledger, trace = situation.ledger, situation.trace
    for pk, goal in ledger.goals.items():
        if not (goal.due_on and -BEFORE <= situation.today - goal.due_on <= AFTER):
            continue
        if not ledger.is_done(pk) and ledger.assigned_to(pk) and ledger.is_empty(pk):
            branch = [part.pk for part, _depth in ledger.forest.walk(goal.activity)]
            events = np.sort(trace["id"][np.isin(trace["activity"], branch)])[-_EVENTS_SHOWN:]
            urgency = (situation.today - goal.due_on).days
            yield Finding(events.tolist(), urgency, key=f"activity {pk} {goal.due_on}", activity=pk)
