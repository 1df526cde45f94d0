"""Blocking somebody. Their posts leave the blocker's lists and scores, and they are not told."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from crokodil.accounts import notices
from crokodil.accounts.friends import unfriend
from crokodil.accounts.models import Group, Notice, User
from crokodil.library.models import Activity, Share


def may_block(user: User, other: User) -> bool:
    """Not between a teacher and somebody in their class."""
    taught = Group.objects.taught_by(user).of(other), Group.objects.taught_by(other).of(user)
    return user != other and not other.is_catalogue and not any(groups.exists() for groups in taught)


@transaction.atomic
def block(*, user: User, other: User) -> None:
    """It ends their friendship, and what either has shared with the other alone."""
    if not may_block(user, other):
        raise ValidationError(_("A teacher and the members of their class cannot block each other."))
    user.blocks.get_or_create(blocked=other)
    unfriend(user=user, other=other)
    notices.withdraw(Notice.Kind.SHARE, between=(user, other))
    Share.objects.filter(_from(user, to=other) | _from(other, to=user)).delete()


def _from(owner: User, *, to: User) -> Q:
    return Q(user=to, activity__in=Activity.objects.at_or_below(Activity.objects.filter(owner=owner)))


def unblock(*, user: User, other: int) -> None:
    user.blocks.filter(blocked=other).delete()
