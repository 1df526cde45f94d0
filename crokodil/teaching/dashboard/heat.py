"""How much each learner has done in each activity."""

from typing import NamedTuple

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _

from crokodil.library.models import Activity
from crokodil.teaching.dashboard.tables import Cell, Table, Value, day_of, learner_cells
from crokodil.teaching.ledger import Ledger
from recommender.sparse import ABSENT, Ints

COLUMNS = 12
"""Activities are split into their parts as long as that makes no more columns than this."""
SHADES = 4


class Column(NamedTuple):
    activity: Activity
    is_whole: bool
    """Else its parts have columns of their own."""


def heat_map(ledger: Ledger, inside: Activity | None = None, period: str = "") -> Table:
    trace, learners = ledger.trace, ledger.learners
    columns = _columns(ledger, inside)
    rows, places = (
        _places(trace["user"], {pk: at for at, pk in enumerate(learners)}),
        _columns_of(ledger, columns),
    )
    if not inside:  # What was done in an activity that is gone counts for the class in general.
        places[places == ABSENT] = 0
    counted = places != ABSENT
    counts = np.zeros((len(learners), len(columns)), np.int64)
    np.add.at(counts, (rows[counted], places[counted]), 1)
    latest = np.zeros(len(learners), np.int64)
    np.maximum.at(latest, rows[counted], trace["second"][counted])

    shown = [at for at, column in enumerate(columns) if column.is_whole or counts[:, at].any()]
    cells = _shaded(counts[:, shown])
    body: list[list[Value]] = [
        [name, *map(cells.__getitem__, row), sum(row), day_of(second) if second else ""]
        for name, row, second in zip(
            learner_cells(ledger.group, learners).values(),
            counts[:, shown].tolist(),
            latest.tolist(),
            strict=True,
        )
    ]
    return Table(
        "heat-map",
        _("Who works where"),
        [_("Learner"), *(_heading(ledger, columns[at], period) for at in shown), _("All"), _("Last active")],
        body,
        empty=_("Nobody has joined yet. Send the class’s join link to your learners."),
        hint=_("Searches, opened links, saves, tags and ratings. A stronger colour is more."),
    )


def _columns(ledger: Ledger, inside: Activity | None) -> list[Column]:
    """Level by level. The first is always split, and a group's tree only when it is looked into."""
    forest = ledger.forest
    level = [inside] if inside else forest.children(None)
    count, split = len(level), set()
    while level:
        below = []
        for activity in level:
            parts = forest.children(activity)
            is_first = activity == (inside or ledger.root)
            if parts and (is_first or (not activity.group_id and count + len(parts) <= COLUMNS)):
                split.add(activity.pk)
                count += len(parts)
                below += parts
        level = below
    return [
        Column(activity, activity.pk not in split)
        for activity, depth in forest.walk(inside)
        if not depth or activity.parent_id in split
    ]


def _columns_of(ledger: Ledger, columns: list[Column]) -> Ints:
    """For each event."""
    places: dict[int, int] = {}
    for at, (activity, is_whole) in enumerate(columns):
        branch = [part for part, _depth in ledger.forest.walk(activity)] if is_whole else [activity]
        places |= dict.fromkeys((part.pk for part in branch), at)
    return _places(ledger.trace["activity"], places)


def _places(ids: Ints, places: dict[int, int]) -> Ints:
    distinct, inverse = np.unique(ids, return_inverse=True)
    return np.array([places.get(pk, ABSENT) for pk in distinct.tolist()], np.int64)[inverse]


def _shaded(counts: Ints) -> dict[int, Cell]:
    """By count. The few busiest cells do not make all others pale."""
    much = np.percentile(counts[counts > 0], 95) if counts.any() else 1
    return {
        count: Cell(str(count), shade=min(SHADES, int(np.ceil(SHADES * count / much))))
        for count in np.unique(counts).tolist()
    }


def _heading(ledger: Ledger, column: Column, period: str) -> Cell:
    activity = column.activity
    if activity == ledger.root and not column.is_whole:
        return Cell(_("In general"))
    if not column.is_whole or not ledger.forest.children(activity):
        return Cell(activity.name)
    query = {"in": activity.pk, "period": period}
    return Cell(activity.name, reverse("class", args=[ledger.group.pk], query=query, fragment="heat-map"))
