"""Rows that need background work. The row is the record; a Celery message is only a nudge."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import ClassVar, Self

from django.apps import apps
from django.db import models, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

MAX_ATTEMPTS = 5
_MAX_DOUBLINGS = 5


class Job(models.Model):
    task: ClassVar[str]
    """Dotted path of the Celery task, which takes the row's id and may run twice."""
    patience: ClassVar[timedelta]
    """How long the task may be silent before it is sent again. Doubles each time."""
    can_be_taken_over: ClassVar[bool] = True
    """Whether `run_unfinished` may begin it again while a worker is at it."""

    due_at = models.DateTimeField(null=True, editable=False, db_index=True)  # Null when there is no work.
    resends = models.PositiveIntegerField(default=0, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    claimed = models.BooleanField(default=False, editable=False)  # Until it is overdue.

    class Meta:
        abstract = True

    def next_due(self) -> datetime:
        return timezone.now() + self.patience * (1 << min(self.resends, _MAX_DOUBLINGS))

    def enqueue(self) -> None:
        """Record that this row needs work, and tell a worker once that is committed."""
        self.attempts, self.resends, self.claimed = 0, 0, False
        self.due_at = self.next_due()
        self.save()
        self._send()

    @classmethod
    def claim(cls, pk: int) -> Self | None:
        """Begin an attempt. None if the work is done, is being done, or has failed too often."""
        with transaction.atomic():
            job = cls._default_manager.select_for_update().filter(pk=pk, due_at__isnull=False).first()
            if job is None or job.claimed:
                return None
            job.attempts, job.claimed = job.attempts + 1, True
            if job.attempts > MAX_ATTEMPTS:
                job.due_at = None
                job.give_up()
            else:
                job.due_at = job.next_due()
            job.save()
        return job if job.due_at else None

    def note_progress(self, **fields: object) -> None:
        """Put off being sent again, and store these fields. What a command does itself is never due."""
        self._row().update(due_at=self.due_at and self.next_due(), **fields)

    def give_up(self) -> None:
        """Set the fields that tell the user that the work failed."""
        raise NotImplementedError

    @classmethod
    def given_up(cls) -> models.QuerySet[Self]:
        """The jobs that have failed. The count of attempts is the record, until the job is begun again."""
        return cls._default_manager.filter(due_at=None, attempts__gt=MAX_ATTEMPTS)

    def failure_cause(self) -> str:
        """For admins, so it must not quote what a user wrote."""
        return getattr(self, "error", "") or _("Every attempt broke off.")

    def why_no_retry(self) -> str:
        """Empty if `try_again` can do the work that was given up."""
        return ""

    def try_again(self) -> None:
        """Take back what `give_up` did, and have the work done. This clears an `error` or `failed` field."""
        for field in self._meta.concrete_fields:
            if field.name in ("error", "failed"):
                setattr(self, field.name, field.get_default())
        self.enqueue()

    @classmethod
    def silent_since(cls, due_at: datetime, resends: int) -> datetime:
        """When a job was enqueued or last made progress, at the latest."""
        doubling = min(resends, _MAX_DOUBLINGS)
        return due_at - cls.patience * ((2 << doubling) - 1 + ((resends - doubling) << _MAX_DOUBLINGS))

    def _row(self) -> models.QuerySet:
        return type(self)._default_manager.filter(pk=self.pk)

    def _send(self) -> None:
        transaction.on_commit(lambda: import_string(self.task).delay(self.pk), robust=True)


def kinds() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def _unfinished(kind: type[Job] = Job, **conditions: object) -> Iterator[Job]:
    for model in kinds():
        if issubclass(model, kind):
            yield from model._default_manager.filter(due_at__isnull=False, **conditions).order_by("pk")


def resend_overdue() -> None:
    for job in _unfinished(due_at__lte=timezone.now()):
        job.resends += 1
        still_silent = job._row().filter(due_at=job.due_at)
        if still_silent.update(due_at=job.next_due(), resends=job.resends, claimed=False):
            job._send()


def run_unfinished(kind: type[Job] = Job) -> int:
    """Do every job in this process, and return how many there were."""
    now = timezone.now()
    jobs = [
        job
        for job in _unfinished(kind)
        if job.can_be_taken_over or not (job.claimed and job.due_at and job.due_at > now)
    ]
    for job in jobs:
        job._row().update(claimed=False)
        import_string(job.task)(job.pk)
    return len(jobs)
