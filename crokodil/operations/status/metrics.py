"""The status page's figures and the times of requests, for Prometheus."""

import os
from collections.abc import Iterable, Iterator
from datetime import datetime

from django.db import DatabaseError
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from crokodil.library.models import PublicChange
from crokodil.operations.status import queues, work
from crokodil.recommendations.corpus import snapshots

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The variable that makes the processes of one web server count together."""

REQUESTS = Histogram(
    "crokodil_request_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=None,
)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(MultiProcessCollector(None) if os.environ.get(SHARED_FOLDER) else REQUESTS)
    registry.register(_Site())
    return generate_latest(registry)


class _Site(Collector):
    """Every web process reports the same of these, since they are read from the database and the broker."""

    def collect(self) -> Iterator[Metric]:
        try:
            figures = list(_figures())
        except DatabaseError:
            figures = []
        yield GaugeMetricFamily("crokodil_database_up", "Whether the database answers.", bool(figures))
        yield from figures


def _figures() -> Iterator[Metric]:
    used = [queue for queue in queues.queues() if queue.is_used]
    waiting = [(queue.name, queue.waiting) for queue in used if queue.waiting is not None]
    yield GaugeMetricFamily("crokodil_broker_up", "Whether the broker answers.", bool(waiting))
    yield _by("queue", "queue_messages", "Messages that wait.", waiting)
    yield _by("queue", "queue_up", "Whether a worker answers.", ((q.name, not q.is_silent) for q in used))

    jobs = work.all_work(with_crashes=False)
    yield _by("kind", "jobs_pending", "Jobs that are not done.", ((job.kind, job.pending) for job in jobs))
    yield _by("kind", "jobs_failed", "Jobs that were given up.", ((job.kind, job.failed) for job in jobs))
    waits = ((job.kind, _age(job.oldest)) for job in jobs)
    yield _by("kind", "jobs_oldest_seconds", "How long the oldest pending job has been silent.", waits)

    built = snapshot.built_at if (snapshot := snapshots.current()) else None
    yield GaugeMetricFamily("crokodil_snapshot_age_seconds", "Since the last rebuild.", _age(built))
    yield GaugeMetricFamily(
        "crokodil_snapshot_changes", "That wait for the next.", PublicChange.objects.count()
    )


def _by(label: str, name: str, meaning: str, values: Iterable[tuple[str, float]]) -> Metric:
    family = GaugeMetricFamily(f"crokodil_{name}", meaning, labels=[label])
    for key, value in values:
        family.add_metric([key], value)
    return family


def _age(moment: datetime | None) -> float:
    return max(0, (timezone.now() - moment).total_seconds()) if moment else 0
