"""Building and loading the shared snapshot, which holds only what everyone may see."""

import logging
import tempfile
import uuid
from functools import lru_cache

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction

from crokodil.knowledge.tools import Tools
from crokodil.library.models import Post, PublicChange
from crokodil.recommendations.models import Snapshot
from crokodil.recommendations.records import read, select
from recommender.model import Model, UnreadableModelError

logger = logging.getLogger(__name__)

_KEPT = 2  # A request may still be opening the one before the newest.
_BATCH = 5000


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
    previous, versions = current(), Tools().versions
    # Read before the posts: a change made meanwhile stays on record, and corrects this snapshot too.
    changes = list(PublicChange.objects.values_list("pk", flat=True))
    model = Model.fit(post for part in select(Post.objects.public()) for post in read(part, versions))

    snapshot = Snapshot(
        generation=previous.generation + 1 if previous else 1,
        posts=len(model.corpus.base.ids),
        versions=str(versions),
    )
    with tempfile.TemporaryFile() as file:
        model.save(file)
        snapshot.file.save(f"{uuid.uuid4().hex}.npz", File(file), save=False)
    try:
        with transaction.atomic():
            if current() != previous:
                raise IntegrityError("Another rebuild finished first.")
            snapshot.save()
            for start in range(0, len(changes), _BATCH):
                PublicChange.objects.filter(pk__in=changes[start : start + _BATCH]).delete()
    except IntegrityError:
        snapshot.file.delete(save=False)
    for old in Snapshot.objects.order_by("-generation")[_KEPT:]:
        old.file.delete(save=False)
        old.delete()


def refresh() -> None:
    if is_stale():
        rebuild()
