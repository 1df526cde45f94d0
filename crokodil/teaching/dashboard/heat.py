"""How much each learner has done in each activity."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from crokodil.core.days import day_of
from crokodil.library.models import Activity
from crokodil.teaching.dashboard.tables import Cell, Table, Value, learner_cells, link_cell
from crokodil.teaching.ledger import Ledger
from recommender.sparse import ABSENT, Ints

COLUMNS = 12
"""Activities are split into their parts as long as that makes no more columns than this."""
LINKS, SHADES = 20, 4


class Column(NamedTuple):
    activity: Activity
    is_whole: bool
    """Else its parts have columns of their own."""


def heat_map(ledger: Ledger, inside: Activity | None = None, period: str = "") -> Table:
    """An activity without parts is split into its links. So is a course that is all that a class has."""
    trace, learners = ledger.trace, ledger.learners
    used = np.unique(trace["activity"]).tolist()
    if not inside and not ledger.members and len(used) == 1 and used[0] in ledger.forest:
        inside = ledger.forest[used[0]]
    is_leaf = inside and not ledger.forest.children(inside)
    headings, places = (
        _by_link(ledger, inside) if inside and is_leaf else _by_activity(ledger, inside, period)
    )

    counted = places != ABSENT
    rows = _places(trace["user"][counted], {pk: at for at, pk in enumerate(learners)})
    counts = np.zeros((len(learners), len(headings)), np.int64)
    np.add.at(counts, (rows, places[counted]), 1)
    latest = np.zeros(len(learners), np.int64)
    np.maximum.at(latest, rows, trace["second"][counted])

    shown = [at for at, (_cell, is_kept) in enumerate(headings) if is_kept or counts[:, at].any()]
    names, cells = learner_cells(ledger.group, learners).values(), _shaded(counts[:, shown])
    body: list[list[Value]] = [
        [name, sum(row), *map(cells.__getitem__, row), day_of(second) if second else ""]
        for name, row, second in zip(names, counts[:, shown].tolist(), latest.tolist(), strict=True)
    ]
    return Table(
        "heat-map",
        _("Who works where"),
        [_("Learner"), _("All"), *(headings[at][0] for at in shown), _("Last active")],
        body,
        empty=_("Nobody has joined yet. Give the class’s join code to your learners."),
        hint=_("Events such as searching, opening, saving and rating. A stronger colour is more."),
    )


Headings = list[tuple[Cell, bool]]
"""Each with whether its column is shown even if it is empty."""


def _by_activity(ledger: Ledger, inside: Activity | None, period: str) -> tuple[Headings, Ints]:
    """Also each event's column."""
    columns = _columns(ledger, inside)
    places = _columns_of(ledger, columns)
    if not inside:  # What was done in an activity that is gone counts for the class in general.
        places[places == ABSENT] = 0
    return [(_heading(ledger, column, period), column.is_whole) for column in columns], places


def _by_link(ledger: Ledger, activity: Activity) -> tuple[Headings, Ints]:
    """The most used, in the order of their first use."""
    trace = ledger.trace
    is_here = trace["activity"] == activity.pk
    uses = trace.where(is_here & (trace["resource"] != ABSENT))
    most = {pk for pk, _count in Counter(uses["resource"].tolist()).most_common(LINKS)}
    links = [pk for pk in dict.fromkeys(uses["resource"][np.argsort(uses["id"])].tolist()) if pk in most]
    places = _places(trace["resource"], {pk: at for at, pk in enumerate(links)})
    places[places == ABSENT] = len(links)
    posts = ledger.posts_for(links)
    cells = [link_cell(posts.get(pk)) for pk in links]
    headings = [(cell._replace(text=Truncator(cell.text).chars(40)), True) for cell in cells]
    return [*headings, (Cell(_("Everything else")), False)], np.where(is_here, places, ABSENT)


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
    if activity == ledger.root:
        return Cell(_("In general"))
    if not column.is_whole:
        return Cell(_("%s, in general") % activity.name)
    query = {"in": activity.pk, "period": period}
    return Cell(activity.name, reverse("class", args=[ledger.group.pk], query=query, fragment="heat-map"))
