"""A table of events as the recommender reads it, and the folder around it as a study."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.core.exceptions import ValidationError

from crokodil.core.commands import Progress
from crokodil.exchange.dataset_tables import table_rows
from crokodil.exchange.values import read_time, unix_time
from recommender.evaluation.usage.experiments import Study
from recommender.evaluation.usage.metadata import Description
from recommender.sparse import ABSENT, Index, Ints
from recommender.usage.sessions import Log
from recommender.words import split_words

AUTOMATIC = "course activity completion updated"
"""Moodle logs this action under a learner who did nothing."""


class _Event(NamedTuple):
    user: str
    course: str
    resource: str | None
    task: str
    time: float


@dataclass(frozen=True)
class Events:
    log: Log
    resources: list[str]
    """Their names, by id, in alphabetical order."""
    courses: Ints | None


def find_table(folder: Path, name: str) -> Path | None:
    return next(filter(Path.is_file, (folder / f"{name}.csv.gz", folder / f"{name}.csv")), None)


def is_usage_folder(path: Path) -> bool:
    """It has events, and no posts."""
    return bool(find_table(path, "events")) and not any(find_table(path, n) for n in ("train", "assignments"))


def read_events(path: Path, progress: Progress, staff: Collection[tuple[str, str]] = ()) -> Events:
    """A learner is a user in one course. `staff` are pairs of a user and a course, which may be empty."""
    events = _events(path)
    if anonymous := sum(not event.user for event in events):
        progress(f"Rows left out for having no user: {anonymous:,}")
    events = [e for e in events if e.user and (e.user, e.course) not in staff and (e.user, "") not in staff]
    if not events:
        raise ValidationError(f"{path.name} has no rows of learners.")
    times = _filled(np.array([event.time for event in events]))
    resources = Index(sorted({event.resource for event in events if event.resource}))
    log = Log(
        Index[tuple[str, str]]().add_all([(event.user, event.course) for event in events]),
        resources.add_all([event.resource for event in events]),
        times.astype(np.int64),
        Index[str]().add_all([event.task for event in events]),
    )
    courses = Index(sorted({event.course for event in events})).add_all([e.course or None for e in events])
    order = _oldest_first(times)
    return Events(log.take(order), resources.added, courses[order] if (courses != ABSENT).any() else None)


def _events(path: Path) -> list[_Event]:
    with table_rows(path, "user", "resource", "time") as rows:
        return [_event(row) for row in rows if row.get("action", "").lower() != AUTOMATIC]


def _event(row: dict[str, str]) -> _Event:
    resource, course = row["resource"], row.get("course", "")
    is_home = course and resource == f"{course}-course"
    return _Event(
        row["user"], course, None if is_home else resource or None, row.get("task", ""), _time(row["time"])
    )


def _time(text: str) -> float:
    if not text:
        return np.nan
    is_stamp = len(text.partition(".")[0]) > 8
    return ((unix_time(text) if is_stamp else None) or read_time(text)).timestamp()


def _filled(times: np.ndarray) -> np.ndarray:
    """A row without a time has that of the row before it."""
    if not len(known := np.flatnonzero(~np.isnan(times))):
        return np.zeros(len(times))
    filled: np.ndarray = times[
        known[np.maximum(np.searchsorted(known, np.arange(len(times)), "right") - 1, 0)]
    ]
    return filled


def _oldest_first(times: np.ndarray) -> Ints:
    """In a file that runs from the newest to the oldest, so do the rows that share a time."""
    rows = np.arange(len(times))
    is_newest_first = times[0] > times[-1] and (np.diff(times) <= 0).all()
    return rows[::-1] if is_newest_first else np.argsort(times, kind="stable")


def read_study(folder: Path, progress: Progress) -> Study:
    events_path, resources_path = find_table(folder, "events"), find_table(folder, "resources")
    if not (events_path and resources_path):
        raise ValidationError(f"{folder} needs resources.csv.gz beside events.csv.gz, to compare usage with.")
    with table_rows(resources_path, "resource") as rows:
        described = {row["resource"]: _description(row) for row in rows}
    events = read_events(events_path, progress, _staff(find_table(folder, "labels")))
    descriptions = {id: described[name] for id, name in enumerate(events.resources) if name in described}
    if not any(each.terms for each in descriptions.values()):
        raise ValidationError(f"{resources_path.name} has no title or terms for any resource of the events.")
    if events.courses is None:
        return Study([events.log], descriptions, is_of_courses=False)
    logs = [events.log.take(events.courses == course) for course in np.unique(events.courses)]
    return Study(logs, descriptions, is_of_courses=True)


def _description(row: dict[str, str]) -> Description:
    """Words, the type, and every prefix of each category's dotted path."""
    categories = {name.strip() for name in row.get("categories", "").split("|")} - {""}
    paths = [name.split(".") for name in categories]
    terms = {*split_words(row.get("title", "")), *row.get("terms", "").lower().split()}
    terms |= {f"category {'.'.join(path[:end])}" for path in paths for end in range(1, len(path) + 1)}
    terms |= {f"type {row['type']}"} if row.get("type") else set()
    return Description(frozenset(terms), frozenset(categories))


def _staff(labels: Path | None) -> set[tuple[str, str]]:
    with table_rows(labels, "user") as rows:
        return {
            (row["user"], row.get("course", "")) for row in rows if row.get("role", "").lower() == "staff"
        }
