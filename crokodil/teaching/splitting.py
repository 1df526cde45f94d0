"""Splitting a class into groups."""

import itertools
import random
from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, Membership, User
from crokodil.library import writer
from crokodil.library.groups import add_part

MAX_GROUPS = 200


@transaction.atomic
def split(*, teacher: User, group: Group, count: int) -> int:
    """Make groups until there are so many, and deal out at random those who are in none.

    Nobody is moved, so that a second click or a late joiner upsets nothing. Return how many were placed.
    """
    require_teacher(teacher, group)
    writer.lock(teacher)
    if not 1 <= count <= MAX_GROUPS:
        raise ValidationError(_("A class can have from 1 to %d groups.") % MAX_GROUPS)
    parts = group.parts.filter(deleted_at=None)
    numbers = itertools.count(1)
    while parts.count() < count:
        name = _("%(class)s, group %(number)d") % {"class": group.name[:150], "number": next(numbers)}
        add_part(user=teacher, whole=group, name=name)

    sizes = {part: part.learners().count() for part in parts.order_by("pk")}
    placed = Membership.objects.filter(group__in=parts).values("user")
    left = list(group.learners().exclude(pk__in=placed).values_list("pk", flat=True))
    random.shuffle(left)
    places: dict[int, Group | None] = {}
    for learner in left:
        places[learner] = smallest = min(sizes, key=sizes.__getitem__)
        sizes[smallest] += 1
    place(teacher=teacher, group=group, places=places)
    return len(places)


@transaction.atomic
def place(*, teacher: User, group: Group, places: Mapping[int, Group | None]) -> None:
    """Move learners, by id, each to one of the class's groups or to none. They keep their own posts."""
    require_teacher(teacher, group)
    writer.lock(teacher)
    for seat in group.members().filter(user__id__among=places).exclude(role=Membership.Role.TEACHER):
        part = places[seat.user_id]
        others = Membership.objects.filter(user=seat.user_id, group__part_of=group)
        (others.exclude(group=part) if part else others).delete()
        if part:
            part.memberships.get_or_create(user_id=seat.user_id, defaults={"through": seat})
