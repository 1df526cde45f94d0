"""Pending and failed jobs of every kind, and trying the failed ones again."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Count, Min
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core import celery, jobs
from crokodil.core.jobs import Job
from crokodil.core.turns import taking_turns
from crokodil.core.wording import retold
from crokodil.enrichment.models import Fetch
from crokodil.operations.status import crashes, queues

SHOWN = 20
"""Failed jobs of a kind."""
RETRIED_AT_ONCE = 500

_NAMES = {
    "curation.retagging": gettext_lazy("Changing tags"),
    "curation.review": gettext_lazy("Applying an admin’s ruling"),
    "enrichment.fetch": gettext_lazy("Fetching a page"),
    "enrichment.upload": gettext_lazy("Reading an upload"),
    "exchange.import": gettext_lazy("Importing links"),
    "feeds.subscription": gettext_lazy("Checking a subscription"),
    "knowledge.connectiontest": gettext_lazy("Testing connections"),
    "knowledge.consultation": gettext_lazy("Asking the annotators"),
    "knowledge.indexrun": gettext_lazy("Indexing the pack’s articles"),
    "knowledge.modeldownload": gettext_lazy("Getting the text model"),
    "knowledge.packbuild": gettext_lazy("Building a knowledge pack"),
    "knowledge.studyrun": gettext_lazy("Studying posts"),
    "lms.logimport": gettext_lazy("Importing a Moodle log"),
    "lti.rostersync": gettext_lazy("Syncing a roster"),
    "privacy.erasure": gettext_lazy("Deleting an account"),
    "recommendations.round": gettext_lazy("Filling a round"),
    "recommendations.slice": gettext_lazy("Reading posts for a snapshot"),
}


@dataclass(frozen=True)
class Failure:
    id: str
    number: object
    cause: str
    crash: str
    obstacle: str
    """Why it cannot be tried again."""


@dataclass(frozen=True)
class Work:
    """The jobs of one kind."""

    kind: str
    name: str
    pending: int
    oldest: datetime | None
    failed: int
    failures: list[Failure]

    @property
    def not_shown(self) -> int:
        return self.failed - len(self.failures)


def all_work(*, with_crashes: bool = True) -> list[Work]:
    """Crashes are in the cache, which may be down with the broker."""
    return sorted((_work(kind, with_crashes) for kind in jobs.kinds()), key=lambda work: work.name)


def _work(kind: type[Job], with_crashes: bool) -> Work:
    pending = kind._default_manager.filter(due_at__isnull=False).order_by().values_list("resends")
    groups = list(pending.annotate(Count("pk"), Min("due_at")))
    count = sum(count for _resends, count, _due_at in groups)
    times = [kind.silent_since(due_at, resends) for resends, _count, due_at in groups]
    if kind is Fetch:  # Only a few are started at a time.
        in_line = Fetch.objects.filter(next_at__lte=timezone.now(), due_at=None)
        line = in_line.aggregate(count=Count("pk"), first=Min("next_at"))
        count, times = count + line["count"], [*times, *filter(None, [line["first"]])]
    latest = [_failure(job, with_crashes) for job in kind.given_up().order_by("-pk")[:SHOWN]]
    failed = kind.given_up().count() if len(latest) == SHOWN else len(latest)
    name = _NAMES.get(kind._meta.label_lower) or capfirst(kind._meta.verbose_name)
    return Work(kind._meta.label_lower, str(name), count, min(times, default=None), failed, latest)


def _failure(job: Job, with_crashes: bool) -> Failure:
    crash = crashes.last(job.task, job.pk) if with_crashes and job.attempts > jobs.MAX_ATTEMPTS else ""
    return Failure(_id(job), job.pk, retold(job.failure_cause()), crash, _obstacle(job))


def _id(job: Job) -> str:
    return f"{job._meta.label_lower}:{job.pk}"


def _obstacle(job: Job) -> str:
    queue = celery.app.amqp.router.route({}, job.task)["queue"].name
    if obstacle := job.why_no_retry():
        return obstacle
    return "" if queues.is_used(queue) else _("The site is set to be offline, so it fetches nothing.")


def retry(ids: Collection[str] | None = None) -> int:
    """Try these failed jobs again, or else all, as far as that can be done. Return how many were."""
    chosen = (
        job
        for kind in jobs.kinds()
        for job in list(kind.given_up().order_by("-pk"))
        if (ids is None or _id(job) in ids) and not _obstacle(job)
    )
    return sum(map(_retry, taking_turns(itertools.islice(chosen, RETRIED_AT_ONCE))))


@transaction.atomic
def _retry(job: Job) -> bool:
    """False after a double click."""
    if current := job.given_up().select_for_update().filter(pk=job.pk).first():
        current.try_again()
    return current is not None
