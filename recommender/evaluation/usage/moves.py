"""Predicting the next resource of a sitting from earlier events only."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recommender.sparse import Floats
from recommender.usage.relations import MIN_LEARNERS
from recommender.usage.sessions import Log, Sessions, changes, steps
from recommender.usage.succession import PLAIN, TUNED, Form, Succession

TOP = 10
DAY = 86_400
POPULAR = "most popular"
FORMS = {
    POPULAR: PLAIN._replace(halved_after_days=math.inf, recent=1e12),
    "Markov": PLAIN._replace(halved_after_days=math.inf, recent=1e-6),
    "Markov + recent": PLAIN,
    "default": TUNED,
}
"""The first two are the formula's extremes. Ties in the chain go to the more popular resource."""


class Move(NamedTuple):
    excluded: tuple[int, ...]
    """What is no candidate. The last of them is where the move begins."""
    target: int
    second: int


def moves_in(log: Log, *, only_onward: bool) -> list[Move]:
    """With `only_onward`, nothing that the sitting has been to is a candidate or a target."""
    events, numbers = steps(log)
    rows = zip(log.resources[events].tolist(), log.seconds[events].tolist(), changes(numbers), strict=True)
    found, opened = [], list[int]()
    for resource, second, begins in rows:
        if begins:
            opened = []
        elif not (only_onward and resource in opened):
            found.append(Move(tuple(opened if only_onward else opened[-1:]), resource, second))
        opened.append(resource)
    return found


def reciprocal_ranks(train: Log, moves: Sequence[Move], form: Form) -> Floats:
    """0 for a target that is not in the first ten, and for a move from or to a resource that is new."""
    sessions = Sessions.of(train)
    succession = Succession.fit(train, sessions, form)
    places = {resource: place for place, resource in enumerate(sessions.resources.tolist())}
    limit = TOP + max((len(move.excluded) for move in moves), default=0)
    sources = {move.excluded[-1] for move in moves} & places.keys()
    lists = {each: sessions.resources[succession.after(places[each], limit)[0]].tolist() for each in sources}
    return np.array([_reciprocal_rank(lists.get(move.excluded[-1], []), move) for move in moves])


def _reciprocal_rank(ranking: Sequence[int], move: Move) -> float:
    shown = [resource for resource in ranking if resource not in move.excluded][:TOP]
    return 1 / (shown.index(move.target) + 1) if move.target in shown else 0


def after_a_cut(log: Log, cut: int, form: Form) -> Floats:
    """Fitted once, on the resources that enough learners had opened before that second."""
    moves = moves_in(log.take(log.seconds >= cut), only_onward=True)
    return reciprocal_ranks(log.take(log.seconds < cut).supported(MIN_LEARNERS), moves, form)


def day_by_day(log: Log, form: Form) -> Floats:
    """Fitted each day on the days before, with no minimum, as for material that a teacher published."""
    return np.concatenate([[], *(reciprocal_ranks(train, moves, form) for train, moves in _days(log))])


def _days(log: Log) -> Iterator[tuple[Log, list[Move]]]:
    by_day: dict[int, list[Move]] = {}
    for move in moves_in(log, only_onward=False):
        by_day.setdefault(move.second // DAY, []).append(move)
    for day, moves in sorted(by_day.items()):
        yield log.take(log.seconds < day * DAY), moves
