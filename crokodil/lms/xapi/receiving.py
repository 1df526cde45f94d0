"""Statements become a class's events. Those that are not taken are only acknowledged."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models.functions import Coalesce
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.core import bulk
from crokodil.lms import events, guests, removal
from crokodil.lms.classes import lock
from crokodil.lms.events import Happening
from crokodil.lms.guests import Guest
from crokodil.lms.material import Shelf, Source
from crokodil.lms.models import StaffMark, StatementKey, Voiding
from crokodil.lms.xapi import visitors
from crokodil.lms.xapi.courses import of_the_course
from crokodil.lms.xapi.statements import Statement, fingerprint_of, read_statements
from crokodil.usage.models import Event


def receive(key: StatementKey, batch: Sequence[Any]) -> list[str]:
    """Store all that is taken or nothing, and return every statement's id. A known id changes nothing."""
    now, group = timezone.now(), key.group
    statements = read_statements(batch, now)
    with transaction.atomic():
        lock(group)
        _void(group, [fingerprint_of(statement.voids) for statement in statements if statement.voids], now)
        ours = of_the_course(key, [each for each in statements if each.gives_event or each.staff])
        _mark_staff(group, {actor for each in ours for actor in each.staff}, now)
        new = _unknown(group, [each for each in ours if each.gives_event])
        users = guests.admit(group, _guests(group, new))
        happenings = {each.fingerprint: each for each in _happenings(key, new, users)}
        events.store(group, [happenings[statement.fingerprint] for statement in new], now)
        has_taken = bool(new) or Coalesce("has_taken", False)
        StatementKey.objects.filter(pk=key.pk).update(used_at=now, has_taken=has_taken)
    return [statement.id for statement in statements]


def _void(group: Group, marks: Sequence[int], now: datetime) -> None:
    if marks:
        bulk.insert_missing(
            Voiding, ("group", "fingerprint", "at"), ((group.pk, mark, now) for mark in marks)
        )
        group.events.filter(fingerprint__isnull=False, fingerprint__among=marks).delete()


def _mark_staff(group: Group, actors: Collection[str], now: datetime) -> None:
    """Remember who has shown that they are staff, and withdraw what only they had opened."""
    if actors:
        bulk.insert_missing(StaffMark, ("group", "actor", "at"), ((group.pk, each, now) for each in actors))
        StaffMark.objects.filter(group=group, actor__among=actors).update(at=now)
        removal.withdraw_staff_only(group, guests.make_staff(group, actors))


def _unknown(group: Group, statements: Sequence[Statement]) -> list[Statement]:
    marks = [statement.fingerprint for statement in statements]
    stored = group.events.filter(fingerprint__isnull=False, fingerprint__among=marks)
    voided = Voiding.objects.filter(group=group, fingerprint__among=marks)
    known = {*stored.values_list("fingerprint", flat=True), *voided.values_list("fingerprint", flat=True)}
    return [statement for statement in statements if statement.fingerprint not in known]


def _guests(group: Group, statements: Sequence[Statement]) -> dict[str, Guest]:
    marks = StaffMark.objects.filter(group=group, actor__among={each.actor for each in statements})
    staff, found = set(marks.values_list("actor", flat=True)), dict[str, Guest]()
    for each in statements:
        name = each.guest.name or found.get(each.actor, each.guest).name
        found[each.actor] = each.guest._replace(name=name, is_staff=each.actor in staff)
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
        opened = visitors.opened_by_learners(key.group, some, users)
        shelf.stock(opened, fetched=not some[0].is_from_moodle)  # Moodle would give its sign-in page.
        material, activity = shelf.known(keys), shelf.activity()
        visitors.credit(key.group, material, activity)
        early = [each for each in some if each.item and each.item.key not in material]
        visitors.remember(key.group, [each for each in early if not users[each.actor].is_teacher])
        for each in some:
            visited = material.get(each.item.key) if each.item else None
            resource = visited.resource_id if visited else None
            visit = Event.Action.OPEN if resource else Event.Action.OTHER
            action = Event.Action.SEARCH if each.query else visit
            yield Happening(
                users[each.actor].pk, action.value, each.at, resource, activity, each.query, each.fingerprint
            )
