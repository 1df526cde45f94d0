"""Imports from the browser. A worker previews one, carries it out once confirmed, and can undo it."""

import itertools
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.text import one_line
from crokodil.core.turns import taking_turns
from crokodil.exchange import journal, staging
from crokodil.exchange.entries import Entry, Link, Remark, Skipped
from crokodil.exchange.formats import read_entries
from crokodil.exchange.importer import Importer, Summary, batches
from crokodil.exchange.models import Import
from crokodil.exchange.values import check_size
from crokodil.library.links import readable
from crokodil.library.models import Resource
from crokodil.library.trash import KEPT_FOR

Stage = Import.Stage
_PREVIEW_KEPT = timedelta(days=1)
_EXAMPLES = 8


def queue_import(*, owner: User, file: UploadedFile) -> Import:
    check_size(file.size or 0)
    job = Import(owner=owner, name=one_line(file.name or "")[:255], file=file)
    job.enqueue()
    return job


def confirm_import(job: Import, *, audience: str) -> None:
    _begin(job, Stage.IMPORTING, after=Stage.PREVIEWED, audience=audience)


def undo_import(job: Import) -> None:
    _begin(job, Stage.UNDOING, after=Stage.IMPORTED, done=0, total=job.journal.count())


@transaction.atomic
def _begin(job: Import, stage: Import.Stage, *, after: Import.Stage, **fields: Any) -> None:
    """At any other stage this is a double click, and does nothing."""
    if Import.objects.filter(pk=job.pk, stage=after).update(stage=stage, **fields):
        job.refresh_from_db()
        job.enqueue()


def run(job: Import) -> None:
    if job.stage == Stage.READING:
        _read(job)
    elif job.stage == Stage.IMPORTING:
        _import(job)
    else:
        _in_steps(job, itertools.repeat(journal.undo_step), then=Stage.UNDONE)


def _read(job: Import) -> None:
    """The entries take the place of the file."""
    uploaded = job.file.name
    try:
        with job.file.open("rb") as file:
            entries = read_entries(file.read())
    except ValidationError as error:
        job.due_at = None
        job.fail(" ".join(error.messages))
        job.save()
        return
    with tempfile.TemporaryFile() as staged:
        staging.write(entries, staged)
        job.file.save("entries", File(staged), save=False)
    previewed = {"stage": Stage.PREVIEWED, "total": len(entries), "preview": _preview(job.owner, entries)}
    unread = Import.objects.filter(pk=job.pk, stage=Stage.READING)  # Unless another attempt was faster.
    job.file.storage.delete(
        uploaded if unread.update(file=job.file, due_at=None, **previewed) else job.file.name
    )


def _import(job: Import) -> None:
    importer, done = Importer(job.owner, job.audience or None), job.done

    def store_batch(batch: list[Entry], job: Import) -> bool:
        nonlocal done
        if job.done == done:  # Else another attempt has stored it.
            summary = Summary(**job.summary)
            journal.record(job, importer.store(batch, summary))
            job.done, job.summary = done + len(batch), asdict(summary)
        done += len(batch)
        return job.done >= job.total

    with job.file.storage.open(job.file.name) as file:
        coming = itertools.chain(batches(staging.read(file, done)), itertools.repeat([]))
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


def _preview(owner: User, entries: list[Entry]) -> dict[str, Any]:
    links = [entry for entry in entries if isinstance(entry, Link)]
    keys = {link.draft.key for link in links}
    owned = set(owner.posts.live().values_list("resource__key", flat=True))
    merged = Resource.objects.filter(merged_into__isnull=False).values_list("key", "merged_into__key")
    owned.update(key for key, survivor in merged if survivor in owned)
    problems = Summary()
    for entry in entries:
        if isinstance(entry, Skipped | Remark):
            problems.note(entry)
    return {
        **asdict(problems),
        "added": len(keys - owned),
        "merged": len(links) - len(keys - owned),
        "examples": list(map(_example, links[:_EXAMPLES])),
    }


def _example(link: Link) -> dict[str, Any]:
    return {
        "title": link.draft.title or readable(link.draft.url),
        "url": link.draft.url,
        "tags": [asdict(tag) for tag in link.draft.tags[:_EXAMPLES]],
        "paths": link.paths[:_EXAMPLES],
    }


def remove_expired() -> None:
    """An upload that nobody confirmed goes soon. What an undo needs is kept as long as deleted posts are."""
    idle = Import.objects.filter(due_at=None)
    for job in idle.filter(stage=Stage.PREVIEWED, created_at__lt=timezone.now() - _PREVIEW_KEPT):
        job.fail(_("The import was not confirmed within a day. Upload the file again."))
        job.save()
    idle.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
