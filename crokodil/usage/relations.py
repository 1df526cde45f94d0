"""Relations between resources, from what learners did: one set for the site, and one for each class.

A class has its own because only there may its teachers' material do without the minimum of learners.
"""

import logging
import zlib
from collections.abc import Collection
from datetime import datetime, timedelta
from threading import Condition

from cachetools import LRUCache, cached
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.core import files
from crokodil.core.subqueries import one_of
from crokodil.library.classes import filings_of, published_in
from crokodil.library.models import Audience, Withdrawal
from crokodil.library.sharing import shared_posts
from crokodil.usage.models import Event, RelationSet
from crokodil.usage.traces import Trace, read
from recommender.storage import UnreadableModelError
from recommender.usage.relations import Relations

logger = logging.getLogger(__name__)

_REST = 20
"""After a build or a look, a set is left alone for so many times as long as that took."""
_LONGEST_BUILD = timedelta(minutes=10)
_TURNS = 20
_FOLDER = "relations"
_RESOURCES_CACHED = 200_000


def relations_for(viewer: User) -> list[Relations]:
    """Those of the viewer's classes, then the site's. They name resources that the viewer may not see."""
    theirs = Q(scope__in=Group.objects.of(viewer).values("pk")) | Q(scope=RelationSet.SITE)
    return _loaded(RelationSet.objects.filter(theirs).order_by("-scope"))


def relations_of(group: Group) -> Relations | None:
    return next(iter(_loaded(RelationSet.objects.filter(scope=group.pk))), None)


def _loaded(sets: QuerySet[RelationSet]) -> list[Relations]:
    return list(filter(None, map(_load, sets.exclude(file="").values_list("file", flat=True))))


@cached(LRUCache(_RESOURCES_CACHED, lambda relations: 100 + len(relations or ())), condition=Condition())
def _load(name: str) -> Relations | None:
    try:
        with default_storage.open(name) as file:
            return Relations.load(file)
    except (FileNotFoundError, UnreadableModelError) as error:
        if RelationSet.objects.filter(file=name).update(source=""):  # Else it has just been replaced.
            logger.warning("The relations in %s cannot be read, and will be rebuilt: %s", name, error)
        return None


def refresh() -> None:
    """Rebuild each set whose events have changed, in this process."""
    refresh_sets(_settle_scopes())


def due() -> list[int]:
    """The scopes that are worth a look, unless they are resting.

    Those are the site, and the classes with new events or withdrawn posts. Since other things count too, such
    as who is a member, the rest take turns: on a small site they all come up each minute.
    """
    _note_withdrawals()
    scopes, rested = _settle_scopes(), RelationSet.objects.exclude(rests_until__gt=timezone.now())
    news = Event.objects.filter(group=OuterRef("scope"), at__gt=OuterRef("checked_at"))
    pressing = rested.filter(Q(scope=RelationSet.SITE) | Q(checked_at=None) | Q(source="") | Exists(news))
    new = set(scopes).difference(RelationSet.objects.values_list("scope", flat=True))
    in_turn = rested.order_by("checked_at")[:_TURNS]
    return sorted(new.union(*(sets.values_list("scope", flat=True) for sets in (pressing, in_turn))))


@transaction.atomic
def _note_withdrawals() -> None:
    if withdrawn := dict(Withdrawal.objects.values_list("pk", "post_id")):
        events = Event.objects.filter(post__id__among=withdrawn.values())
        RelationSet.objects.filter(scope__in=events.values("group")).update(checked_at=None)
        Withdrawal.objects.filter(id__among=withdrawn).delete()


def is_resting(scope: int) -> bool:
    return RelationSet.objects.filter(scope=scope, rests_until__gt=timezone.now()).exists()


def _settle_scopes() -> list[int]:
    """Return all that there are, and remove the sets of others."""
    scopes = [RelationSet.SITE, *Group.objects.classes().order_by("pk").values_list("pk", flat=True)]
    files.delete_with_files(RelationSet.objects.exclude(scope__among=scopes))
    return scopes


def refresh_sets(scopes: Collection[int]) -> None:
    if RelationSet.SITE in scopes:  # A teacher could make up any number of learners in a log.
        is_shared = Q(Exists(shared_posts().filter(pk=OuterRef("post"))))
        _refresh(RelationSet.SITE, _usable(is_shared).filter(imported_at=None), ())
    for group in Group.objects.classes().filter(id__among=scopes):
        refresh_class(group)


def remove_orphans() -> None:
    files.remove_orphans(_FOLDER, RelationSet.objects.values_list("file", flat=True))


def refresh_class(group: Group) -> None:
    is_logged = Q(guest_of=group) & ~Q(stands_in_for__isnull=False)
    people = User.objects.filter(Q(pk__in=group.memberships.values("user")) | is_logged)
    is_open = Q(post__audience=Audience.EVERYONE) | one_of("post", filings_of(group).values("post"))
    theirs = (
        _usable(is_open).filter(group=group).alias(by=F("user") + 0)
    )  # So that SQLite keeps to the class.
    _refresh(group.pk, theirs.filter(by__in=people.values("pk")), published_in(group))


def _usable(is_seen: Q) -> QuerySet[Event]:
    """Find learners' events. One on a post of their own counts only if others see that post."""
    shared = Q(post__deleted_at=None) & ~Q(post__audience=Audience.PRIVATE) & is_seen
    return Event.objects.filter(Q(post=None) | shared).exclude(user__in=User.objects.filter(is_teacher=True))


def _refresh(scope: int, events: QuerySet[Event], exempt: Collection[int]) -> None:
    """Of two that overlap, the one that began later counts: the other may have read what is erased by now."""
    now, row = timezone.now(), RelationSet.objects.filter(scope=scope)
    if not row.update(checked_at=now):
        RelationSet.objects.get_or_create(scope=scope, defaults={"checked_at": now})
    tally = events.aggregate(count=Count("pk"), sum=Sum("pk", default=0))
    source = f"{tally['count']} {tally['sum']} {zlib.crc32(str(sorted(exempt)).encode())}"
    if row.filter(source=source).update(rests_until=_after_a_rest(now)):
        return
    row.update(rests_until=now + _LONGEST_BUILD)  # So that no other worker is sent to it meanwhile.
    relations = Relations.fit(Trace.of(read(events)).log(), exempt=exempt)
    unused = files.store_arrays(_FOLDER, relations.save) if relations else ""
    with transaction.atomic():
        if stored := row.exclude(checked_at__gt=now).select_for_update().first():
            unused, stored.file = stored.file.name, unused
            stored.source, stored.rests_until = source, _after_a_rest(now)
            stored.save()
    if unused:
        default_storage.delete(unused)


def _after_a_rest(started: datetime) -> datetime:
    return started + _REST * (timezone.now() - started)
