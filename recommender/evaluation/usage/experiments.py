"""The paper's three experiments against metadata similarity, and the prediction of the next resource."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

import numpy as np

from recommender.evaluation.usage import moves
from recommender.evaluation.usage.groups import Grouping, grouping
from recommender.evaluation.usage.metadata import Description, Metadata
from recommender.evaluation.usage.pairs import TOP_PAIRS, Agreement, agreement
from recommender.sparse import Floats, Ints
from recommender.usage import conductance, conjoint, cooccurrence
from recommender.usage.nearest import nearest
from recommender.usage.relations import MIN_LEARNERS, Relations
from recommender.usage.sessions import Log, Sessions
from recommender.usage.similarities import DEFAULT, SIMILARITIES
from recommender.usage.space import Space

FEWEST_RESOURCES = 10
"""A log or course with fewer that enough learners opened is too small for the three experiments."""
ALPHAS = 0.2, 0.3, 0.4
SHUFFLED = "default, shuffled"

Row = TypeVar("Row", Agreement, Grouping)


@dataclass(frozen=True)
class Study:
    logs: Sequence[Log]
    """One for each course, or one for all."""
    descriptions: Mapping[int, Description]
    is_of_courses: bool


class Outcome(NamedTuple):
    """Of one log."""

    resources: int
    pairs: dict[str, Agreement]
    groups: dict[str, Grouping]
    orders: dict[str, Grouping]


@dataclass(frozen=True)
class Findings:
    outcomes: Sequence[Outcome]
    cut: int | None
    """The second from which moves were predicted. None if they were predicted day by day."""
    ranks: Mapping[str, Floats]
    """By method, each move's reciprocal rank."""


def run(study: Study, seed: int, progress: Callable[[str], None]) -> Findings:
    outcomes = []
    for number, log in enumerate(study.logs, 1):
        progress(f"Relating the resources of log {number} of {len(study.logs)}")
        if len(relations := Relations.fit(log)) >= FEWEST_RESOURCES:
            metadata = Metadata.of(study.descriptions, relations.resources)
            outcomes.append(_outcome(Sessions.of(log.supported(MIN_LEARNERS)), relations, metadata, seed))
    progress("Predicting moves")
    cut = None if study.is_of_courses else cut_of(study.logs[0])
    ranks = {
        name: np.concatenate(
            [
                moves.day_by_day(log, form) if cut is None else moves.after_a_cut(log, cut, form)
                for log in study.logs
            ]
        )
        for name, form in moves.FORMS.items()
    }
    return Findings(outcomes, cut, ranks)


def cut_of(log: Log) -> int:
    """Before the latest fifth of the events, or at the start of the last calendar year if that is later."""
    year = datetime.fromtimestamp(log.seconds.max(), UTC).year
    return int(max(np.quantile(log.seconds, 0.8), datetime(year, 1, 1, tzinfo=UTC).timestamp()))


def places_of_groups(relations: Relations) -> list[Ints]:
    return [np.searchsorted(relations.resources, group) for group in relations.groups()]


def _outcome(sessions: Sessions, relations: Relations, metadata: Metadata, seed: int) -> Outcome:
    shuffle = np.random.default_rng(seed).permutation(sessions.size)
    graph, own = conjoint.graph(sessions), places_of_groups(relations)
    groups = {f"ICC, conjoint, α {alpha}": conductance.cut_up(graph, alpha) for alpha in ALPHAS}
    groups |= {DEFAULT: own, SHUFFLED: [shuffle[group] for group in own]}
    classes = list(map(cooccurrence.shown, cooccurrence.orders(sessions)))
    classes += [[]] * (cooccurrence.ORDERS - len(classes))
    orders = {f"order {order}": shown for order, shown in enumerate(classes, 1)}
    orders["order 1, shuffled"] = [shuffle[group] for group in classes[0]]
    return Outcome(
        sessions.size,
        _pairs(sessions, relations, metadata, shuffle),
        *({name: grouping(each, metadata) for name, each in found.items()} for found in (groups, orders)),
    )


def _pairs(
    sessions: Sessions, relations: Relations, metadata: Metadata, shuffle: Ints
) -> dict[str, Agreement]:
    found = {}
    for name, method in SIMILARITIES.items():
        similarity = method(sessions)
        found[name] = agreement(similarity, nearest(similarity, sessions.size, TOP_PAIRS), metadata)
    similarity = Space(sessions).similarity
    found[DEFAULT] = agreement(similarity, relations.neighbours, metadata)
    found[SHUFFLED] = agreement(similarity, relations.neighbours, metadata.reordered(shuffle))
    return found


def means(tables: Sequence[Mapping[str, Row]]) -> dict[str, list[float]]:
    """Each figure's mean over the logs that have it."""
    return {
        name: list(map(_mean, zip(*(table[name] for table in tables), strict=True))) for name in tables[0]
    }


def _mean(values: Sequence[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan
