"""The people whom a class knows only from logs and statements."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import caseless
from crokodil.core.turns import in_turns
from crokodil.core.wording import grouped
from crokodil.usage.models import Event

MAX_GUESTS = 10_000
MOODLE, XAPI = "moodle-", "xapi-"
_MAX_NAME = 150


class Guest(NamedTuple):
    name: str
    stand_in: str
    """What to call somebody whose name is not known."""
    is_staff: bool


def admit(group: Group, guests: Mapping[str, Guest]) -> dict[str, User]:
    """Return the guests by key. One who is known already gains a name or becomes staff, but loses neither.

    Whoever has the name of one of the class's teachers is staff.
    """
    teachers = group.members().filter(role=Membership.Role.TEACHER).exclude(user__name="")
    staff = {caseless(name) for name in teachers.values_list("user__name", flat=True)}
    guests = {
        key: guest._replace(is_staff=guest.is_staff or caseless(guest.name) in staff)
        for key, guest in guests.items()
    }
    keys = {_username(group, key): key for key in guests}
    users = {keys[user.username]: user for user in User.objects.filter(username__among=keys)}
    if len(users) < len(guests) and group.guests.count() + len(guests) - len(users) > MAX_GUESTS:
        raise ValidationError(_("A class can have at most %s people from logs.") % grouped(MAX_GUESTS))
    for some in in_turns(list(guests), 100):
        with transaction.atomic():
            for key in some:
                users[key] = _updated(users.get(key) or _made(group, key, guests[key]), guests[key])
    return users


def make_staff(group: Group, keys: Collection[str]) -> list[User]:
    """Make the guests with these keys staff, and return those who had counted as learners."""
    learners = User.objects.filter(username__among=[_username(group, key) for key in keys], is_teacher=False)
    changed = list(learners)
    learners.update(is_teacher=True)
    return changed


def _username(group: Group, key: str) -> str:
    return f"({group.pk}:{key})"


def _made(group: Group, key: str, guest: Guest) -> User:
    name = guest.name[:_MAX_NAME] or guest.stand_in
    return User.objects.guest(group, key, name=name, is_teacher=guest.is_staff)


def _updated(user: User, guest: Guest) -> User:
    now = (guest.name[:_MAX_NAME] or user.name, guest.is_staff or user.is_teacher)
    if now != (user.name, user.is_teacher):
        user.name, user.is_teacher = now
        user.save(update_fields=["name", "is_teacher"])
    return user


def without_events() -> QuerySet[User]:
    ours = Q(username__contains=f":{MOODLE}") | Q(username__contains=f":{XAPI}")
    return User.objects.filter(
        ours, ~Exists(Event.objects.filter(user=OuterRef("pk"))), guest_of__isnull=False
    )


def dismiss(guests: QuerySet[User]) -> None:
    for some in in_turns(list(guests.values_list("pk", flat=True)), 100):
        with transaction.atomic():
            guests.filter(id__among=some).delete()
