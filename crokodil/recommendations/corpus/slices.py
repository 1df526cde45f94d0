"""Reading the public posts for a snapshot, which is most of a rebuild's work.

A large site's are read in slices, by all workers together. A slice whose posts have not changed is kept.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction

from crokodil.core import files
from crokodil.knowledge.texts import digest
from crokodil.knowledge.tools import Tools, Versions
from crokodil.library.models import Post
from crokodil.recommendations.corpus.records import Selection, read, select
from crokodil.recommendations.models import Slice
from recommender.corpus import Part
from recommender.model import FORMAT
from recommender.storage import UnreadableModelError, load_arrays, save_arrays

FOLDER = "slices"
SLICED_FROM = 10_000
_SCALE = 10  # A slice has 5,000 posts on average, or 1,300 with long texts.


def public_parts(versions: Versions) -> Iterator[Part]:
    selections = select(Post.objects.public(), scale=_SCALE)
    if sum(map(len, selections)) < SLICED_FROM:
        remove_all_but(())
        return (Part.of_many(read(selection, versions)) for selection in selections)
    return _sliced({_digest(selection, versions): selection for selection in selections}, versions)


def _digest(selection: Selection, versions: Versions) -> str:
    return digest(str(FORMAT), str(versions), repr(selection))


def _sliced(selections: dict[str, Selection], versions: Versions) -> Iterator[Part]:
    remove_all_but(selections)
    for pk in reversed(_ask_for(selections)):  # The other workers begin at the other end.
        Slice.attempt(pk, run)
    for key, selection in selections.items():
        yield _stored(key) or Part.of_many(read(selection, versions))


@transaction.atomic
def _ask_for(selections: dict[str, Selection]) -> Sequence[int]:
    asked = []
    for key, selection in selections.items():
        job, is_new = Slice.objects.get_or_create(digest=key, defaults={"selection": selection})
        if is_new:
            job.enqueue()
        asked += [job.pk] if job.due_at else []
    return asked


def run(job: Slice) -> None:
    versions, selection = Tools().versions, tuple(map(tuple, job.selection))
    if job.digest != _digest(selection, versions):  # The text model or the pack has been changed since.
        Slice.objects.filter(pk=job.pk).delete()
        return
    arrays = Part.of_many(read(selection, versions)).to_arrays()
    name = files.store_arrays(FOLDER, partial(save_arrays, format=FORMAT, arrays=arrays))
    if not Slice.objects.filter(pk=job.pk, file="").update(file=name, selection=[], due_at=None):
        default_storage.delete(name)


def _stored(key: str) -> Part | None:
    """Waits for the worker that is at it. None if that has died, or the file is lost or damaged."""
    row = Slice.objects.filter(digest=key)
    while any(job.is_taken() for job in row.defer("selection")):
        time.sleep(0.1)
    if name := row.values_list("file", flat=True).first():
        with suppress(FileNotFoundError, UnreadableModelError), default_storage.open(name) as file:
            return Part.from_arrays(load_arrays(file, FORMAT, having="posts.ids"))
        default_storage.delete(name)
        row.delete()
    return None


def remove_all_but(digests: Collection[str]) -> None:
    files.delete_with_files(Slice.objects.exclude(digest__among=digests).defer("selection"))
