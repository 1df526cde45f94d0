"""Imports from the browser. A worker previews one, carries it out once confirmed, and can undo it."""

import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core import files
from crokodil.core.text import one_line
from crokodil.core.turns import taking_turns
from crokodil.exchange import journal, staging
from crokodil.exchange.entries import Entry, Sample
from crokodil.exchange.formats import may_be_export
from crokodil.exchange.importer import Importer, Summary, batches
from crokodil.exchange.models import FOLDER, Import
from crokodil.exchange.previews import preview
from crokodil.exchange.reading import on_disk
from crokodil.exchange.values import check_size, export_limit
from crokodil.library.trash import KEPT_FOR

Stage = Import.Stage
_PREVIEW_KEPT = timedelta(days=1)


def _size_limit(head: bytes) -> int:
    """How large a file may be that begins so."""
    return export_limit() if may_be_export(head) else int(settings.IMPORT_LIMIT)


def queue_import(*, owner: User, file: UploadedFile) -> Import:
    check_size(file.size or 0, _size_limit(file.read(Sample.HEAD_SIZE)))
    file.seek(0)
    job = Import(owner=owner, name=one_line(file.name or "")[:255], file=file)
    _check_room(file.size or 0, _room_beside(job))
    job.enqueue()
    return job


def _room_beside(job: Import) -> int:
    """How many bytes its owner's other unfinished imports leave for it."""
    room = 2 * export_limit()
    for other in job.owner.imports.exclude(pk=job.pk).exclude(file="").only("owner", "file"):
        with suppress(FileNotFoundError):
            room -= other.file.size
    return room


def _check_room(size: int, room: int) -> None:
    if size > room:
        raise ValidationError(_("Your unfinished imports take too much room. Finish or cancel some first."))


def confirm_import(job: Import, *, audience: str) -> None:
    _begin(job, Stage.IMPORTING, after=Stage.PREVIEWED, audience=audience)


@transaction.atomic
def cancel_import(job: Import) -> None:
    """Stop the work. What is imported by then stays, and can be undone. A finished import is left alone."""
    job.refresh_from_db(from_queryset=Import.objects.select_for_update())
    if job.can_be_cancelled:
        job.stage, job.due_at, job.preview = Stage.CANCELLED, None, {}
        job.file.delete(save=False)
        job.save()


def undo_import(job: Import) -> None:
    if job.can_be_undone:
        _begin(job, Stage.UNDOING, after=Stage(job.stage), error="", done=0, total=job.journal.count())


@transaction.atomic
def _begin(job: Import, stage: Import.Stage, *, after: Import.Stage, **fields: Any) -> None:
    """At any other stage this is a double click, and does nothing."""
    if Import.objects.filter(pk=job.pk, stage=after).update(stage=stage, **fields):
        job.refresh_from_db()
        job.enqueue()


def run(job: Import) -> None:
    try:
        if job.stage == Stage.READING:
            _read(job)
        elif job.stage == Stage.IMPORTING:
            _import(job)
        else:
            _in_steps(job, itertools.repeat(journal.undo_step), then=Stage.UNDONE)
    except FileNotFoundError:
        job.note_progress()  # Cancelling deletes the file, and then this ends the attempt quietly.
        raise


def _read(job: Import) -> None:
    """The entries take the place of the file. A file that is refused is not tried again."""
    uploaded = job.file.name
    try:
        with on_disk(job.file) as path, tempfile.TemporaryFile() as staged:
            total, found = preview(job.owner, _staged_entries(job, path, staged))
            job.file.save("entries", File(staged), save=False)
    except ValidationError as error:
        if error.code != "busy":  # Else it stays due.
            _refuse(job, " ".join(error.messages))
        return
    previewed = {"stage": Stage.PREVIEWED, "total": total, "preview": found}
    is_kept = job.leased_row().update(file=job.file, due_at=None, **previewed)
    job.file.storage.delete(uploaded if is_kept else job.file.name)


def _staged_entries(job: Import, path: Path, staged: IO[bytes]) -> Iterator[Entry]:
    room = _room_beside(job)
    with closing(staging.lines_of(path, job.called_off)) as lines:
        for line in lines:
            room -= staged.write(line)
            _check_room(0, room)
            yield staging.entry_of(line)


@transaction.atomic
def _refuse(job: Import, reason: str) -> None:
    job.note_progress(due_at=None)
    job.fail(reason)
    job.save()


def _import(job: Import) -> None:
    importer = Importer(job.owner, job.audience or None)

    def store_batch(batch: list[Entry], job: Import) -> bool:
        summary = Summary(**job.summary)
        journal.record(job, importer.store(batch, summary))
        job.done, job.summary = job.done + len(batch), asdict(summary)
        return job.done >= job.total or not batch

    with job.file.storage.open(job.file.name) as file:
        coming = itertools.chain(batches(staging.read(file, job.done)), [[]])
        _in_steps(job, (partial(store_batch, batch) for batch in coming), then=Stage.IMPORTED)
    job.file.delete(save=False)
    job.save(update_fields=["file"])


def _in_steps(job: Import, steps: Iterable[Callable[[Import], bool]], *, then: Import.Stage) -> None:
    """Take steps until one returns True. Each is committed, so another attempt goes on from there."""
    stage = job.stage
    for step in taking_turns(steps):
        with transaction.atomic():
            job.note_progress()
            job.refresh_from_db()
            job.stage, job.due_at = (then, None) if step(job) else (stage, job.next_due())
            job.save()
        if job.stage == then:
            return


def remove_expired() -> None:
    """An upload that nobody confirmed goes soon. What an undo needs is kept as long as deleted posts are."""
    idle = Import.objects.filter(due_at=None)
    for job in idle.filter(stage=Stage.PREVIEWED, created_at__lt=timezone.now() - _PREVIEW_KEPT):
        job.fail(_("The import was not confirmed within a day. Upload the file again."))
        job.save()
    cutoff = timezone.now() - KEPT_FOR
    idle.filter(created_at__lt=cutoff).exclude(undone_at__gte=cutoff).delete()
    files.remove_orphans(FOLDER, Import.objects.values_list("file", flat=True))
