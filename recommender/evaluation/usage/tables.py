"""Findings as sentences and tables, which the terminal and the report share."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from recommender.evaluation.tables import Table, as_text
from recommender.evaluation.usage.experiments import FEWEST_RESOURCES, Findings, means
from recommender.usage.relations import MIN_LEARNERS

_PAIRS = (
    "Pearson compares usage with metadata similarity over all pairs. Top 100 is the share of the most "
    "similar pairs that have a category in common, and P@10 that of each resource’s ten neighbours."
)
_GROUPS = (
    "Lift is the groups’ metadata similarity over that of all pairs, and coverage the share of resources "
    "in a group of three or more. The t-test share rewards large groups, so read it beside those."
)
_ORDERS = "Each order’s classes are the contexts of the next. A small log has none left after a few."


class Section(NamedTuple):
    title: str
    introduction: str
    table: Table | None
    plotted: str = ""
    """The column that a report draws."""


def sections(findings: Findings) -> list[Section]:
    if not (outcomes := findings.outcomes):
        why = f"Skipped. Fewer than {FEWEST_RESOURCES} resources were opened by {MIN_LEARNERS} or more users."
        return [Section("Usage against metadata", why, None), _next(findings)]
    caption = f"{sum(each.resources for each in outcomes):,} resources with {MIN_LEARNERS} or more users"
    if len(outcomes) > 1:
        caption = f"Means over {len(outcomes)} courses, which have {caption}"
    rows = [[name, *map(_figure, row)] for name, row in means([each.pairs for each in outcomes]).items()]
    pairs = Table(caption, ["Method", "Pearson", "Top 100", "P@10"], rows)
    groups = _groupings(caption, means([each.groups for each in outcomes]))
    orders = _groupings(caption, means([each.orders for each in outcomes]))
    return [
        Section("Usage context profiles", _PAIRS, pairs, "Pearson"),
        Section("Conjoint usage and its groups", _GROUPS, groups, "Lift"),
        Section("Higher-order co-occurrence", _ORDERS, orders, "Lift"),
        _next(findings),
    ]


def _groupings(caption: str, groupings: Mapping[str, Sequence[float]]) -> Table:
    rows = [
        [name, f"{round(groups, 1):,g}", _figure(significant, ".0%"), _figure(lift, ".1f"), f"{coverage:.0%}"]
        for name, (groups, significant, lift, coverage) in groupings.items()
    ]
    return Table(caption, ["Method", "Groups", "t-test share", "Lift", "Coverage"], rows)


def _next(findings: Findings) -> Section:
    title, count = "The next resource", len(next(iter(findings.ranks.values())))
    if not count:
        return Section(title, "Skipped. There are no moves to predict.", None)
    protocol = "Each course is fitted every day on the days before, with no minimum of users."
    if findings.cut is not None:
        protocol = (
            f"Fitted before {datetime.fromtimestamp(findings.cut, UTC):%Y-%m-%d %H:%M} UTC, and tested on "
            "later moves to a resource that the sitting had not been to."
        )
    rows = [[name, _figure((each > 0).mean()), _figure(each.mean())] for name, each in findings.ranks.items()]
    table = Table(f"{count:,} moves", ["Method", "HR@10", "MRR@10"], rows)
    return Section(title, f"{protocol} A move from or to an unknown resource is a miss.", table, "HR@10")


def _figure(value: float, form: str = ".3f") -> str:
    return "n/a" if math.isnan(value) else f"{value:z{form}}"


def findings_as_text(findings: Findings) -> str:
    return "\n\n".join(
        f"{title}\n{introduction}" + (f"\n\n{as_text(table)}" if table else "")
        for title, introduction, table, _ in sections(findings)
    )
