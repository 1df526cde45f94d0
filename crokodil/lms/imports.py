"""The stages of an import: in the background for the browser, or at once for the command."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.db import DatabaseError, transaction

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, User
from crokodil.core.text import one_line
from crokodil.exchange.reading import on_disk
from crokodil.exchange.values import check_size
from crokodil.lms import removal
from crokodil.lms.classes import class_named
from crokodil.lms.importer import Importer
from crokodil.lms.models import LogImport
from crokodil.lms.moodle.isolation import read_log_file
from crokodil.lms.moodle.log import Log
from crokodil.lms.summaries import Summary, span_in_words

Stage = LogImport.Stage


def queue_log(
    *, teacher: User, group: Group, file: UploadedFile, time_zone: str, site: str = ""
) -> LogImport:
    require_teacher(teacher, group)
    check_size(file.size or 0)
    name = one_line(file.name or "")[:255]
    job = LogImport(group=group, teacher=teacher, name=name, file=file, time_zone=time_zone, site=site)
    job.enqueue()
    return job


@transaction.atomic
def answer(job: LogImport, *, day_first: bool) -> None:
    """At any other stage this is a double click, and does nothing."""
    if LogImport.objects.filter(pk=job.pk, stage=Stage.ASKING).update(
        stage=Stage.IMPORTING, day_first=day_first
    ):
        job.refresh_from_db()
        job.enqueue()


def readings(log: Log) -> list[str]:
    """The log's span with the day first, and with the month first."""
    return [span_in_words(log.span(day_first)) for day_first in (True, False)]


def run(job: LogImport) -> None:
    try:
        log = _read(job) if job.stage == Stage.READING else _recall(job)
        if job.stage == Stage.IMPORTING:
            Importer(job, log).run()
            job.file.delete(save=False)
            LogImport.objects.filter(pk=job.pk).update(file="")
    except ValidationError as error:
        if error.code != "busy":  # Else it stays due.
            with transaction.atomic():
                job.note_progress()
                job.fail(" ".join(error.messages))
                job.save(update_fields=["stage", "error", "due_at", "file"])
    except FileNotFoundError:
        job.note_progress()  # Cancelling deletes the file, and then this ends the attempt quietly.
        raise


def _read(job: LogImport) -> Log:
    """What was read takes the place of the file. The job stays at its stage if it was called off."""
    uploaded = job.file.name
    with on_disk(job.file) as path:
        log = read_log_file(path, job.called_off)
    reached = _after_reading(job, log)
    with tempfile.TemporaryFile() as staged:
        log.dump(staged)
        job.file.save("rows", File(staged), save=False)
    if job.leased_row().update(file=job.file, **reached):
        job.file.storage.delete(uploaded)
        job.refresh_from_db(fields=list(reached))
    else:
        job.file.delete(save=False)
    return log


def _after_reading(job: LogImport, log: Log) -> dict[str, Any]:
    if (day_first := log.order()) is None:
        return {"stage": Stage.ASKING, "due_at": None, "summary": asdict(Summary(readings=readings(log)))}
    return {"stage": Stage.IMPORTING, "due_at": job.next_due(), "day_first": day_first}


def _recall(job: LogImport) -> Log:
    with job.file.open("rb") as file:
        return Log.load(file)


def import_now(
    log: Log, *, teacher: User, class_name: str, told: Callable[[int, int], object], **fields: Any
) -> Summary:
    """Into the teacher's class of that name, which is made if need be. What fails midway is taken back."""
    earlier = set(Group.objects.taught_by(teacher).values_list("pk", flat=True))
    group = class_named(class_name, teacher)
    job = LogImport.objects.create(group=group, teacher=teacher, stage=Stage.IMPORTING, **fields)
    try:
        Importer(job, log).run(told)
    except BaseException:
        with suppress(DatabaseError):
            removal.take_back(job)
            (job if group.pk in earlier else group).delete()
        raise
    job.refresh_from_db()
    return Summary(**job.summary)
