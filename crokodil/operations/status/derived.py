"""What workers derive from the database: how old it is, and asking for it to be made again.

A request is a mark that the regular checks find, so it needs no broker and cannot be lost.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.core.files.storage import default_storage
from django.db.models import Count, Max, Min, Q

from crokodil.accounts.models import Group
from crokodil.library.announcements import NO_POST, announce
from crokodil.library.models import PublicChange
from crokodil.operations.status import crashes
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.models import Snapshot
from crokodil.recommendations.tasks import refresh_snapshot
from crokodil.teaching.models import Watch
from crokodil.usage.models import RelationSet
from crokodil.usage.tasks import refresh_sets


@dataclass(frozen=True)
class Derived:
    count: int
    """Of posts, sets or classes."""
    newest: datetime | None
    oldest: datetime | None = None
    size: int = 0
    waiting: int = 0
    is_asked_for: bool = False
    is_lost: bool = False
    crash: str = ""


def snapshot(*, with_crashes: bool = True) -> Derived:
    current = snapshots.current()
    size = _size([current.file.name]) if current else 0
    return Derived(
        count=current.posts if current else 0,
        newest=current.built_at if current else None,
        size=size,
        waiting=PublicChange.objects.exclude(post_id=NO_POST).values("post_id").distinct().count(),
        is_asked_for=PublicChange.objects.filter(post_id=NO_POST).exists(),
        is_lost=current is not None and (current.unreadable or not size),
        crash=crashes.last(refresh_snapshot.name) if with_crashes else "",
    )


def relations(*, with_crashes: bool = True) -> Derived:
    sets = RelationSet.objects.all()
    return Derived(
        **sets.aggregate(count=Count("pk"), newest=Max("built_at"), oldest=Min("built_at")),
        size=_size(sets.exclude(file="").values_list("file", flat=True)),
        is_asked_for=sets.filter(source="").exists(),
        crash=crashes.last(refresh_sets.name) if with_crashes else "",
    )


def alerts() -> Derived:
    checked = "watch__checked_at"
    return Derived(
        **Group.objects.classes().aggregate(
            count=Count("pk"),
            newest=Max(checked),
            oldest=Min(checked),
            waiting=Count("pk", filter=Q(watch__checked_at=None)),
        )
    )


def _size(names: Iterable[str]) -> int:
    size = 0
    for name in names:
        with suppress(OSError):
            size += default_storage.size(name)
    return size


def _ask_for_a_snapshot() -> None:
    Snapshot.objects.update(rests_until=None)
    announce(public=[NO_POST])


REBUILDS: dict[str, Callable[[], object]] = {
    "snapshot": _ask_for_a_snapshot,
    "relations": lambda: RelationSet.objects.update(source="", rests_until=None),
    "alerts": lambda: Watch.objects.update(checked_at=None),
}
