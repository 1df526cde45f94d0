"""A learner has made three different searches in vain in one sitting, and saved or liked nothing since.

On real logs this alone does not tell who finds a task hard, but distance from the goal does. So the
learner is offered a round first, and those who are farthest from a goal come first.
"""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np

from crokodil.teaching.alerts.situation import GRACE, Finding, Situation
from crokodil.teaching.models import Goal
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome
from crokodil.usage.recent import KEEPS_SEARCHING
from crokodil.usage.relations import relations_of
from crokodil.usage.traces import Trace
from recommender.usage.searches import terms

PERIOD = timedelta(days=3)
_WITHOUT_A_GOAL = 0.5


def find(situation: Situation) -> Iterator[Finding]:
    targets = [goal.target_id for goal in situation.ledger.goals.values() if goal.target_id]
    recent = situation.recent(PERIOD)
    for own in recent.by_user():
        has_found = own.is_success | (own.did(Event.Action.OPEN) & np.isin(own["resource"], targets))
        since = own.where(slice(np.flatnonzero(has_found).max(initial=-1) + 1, None))
        runs = [run for run in since.by_sitting() if _has_tried_enough(situation, run)]
        if runs and situation.ended(since, Outcome.IN_VAIN)[since.did(Event.Action.SEARCH)][-1]:
            run = runs[-1]
            is_told = situation.ended(run, Outcome.IN_VAIN) | ~run.did(Event.Action.SEARCH)
            yield _finding(situation, run.where(is_told))


def _has_tried_enough(situation: Situation, run: Trace) -> bool:
    searches = run["id"][situation.ended(run, Outcome.IN_VAIN) & (run["second"] <= situation.ago(GRACE))]
    return len({terms(situation.queries.get(pk, "")) for pk in searches.tolist()}) >= KEEPS_SEARCHING


def _finding(situation: Situation, run: Trace) -> Finding:
    activity, learner = situation.place_of(run), int(run["user"][0])
    goal = situation.ledger.goal_over(activity)
    facts = _distance(situation, run, goal) if goal else {}
    first = situation.trace["id"][np.searchsorted(situation.trace.sittings, run.sittings[0])]
    return Finding(
        run["id"].tolist(),
        urgency=facts.get("distance", _WITHOUT_A_GOAL) + len(run) / 1000,
        key=f"sitting {first}",
        learner=learner,
        activity=activity,
        facts=facts,
    )


def _distance(situation: Situation, run: Trace, goal: Goal) -> dict[str, Any]:
    """From 0 to 1: how unlike the class uses the last link opened and the goal's, if it has used both.

    Otherwise, the share of the searches that have no word of the goal.
    """
    opened = run["resource"][run.did(Event.Action.OPEN)].tolist()
    relations = relations_of(situation.ledger.group) if opened and goal.target_id else None
    if relations and goal.target_id and (cosine := relations.cosine(opened[-1], goal.target_id)) is not None:
        # Among a few links the embedding says little, and whether they are used together says more.
        together = dict(relations.used_with(goal.target_id)).get(opened[-1], 0)
        return {"by": "usage", "distance": round(1 - max(cosine, together), 2)}
    target = situation.ledger.posts_for([goal.target_id] if goal.target_id else []).values()
    if not (aim := " ".join([goal.statement, *(post.title for post in target)]).strip()):
        return {}
    wanted = terms(f"{goal.activity.name} {aim}")
    searches = [situation.queries.get(pk, "") for pk in run["id"][run.did(Event.Action.SEARCH)].tolist()]
    astray = sum(wanted.isdisjoint(terms(query)) for query in searches)
    return {"by": "words", "distance": round(astray / len(searches), 2)}
