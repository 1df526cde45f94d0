"""Statements become a class's events."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.core import bulk
from crokodil.lms import events, guests
from crokodil.lms.classes import lock
from crokodil.lms.events import Happening
from crokodil.lms.guests import Guest
from crokodil.lms.material import Shelf, Source
from crokodil.lms.models import StatementKey, Voiding
from crokodil.lms.xapi.statements import Statement, read_statements
from crokodil.usage.models import Event


def receive(key: StatementKey, batch: Sequence[Any]) -> list[str]:
    """Store all of the statements or none, and return their ids. One whose id is known changes nothing."""
    now = timezone.now()
    statements = read_statements(batch, now)
    with transaction.atomic():
        lock(key.group)
        _void(key.group, [_mark(statement.voids) for statement in statements if statement.voids], now)
        new = _unknown(key.group, [each for each in statements if each.actor and not each.voids])
        users = guests.admit(key.group, _guests(new))
        happenings = {each.fingerprint: each for each in _happenings(key, new, users)}
        events.store(key.group, [happenings[_mark(statement.id)] for statement in new], now)
        StatementKey.objects.filter(pk=key.pk).update(used_at=now)
    return [statement.id for statement in statements]


def _mark(statement_id: str) -> int:
    return events.fingerprint("xapi", statement_id)


def _void(group: Group, marks: Sequence[int], now: datetime) -> None:
    if marks:
        bulk.insert_missing(
            Voiding, ("group", "fingerprint", "at"), ((group.pk, mark, now) for mark in marks)
        )
        group.events.filter(fingerprint__isnull=False, fingerprint__among=marks).delete()


def _unknown(group: Group, statements: Sequence[Statement]) -> list[Statement]:
    marks = [_mark(statement.id) for statement in statements]
    stored = group.events.filter(fingerprint__isnull=False, fingerprint__among=marks)
    voided = Voiding.objects.filter(group=group, fingerprint__among=marks)
    known = {*stored.values_list("fingerprint", flat=True), *voided.values_list("fingerprint", flat=True)}
    return [statement for statement, mark in zip(statements, marks, strict=True) if mark not in known]


def _guests(statements: Sequence[Statement]) -> dict[str, Guest]:
    found: dict[str, Guest] = {}
    for statement in statements:
        guest, earlier = statement.guest, found.get(statement.actor, statement.guest)
        found[statement.actor] = Guest(
            guest.name or earlier.name, guest.stand_in, guest.is_staff or earlier.is_staff
        )
    return found


def _happenings(
    key: StatementKey, statements: Sequence[Statement], users: Mapping[str, User]
) -> Iterator[Happening]:
    by_source: defaultdict[Source, list[Statement]] = defaultdict(list)
    for statement in statements:
        by_source[statement.source].append(statement)
    for source, some in by_source.items():
        keys = [each.item.key for each in some if each.item]
        shelf = Shelf(key.group, key.teacher, source, keys)
        opened = {each.item.key: each.item for each in some if each.item and not users[each.actor].is_teacher}
        shelf.stock(list(opened.values()), fetched=True)
        material, activity = shelf.known(keys), shelf.activity()
        for each in some:
            visited = material.get(each.item.key) if each.item else None
            resource = visited.resource_id if visited else None
            visit = Event.Action.OPEN if resource else Event.Action.OTHER
            action = Event.Action.SEARCH if each.query else visit
            yield Happening(
                users[each.actor].pk, action.value, each.at, resource, activity, each.query, _mark(each.id)
            )
