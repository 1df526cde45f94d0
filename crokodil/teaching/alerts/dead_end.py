"""Three or more learners opened the same links in turn while looking for something, and found nothing.

Reading a teacher's links in order is no dead end. So a learner counts only if they also searched in vain or
went back in that sitting, and have saved or liked nothing since; and they must be most of the path's takers.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby, pairwise

import numpy as np

from crokodil.teaching.alerts.situation import GRACE, Finding, Situation
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome
from crokodil.usage.traces import Trace

PERIOD = timedelta(days=7)
MIN_LEARNERS, MIN_STEPS, MAX_STEPS = 3, 2, 5
_STEPS_READ = 200

Path = tuple[int, ...]


def find(situation: Situation) -> Iterator[Finding]:
    recent = situation.recent(PERIOD)
    takers: dict[Path, set[int]] = defaultdict(set)
    in_vain: dict[Path, dict[int, Trace]] = defaultdict(dict)
    for own in recent.by_user():
        learner, last_success = int(own["user"][0]), own.sittings[own.is_success].max(initial=-1)
        for sitting in own.by_sitting():
            steps = _steps(sitting)
            is_vain = sitting.sittings[0] > last_success and _is_looking(situation, sitting, steps)
            for path in _paths(steps):
                takers[path].add(learner)
                if is_vain:
                    in_vain[path][learner] = sitting

    told: set[frozenset[int]] = set()
    for path, sittings in sorted(in_vain.items(), key=lambda pair: (-len(pair[1]), -len(pair[0]), pair[0])):
        moves = set(map(frozenset, pairwise(path)))
        if len(sittings) >= MIN_LEARNERS and 2 * len(sittings) > len(takers[path]) and not moves & told:
            told |= moves
            events = recent.where(np.isin(recent.sittings, [each.sittings[0] for each in sittings.values()]))
            events = events.where(
                situation.ended(events, Outcome.IN_VAIN) | np.isin(events["resource"], path)
            )
            yield Finding(
                events["id"].tolist(),
                len(sittings),
                activity=situation.place_of(events),
                facts={"path": path},
            )


def _steps(sitting: Trace) -> list[int]:
    opened = sitting["resource"][sitting.did(Event.Action.OPEN)].tolist()
    return [resource for resource, _repeats in groupby(opened)][:_STEPS_READ]


def _is_looking(situation: Situation, sitting: Trace, steps: list[int]) -> bool:
    has_waited = sitting["second"][-1] <= situation.ago(GRACE)
    has_gone_back = len(set(steps)) < len(steps)
    return bool(has_waited and (has_gone_back or situation.ended(sitting, Outcome.IN_VAIN).any()))


def _paths(steps: list[int]) -> set[Path]:
    lengths = range(MIN_STEPS, MAX_STEPS + 1)
    return {tuple(steps[at : at + length]) for length in lengths for at in range(len(steps) - length + 1)}
