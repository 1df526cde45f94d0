"""Three or more learners have searched for the same thing within a week, and not all with success."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from crokodil.teaching.alerts.situation import GRACE, Finding, Situation
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome
from recommender.usage.searches import shared_searches

PERIOD = timedelta(days=7)


def find(situation: Situation) -> Iterator[Finding]:
    recent = situation.recent(PERIOD)
    has_settled = (recent["value"] <= 0) | (recent["second"] <= situation.ago(GRACE))
    in_vain = recent["id"][situation.ended(recent, Outcome.IN_VAIN) & has_settled]
    searches = recent.where(recent.did(Event.Action.SEARCH) & ~situation.ended(recent, Outcome.CORRECTED))
    searches = searches.where(np.argsort(searches["id"]))
    asked = [(user, situation.queries.get(pk, "")) for pk, user in searches.rows[["id", "user"]].tolist()]
    for topic in shared_searches(asked):
        found = searches.where(np.array(topic))
        if unserved := set(found["user"][np.isin(found["id"], in_vain)]):
            yield Finding(
                found["id"].tolist(),  # The first is the query that the others are like.
                urgency=len(unserved) + float(np.mean(found["value"] == 0)),
                activity=situation.place_of(found),
            )
