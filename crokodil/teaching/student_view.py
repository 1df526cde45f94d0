"""A class as a new student sees it.

A guest with an empty library joins for the while. No real student is impersonated, since that would
show their private posts.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, User


@transaction.atomic
def begin(*, teacher: User, group: Group, part: Group | None = None) -> User:
    """`part` is the group of the class in which the guest is."""
    require_teacher(teacher, group)
    end(teacher)
    # It counts as a teacher, so that what it does is in no relation and on no dashboard.
    guest = User.objects.guest(group, f"view-{teacher.pk}", name=_("Student"), is_teacher=True)
    seat = group.memberships.create(user=guest, through=group.memberships.get(user=teacher))
    if part:
        part.memberships.create(user=guest, through=seat)
    return guest


def guest_for(teacher: User, pk: int) -> User | None:
    """While the teacher still teaches its class."""
    taught = Group.objects.taught_by(teacher)
    return _guests(teacher).filter(pk=pk, guest_of__in=taught).select_related("guest_of").first()


def end(teacher: User) -> None:
    _guests(teacher).delete()


def remove_abandoned() -> None:
    views = User.objects.filter(guest_of__isnull=False, username__contains=":view-")
    views.filter(date_joined__lt=timezone.now() - timedelta(days=1)).delete()


def _guests(teacher: User) -> QuerySet[User]:
    return User.objects.filter(guest_of__isnull=False, username__endswith=f":view-{teacher.pk})")
