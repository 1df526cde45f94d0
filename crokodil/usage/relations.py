"""Relations between resources, from what learners did: one set for the site, and one for each class.

A class has its own because only there may its teachers' material do without the minimum of learners.
"""

import logging
import tempfile
import time
import uuid
import zlib
from collections.abc import Collection
from datetime import timedelta
from threading import Lock

from cachetools import LRUCache, cached
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.library.classes import published_in
from crokodil.library.models import Audience
from crokodil.usage.models import Event, RelationSet
from crokodil.usage.traces import Trace, read
from recommender.storage import UnreadableModelError
from recommender.usage.relations import Relations

logger = logging.getLogger(__name__)

_REST = 10
"""After a build, a set is left alone for so many times as long as that took."""
_RESOURCES_CACHED = 200_000


def relations_for(viewer: User) -> list[Relations]:
    """Those of the viewer's classes, then the site's. They name resources that the viewer may not see."""
    theirs = Q(scope__in=Group.objects.of(viewer).values("pk")) | Q(scope=RelationSet.SITE)
    return _loaded(RelationSet.objects.filter(theirs).order_by("-scope"))


def relations_of(group: Group) -> Relations | None:
    return next(iter(_loaded(RelationSet.objects.filter(scope=group.pk))), None)


def _loaded(sets: QuerySet[RelationSet]) -> list[Relations]:
    return list(filter(None, map(_load, sets.exclude(file="").values_list("file", flat=True))))


@cached(LRUCache(_RESOURCES_CACHED, lambda relations: 100 + len(relations or ())), lock=Lock())
def _load(name: str) -> Relations | None:
    try:
        with default_storage.open(name) as file:
            return Relations.load(file)
    except (FileNotFoundError, UnreadableModelError) as error:
        if RelationSet.objects.filter(file=name).update(source=""):  # Else it has just been replaced.
            logger.warning("The relations in %s cannot be read, and will be rebuilt: %s", name, error)
        return None


def refresh(*, patiently: bool = False) -> None:
    """Rebuild each set whose events have changed. `patiently` passes over those that are resting."""
    classes = Group.objects.classes().in_bulk()
    for gone in RelationSet.objects.exclude(scope__among=[RelationSet.SITE, *classes]):
        gone.file.delete(save=False)
        gone.delete()
    resting = RelationSet.objects.filter(rests_until__gt=timezone.now()) if patiently else ()
    for scope in sorted({RelationSet.SITE, *classes} - {each.scope for each in resting}):
        if group := classes.get(scope):
            refresh_class(group)
        else:  # A teacher could make up any number of learners in a log.
            _refresh(scope, _usable().filter(imported_at=None), ())


def refresh_class(group: Group) -> None:
    people = User.objects.filter(Q(pk__in=group.memberships.values("user")) | Q(guest_of=group))
    theirs = _usable().filter(group=group).alias(by=F("user") + 0)  # So that SQLite keeps to the class.
    _refresh(group.pk, theirs.filter(by__in=people.values("pk")), published_in(group))


def _usable() -> QuerySet[Event]:
    shared = Q(post__deleted_at=None) & ~Q(post__audience=Audience.PRIVATE)
    return Event.objects.filter(Q(post=None) | shared).exclude(user__in=User.objects.filter(is_teacher=True))


def _refresh(scope: int, events: QuerySet[Event], exempt: Collection[int]) -> None:
    started = time.monotonic()
    tally = events.aggregate(count=Count("pk"), sum=Sum("pk", default=0))
    source = f"{tally['count']} {tally['sum']} {zlib.crc32(str(sorted(exempt)).encode())}"
    if RelationSet.objects.filter(scope=scope, source=source).exists():
        return
    name = _store(Relations.fit(Trace.of(read(events)).log(), exempt=exempt))
    rests_until = timezone.now() + timedelta(seconds=_REST * (time.monotonic() - started))
    with transaction.atomic():
        stored, _is_new = RelationSet.objects.select_for_update().get_or_create(scope=scope)
        replaced, stored.file, stored.source, stored.rests_until = stored.file.name, name, source, rests_until
        stored.save()
    if replaced:
        default_storage.delete(replaced)


def _store(relations: Relations) -> str:
    if not relations:
        return ""
    with tempfile.TemporaryFile() as file:
        relations.save(file)
        return default_storage.save(f"relations/{uuid.uuid4().hex}.npz", File(file))
