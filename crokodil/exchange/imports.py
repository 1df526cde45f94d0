"""Imports from the browser. A worker previews one, carries it out once confirmed, and can undo it."""

import itertools
from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.text import one_line
from crokodil.core.turns import taking_turns
from crokodil.exchange import journal
from crokodil.exchange.entries import Entry, Link, Remark, Skipped
from crokodil.exchange.formats import read_entries
from crokodil.exchange.importer import Importer, Summary, batch_at
from crokodil.exchange.models import Import
from crokodil.exchange.values import check_size
from crokodil.library.links import readable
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
    if job.stage == Stage.UNDOING:
        _in_steps(job, journal.undo_step, then=Stage.UNDONE)
        return
    try:
        with job.file.open("rb") as file:
            entries = read_entries(file.read())
    except ValidationError as error:
        job.due_at = None
        job.fail(" ".join(error.messages))
        job.save()
        return
    if job.stage == Stage.READING:
        _in_steps(job, partial(_preview, entries), then=Stage.PREVIEWED)
    else:
        _in_steps(
            job,
            partial(_store_batch, Importer(job.owner, job.audience or None), entries),
            then=Stage.IMPORTED,
        )
        job.file.delete(save=False)
        job.save(update_fields=["file"])


def _in_steps(job: Import, step: Callable[[Import], bool], *, then: Import.Stage) -> None:
    """Repeat a step until it returns True. Each is committed, so another attempt goes on from there."""
    stage = job.stage
    for _turn in taking_turns(itertools.count()):
        with transaction.atomic():
            job.refresh_from_db(from_queryset=Import.objects.select_for_update())
            if job.stage != stage:
                return
            job.stage, job.due_at = (then, None) if step(job) else (stage, job.next_due())
            job.save()


def _preview(entries: list[Entry], job: Import) -> bool:
    links = [entry for entry in entries if isinstance(entry, Link)]
    keys = {link.draft.key for link in links}
    owned = set(job.owner.posts.live().values_list("resource__key", flat=True))
    problems = Summary()
    for entry in entries:
        if isinstance(entry, Skipped | Remark):
            problems.note(entry)
    job.total = len(entries)
    job.preview = {
        **asdict(problems),
        "added": len(keys - owned),
        "merged": len(links) - len(keys - owned),
        "examples": list(map(_example, links[:_EXAMPLES])),
    }
    return True


def _example(link: Link) -> dict[str, Any]:
    return {
        "title": link.draft.title or readable(link.draft.url),
        "url": link.draft.url,
        "tags": [asdict(tag) for tag in link.draft.tags[:_EXAMPLES]],
        "paths": link.paths[:_EXAMPLES],
    }


def _store_batch(importer: Importer, entries: list[Entry], job: Import) -> bool:
    summary = Summary(**job.summary)
    batch = batch_at(entries, job.done)
    journal.record(job, importer.store(batch, summary))
    job.done, job.summary = job.done + len(batch), asdict(summary)
    return job.done >= len(entries)


def remove_expired() -> None:
    """An upload that nobody confirmed goes soon. What an undo needs is kept as long as deleted posts are."""
    idle = Import.objects.filter(due_at=None)
    for job in idle.filter(stage=Stage.PREVIEWED, created_at__lt=timezone.now() - _PREVIEW_KEPT):
        job.fail(_("The import was not confirmed within a day. Upload the file again."))
        job.save()
    idle.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
