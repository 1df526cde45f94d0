"""Rows that need background work. The row is the record; a Celery message is only a nudge.

An attempt holds a lease on its row, and has a heartbeat. While that beats, the job is given to nobody else.
Once the lease has gone to another attempt, or the work is called off, the first can store nothing more.
"""

import secrets
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import ClassVar, Self

from django.apps import apps
from django.db import Error, connection, models, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from crokodil.core.heartbeats import CalledOffError, beating

MAX_ATTEMPTS = 5
DEAD_AFTER = timedelta(seconds=10)
"""Without a heartbeat for so long, an attempt keeps nobody waiting for its end."""
_MAX_DOUBLINGS = 5


class Job(models.Model):
    task: ClassVar[str]
    """Dotted path of the Celery task, which passes the row's id to `attempt`."""
    patience: ClassVar[timedelta]
    """How long the task may be silent before it is sent again. Doubles each time."""
    can_be_taken_over: ClassVar[bool] = True
    """Whether `run_unfinished` may begin it again before it is overdue."""
    person: ClassVar[str] = ""
    """The lookup of whose job it is, if each person's are to run one at a time and leave room for others."""

    due_at = models.DateTimeField(null=True, editable=False, db_index=True)  # Null when there is no work.
    resends = models.PositiveIntegerField(default=0, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    claimed = models.BooleanField(default=False, editable=False)  # Until it is overdue.
    lease = models.BigIntegerField(default=0, editable=False)  # The fencing token of the latest attempt.
    heartbeat_at = models.DateTimeField(null=True, editable=False)  # Null once the attempt has ended.

    class Meta:
        abstract = True

    def next_due(self) -> datetime:
        return timezone.now() + self.patience * (1 << min(self.resends, _MAX_DOUBLINGS))

    def enqueue(self) -> None:
        """Record that this row needs work, and tell a worker once that is committed."""
        self.attempts, self.resends, self.claimed = 0, 0, False
        self.due_at, self.lease, self.heartbeat_at = self.next_due(), 0, None
        self.save()
        self._send()

    @classmethod
    def attempt(cls, pk: int, work: Callable[[Self], object]) -> None:
        """Do the work, if the job can be claimed, and keep its lease alive meanwhile."""
        if not (job := cls.claim(pk)):
            return
        siblings = job._siblings()
        try:
            with suppress(CalledOffError), beating(job._beat):
                work(job)
        finally:
            with suppress(Error):  # If the database is away, the heartbeat has ended all the same.
                cls._default_manager.filter(pk=pk, lease=job.lease).update(heartbeat_at=None)
                if following := siblings.filter(claimed=False).order_by("pk").only("pk").first():
                    following._send()

    @classmethod
    def claim(cls, pk: int) -> Self | None:
        """Begin an attempt. None if the work is done, is being done, has to wait, or has failed too often."""
        with transaction.atomic():
            job = cls._default_manager.select_for_update().filter(pk=pk, due_at__isnull=False).first()
            if job is None or job.claimed:
                return None
            if job._has_to_wait():
                job._row().filter(resends__gt=0).update(resends=0, due_at=timezone.now() + cls.patience)
                return None
            job.attempts, job.claimed, job.lease = job.attempts + 1, True, 1 + secrets.randbits(62)
            if job.attempts > MAX_ATTEMPTS:
                job.due_at = None
                job.give_up()
            else:
                job.due_at, job.heartbeat_at = job.next_due(), timezone.now()
            job.save()
        return job if job.due_at else None

    def is_taken(self) -> bool:
        """Whether an attempt has it that is not yet overdue, or is still alive."""
        ends = [self.due_at, self.heartbeat_at and self.heartbeat_at + self.patience]
        return self.claimed and self.due_at is not None and any(end and end > timezone.now() for end in ends)

    def leased_row(self) -> models.QuerySet[Self]:
        """The row, as long as this attempt may write it. What a command does itself is never due."""
        return self._row().filter(lease=self.lease, due_at__isnull=self.due_at is None)

    def note_progress(self, **fields: object) -> None:
        """Store these fields and put off being sent again, or raise CalledOffError.

        In a transaction this locks the row, and so fences all else that the transaction writes.
        """
        fields = {"due_at": self.due_at and self.next_due(), **fields}
        if not self.leased_row().update(**fields):
            raise CalledOffError
        for name, value in fields.items():
            setattr(self, name, value)

    @cached_property
    def called_off(self) -> threading.Event:
        """Set by the heartbeat, for work that waits and so would not notice that it has lost its lease."""
        return threading.Event()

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

    def _beat(self) -> None:
        if not self._row().filter(lease=self.lease, due_at__isnull=False).update(heartbeat_at=timezone.now()):
            self.called_off.set()

    @cached_property
    def _person_id(self) -> int | None:
        return self._row().values_list(self.person, flat=True).first() if self.person else None

    def _siblings(self) -> models.QuerySet[Self]:
        """The unfinished jobs that take turns with this one."""
        unfinished = type(self)._default_manager.filter(due_at__isnull=False).exclude(pk=self.pk)
        return unfinished.filter(**{self.person: self._person_id}) if self._person_id else unfinished.none()

    def _has_to_wait(self) -> bool:
        if self._person_id and connection.vendor == "postgresql":  # On SQLite, claims take turns anyway.
            key = zlib.crc32(f"{self._meta.label} {self._person_id}".encode())
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [key])
        return self._siblings().filter(_running()).exists()

    def _send(self) -> None:
        transaction.on_commit(lambda: import_string(self.task).delay(self.pk), robust=True)


def kinds() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def _unfinished(kind: type[Job] = Job, **conditions: object) -> Iterator[Job]:
    for model in kinds():
        if issubclass(model, kind):
            yield from model._default_manager.filter(due_at__isnull=False, **conditions).order_by("pk")


def _running() -> models.Q:
    return models.Q(claimed=True, due_at__isnull=False, heartbeat_at__gt=timezone.now() - DEAD_AFTER)


def resend_overdue() -> None:
    for job in _unfinished(due_at__lte=timezone.now()):
        if job.is_taken():
            continue
        job.resends += 1
        still_silent = job._row().filter(due_at=job.due_at, heartbeat_at=job.heartbeat_at)
        if still_silent.update(due_at=job.next_due(), resends=job.resends, claimed=False):
            job._send()


def run_unfinished(kind: type[Job] = Job) -> int:
    """Do every job in this process, or wait for the worker that is at it. Return how many there were."""
    jobs = [job for job in _unfinished(kind) if job.can_be_taken_over or not job.is_taken()]
    for job in jobs:
        while job.claimed and job._row().filter(_running(), lease=job.lease).exists():
            time.sleep(0.1)
        job._row().exclude(_running()).update(claimed=False)
        import_string(job.task)(job.pk)
    return len(jobs)
