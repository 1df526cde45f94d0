"""One run, and its report. Django must be set up."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from django.db import connection
from django.utils import timezone

from benchmarks.load import meter
from benchmarks.load.audit import audit
from benchmarks.load.crowd import Crowd, Entry
from benchmarks.load.faults import FAULTS
from benchmarks.load.report import table
from benchmarks.load.sites import Site
from crokodil.recommendations.models import Round
from crokodil.usage.models import RelationSet

TARGET_MS = 500


def under_load(site: Site, crowd: Crowd, seconds: int) -> bool:
    """Return whether it held."""
    began = timezone.now()
    with crowd.at_work(seconds) as locust:
        RelationSet.objects.update(rests_until=None)  # So that the largest rebuild falls into the run.
        pids = {name: process.child.pid for name, process in site.processes.items()}
        costs = meter.measure(pids | {"locust": locust}, seconds)
    journal = crowd.journal()
    requests, rounds = (
        [e for e in journal[kind] if e["at"] > crowd.arrived_at] for kind in ("request", "round")
    )
    by_name = defaultdict(list)
    for request in requests:
        by_name[request["name"]].append(request)
    rows = {
        **dict(sorted(by_name.items())),
        "All requests": requests,
        "From rating to the next round": rounds,
    }
    table(["", "Count", "Median", "95%", "99%", "Longest"], ([name, *_times(rows[name])] for name in rows))
    table(["", "Of one core", "Peak MB"], costs)
    failed, locked = _failures(journal["request"]), "database is locked" in _logs(site)
    print(f"Failed requests, from the first on: {failed}. “database is locked” in a log: {locked}.")
    print(f"Items in a round: {np.mean([entry['items'] for entry in rounds]):.1f}.")
    is_quick = np.percentile([request["ms"] for request in requests], 95) <= TARGET_MS
    return _is_whole(audit(journal, began)) and bool(is_quick) and not failed and not locked


def under_faults(site: Site, crowd: Crowd, seconds: int) -> bool:
    began, share, starts = timezone.now(), seconds / len(FAULTS), []
    with crowd.at_work(seconds):
        for number, fault in enumerate(FAULTS.values(), 1):
            starts.append(time.time())
            fault(site)
            connection.close()
            time.sleep(max(0, crowd.arrived_at + number * share - time.time()))
    journal, rows = crowd.journal(), []
    for name, start, end in zip(FAULTS, starts, [*starts[1:], time.time()], strict=True):
        requests, rounds = (
            [e for e in journal[kind] if start <= e["at"] < end] for kind in ("request", "round")
        )
        statuses = sorted(
            {entry["status"] or "no answer" for entry in requests if _is_failure(entry)}, key=str
        )
        failed = f"{_failures(requests)} ({', '.join(map(str, statuses))})" if statuses else 0
        rows.append([name, len(requests), failed, f"{max(entry['ms'] for entry in rounds) / 1000:.1f}"])
    table(["Fault", "Requests", "Failed, and sent again", "Longest wait for a round, s"], rows)
    crashed = sum(request["status"] == 500 for request in journal["request"])
    print(f"Answers with status 500: {crashed}. Learners who gave up: {len(journal['gave up'])}.")
    new = Round.objects.filter(created_at__gte=began)
    late, empty = new.filter(late=True).count(), new.filter(items=None).count()
    last_was_late = new.latest("pk").late
    print(f"Rounds filled by a web process: {late}. Empty: {empty}. Workers at the end: {not last_was_late}.")
    return _is_whole(audit(journal, began)) and not (crashed or journal["gave up"] or last_was_late)


def _is_whole(promises: dict[str, tuple[int, int]]) -> bool:
    table(["", "Cases", "Broken"], ([promise, *counts] for promise, counts in promises.items()))
    return all(cases and not broken for cases, broken in promises.values())


def _is_failure(request: Entry) -> bool:
    return not 200 <= request["status"] < 400


def _failures(requests: Iterable[Entry]) -> int:
    return sum(map(_is_failure, requests))


def _times(entries: Sequence[Entry]) -> list[int]:
    return [len(entries), *map(round, np.percentile([entry["ms"] for entry in entries], [50, 95, 99, 100]))]


def _logs(site: Site) -> str:
    return "".join(process.log.read_text() for process in site.processes.values())
