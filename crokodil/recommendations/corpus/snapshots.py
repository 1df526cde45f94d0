"""Building and loading the shared snapshot, which holds only what everyone may see."""

import logging
from functools import lru_cache

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils import timezone

from crokodil.core import files
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Post, PublicChange
from crokodil.recommendations.corpus import slices
from crokodil.recommendations.models import Slice, Snapshot
from recommender.model import Model, UnreadableModelError

logger = logging.getLogger(__name__)

_KEPT = 2  # A request may still be opening the one before the newest.
_FOLDER = "snapshots"
_BUSY, _LONGEST_BUILD = "refreshing-snapshot", 120  # Seconds until a worker is taken for dead.
_REST, _FEW_CHANGES = 50, 1000
"""With fewer changes, a snapshot is left alone for so many times as long as it took to build."""


def current() -> Snapshot | None:
    return Snapshot.objects.order_by("-generation").first()


@lru_cache(maxsize=1)
def load(name: str) -> Model | None:
    """The model in a snapshot's file, or None if that is lost, damaged or from another version."""
    try:
        with default_storage.open(name) as file:
            return Model.load(file)
    except (FileNotFoundError, UnreadableModelError) as error:
        logger.warning("The snapshot %s cannot be read, and will be rebuilt: %s", name, error)
        Snapshot.objects.filter(file=name).update(unreadable=True)
        return None


def is_stale() -> bool:
    if PublicChange.objects.exists():
        return True
    snapshot = current()
    # Deleting an account removes its posts without recording each.
    if Post.objects.public().count() != (snapshot.posts if snapshot else 0):
        return True
    if snapshot is None:
        return False
    return (
        snapshot.versions != str(Tools().versions) or snapshot.unreadable or load(snapshot.file.name) is None
    )


def rebuild() -> None:
    """Build a snapshot and switch to it. Of two rebuilds that overlap, the first to finish counts."""
    started, previous, versions = timezone.now(), current(), Tools().versions
    # Read before the posts: a change made meanwhile stays on record, and corrects this snapshot too.
    changes = list(PublicChange.objects.values_list("pk", flat=True))
    model = Model.of_parts(slices.public_parts(versions))

    snapshot = Snapshot(
        generation=previous.generation + 1 if previous else 1,
        file=files.store_arrays(_FOLDER, model.save),
        posts=len(model.corpus.base.ids),
        versions=str(versions),
        rests_until=started + _REST * (timezone.now() - started),
    )
    try:
        with transaction.atomic():
            if current() != previous:
                raise IntegrityError("Another rebuild finished first.")
            snapshot.save()
            PublicChange.objects.filter(id__among=changes).delete()
    except IntegrityError:
        snapshot.file.delete(save=False)
    remove_old(keep=_KEPT)


def refresh() -> None:
    if is_stale():
        rebuild()


def refresh_patiently() -> None:
    """Requests correct a snapshot by what has changed. So a few changes can wait for more."""
    if not _is_resting() and cache.add(_BUSY, True, _LONGEST_BUILD):
        try:
            refresh()
        finally:
            cache.delete(_BUSY)


def _is_resting() -> bool:
    snapshot = current()
    if not (snapshot and snapshot.rests_until and snapshot.rests_until > timezone.now()):
        return False
    is_usable = not snapshot.unreadable and snapshot.versions == str(Tools().versions)
    return is_usable and PublicChange.objects.count() < _FEW_CHANGES


def remove_old(*, keep: int) -> None:
    files.delete_with_files(Snapshot.objects.order_by("-generation")[keep:])


def remove_orphans() -> None:
    files.remove_orphans(_FOLDER, Snapshot.objects.values_list("file", flat=True))
    files.remove_orphans(slices.FOLDER, Slice.objects.values_list("file", flat=True))
