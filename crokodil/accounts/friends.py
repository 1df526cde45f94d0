"""Asking for, accepting and ending friendships."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.models import Friendship, User


@transaction.atomic
def befriend(*, user: User, other: User) -> Friendship:
    """Ask `other` to be friends, or accept if they asked first."""
    if user == other:
        raise ValidationError(_("That is your own username."))
    defaults = {"requester": user, "addressee": other}
    friendship, _created = Friendship.objects.of(user).of(other).get_or_create(defaults=defaults)
    if friendship.addressee_id == user.pk:
        friendship.accepted = True
        friendship.save(update_fields=["accepted"])
    return friendship


def unfriend(*, user: User, other: User) -> None:
    """End a friendship, or withdraw or decline a request."""
    if user != other:
        Friendship.objects.of(user).of(other).delete()
