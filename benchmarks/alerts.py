"""Replays the searches of the LISP study in one class, and compares the alerts with the study's topics.

python -m benchmarks.alerts
"""

import csv
import gzip
import os
import tempfile
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import django

from benchmarks.live_site import DATA, live_site


class Outcome(NamedTuple):
    topics: int
    """On which three or more students worked."""
    found: int
    """Of those, the ones that are the only topic of an alert."""
    alerts: int
    """All that were ever raised, also those that were cleared again."""
    pure: int


def _rows(folder: Path, name: str) -> list[dict[str, str]]:
    with gzip.open(folder / f"{name}.csv.gz", "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def replay(folder: Path, every: int = 1) -> Outcome:
    """Each search is recorded at its own time. The class is checked after `every` so many."""
    from crokodil.accounts.memberships import join_group
    from crokodil.accounts.people import create_user
    from crokodil.library.groups import create_group
    from crokodil.teaching import alerts
    from crokodil.usage.scopes import Scope
    from crokodil.usage.searches import record_search

    labels = _rows(folder, "labels")
    searches = [row for row in _rows(folder, "events") if row["action"] == "search"]
    group = create_group(user=create_user("teacher", teacher=True), name="LISP")
    students = {name: create_user(name) for name in sorted({row["user"] for row in searches})}
    for student in students.values():
        join_group(user=student, group=group)
    alerts.limit(group, None)

    topic_of, topics = {row["task"]: row["topic"] for row in labels}, {}
    for number, row in enumerate(sorted(searches, key=lambda row: row["time"]), 1):
        with mock.patch("django.utils.timezone.now", return_value=datetime.fromisoformat(row["time"])):
            record_search(user=students[row["user"]], words=row["query"], scope=Scope(group, group.root))
            topics[students[row["user"]].events.latest("at").pk] = topic_of[row["task"]]
            if number % every == 0 or number == len(searches):
                alerts.check(group)

    workers = defaultdict(set)
    for row in labels:
        workers[row["topic"]].add(row["user"])
    shared = {topic for topic, users in workers.items() if topic and len(users) >= 3}
    about = [
        Counter(filter(None, map(topics.get, alert.events))) for alert in group.alerts.filter(kind="search")
    ]
    pure = [topic for counts in about if len(counts) == 1 for topic in counts]
    return Outcome(len(shared), len(shared.intersection(pure)), len(about), len(pure))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, live_site(Path(scratch)) as site:
        site.command("migrate")
        os.environ.update(site.environment)
        django.setup()
        topics, found, alerts, pure = replay(DATA / "lisp")
    print(
        f"{found} of {topics} topics found; {pure} of {alerts} alerts about one topic ({pure / alerts:.0%})"
    )


if __name__ == "__main__":
    main()
