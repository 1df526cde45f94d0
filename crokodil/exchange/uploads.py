"""Imports from the browser, which a worker does in the background."""

import itertools
from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from crokodil.accounts.models import User
from crokodil.core.text import one_line
from crokodil.core.turns import taking_turns
from crokodil.exchange.entries import Entry
from crokodil.exchange.formats import read_entries
from crokodil.exchange.importer import BATCH, Summary, store
from crokodil.exchange.models import Import
from crokodil.exchange.values import check_size


def queue_import(*, owner: User, file: UploadedFile, audience: str) -> Import:
    check_size(file.size or 0)
    job = Import(owner=owner, name=one_line(file.name or "")[:255], file=file, audience=audience)
    job.enqueue()
    return job


def run(job: Import) -> None:
    """Progress is committed with each batch, so another attempt goes on from where this one stops."""
    try:
        with job.file.open("rb") as file:
            entries = read_entries(file.read())
    except ValidationError as error:
        Import.objects.filter(pk=job.pk).update(error=" ".join(error.messages), due_at=None)
    else:
        for _turn in taking_turns(itertools.count()):
            if _store_next_batch(job, entries):
                break
    job.file.delete(save=False)
    job.save(update_fields=["file"])


@transaction.atomic
def _store_next_batch(job: Import, entries: list[Entry]) -> bool:
    """Return whether it was the last."""
    job.refresh_from_db(from_queryset=Import.objects.select_for_update())
    summary = Summary(**job.summary)
    batch = entries[job.done : job.done + BATCH]
    store(job.owner, batch, job.audience or None, summary)
    job.total, job.done, job.summary = len(entries), job.done + len(batch), asdict(summary)
    job.due_at = job.next_due() if job.done < job.total else None
    job.save()
    return job.due_at is None
