"""Asking for, accepting and ending friendships."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts import notices
from crokodil.accounts.models import Friendship, Notice, User


@transaction.atomic
def befriend(*, user: User, other: User) -> Friendship:
    """Ask `other` to be friends, or accept if they asked first."""
    if user == other:
        raise ValidationError(_("That is your own username."))
    if user.blocks.filter(blocked=other).exists():
        raise ValidationError(_("You have blocked %s. Lift that in your settings first.") % other.username)
    if other.blocks.filter(blocked=user).exists():
        raise ValidationError(_("%s does not take friend requests from you.") % other.username)
    defaults = {"requester": user, "addressee": other}
    friendship, is_new = Friendship.objects.of(user).of(other).get_or_create(defaults=defaults)
    if is_new:
        notices.send([other], Notice.Kind.FRIEND_REQUEST, actor=user)
    elif friendship.addressee_id == user.pk and not friendship.accepted:
        notices.withdraw(Notice.Kind.FRIEND_REQUEST, between=(user, other))
        notices.send([other], Notice.Kind.NEW_FRIEND, actor=user)
        friendship.accepted = True
        friendship.save(update_fields=["accepted"])
    return friendship


@transaction.atomic
def accept_request(*, user: User, other: User) -> None:
    """Accept a request, without sending one in return if it is gone."""
    friendship = Friendship.objects.of(user).of(other).select_for_update().first()
    if user == other or not friendship or not (friendship.accepted or friendship.requester == other):
        raise ValidationError(_("That request has been withdrawn."))
    befriend(user=user, other=other)


@transaction.atomic
def drop_request(*, user: User, other: User) -> None:
    """Decline or withdraw a request, unless it has been accepted meanwhile."""
    friendship = Friendship.objects.of(user).of(other).select_for_update().first()
    if user != other and friendship and friendship.accepted:
        raise ValidationError(_("You and %s are friends by now. You can end that on their page.") % other)
    unfriend(user=user, other=other)


def unfriend(*, user: User, other: User) -> None:
    """End a friendship, or withdraw or decline a request."""
    if user != other:
        Friendship.objects.of(user).of(other).delete()
        notices.withdraw(Notice.Kind.FRIEND_REQUEST, Notice.Kind.NEW_FRIEND, between=(user, other))
