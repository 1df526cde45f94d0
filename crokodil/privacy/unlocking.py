"""Choosing one's own password after a card or a reset, and unlocking the account."""

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts import browsers
from crokodil.accounts.models import User
from crokodil.privacy import stand_ins


def must_choose_password(user: User, browser: str) -> bool:
    """Whether the password is a given one, or this browser can unlock the account.

    Unlocking takes a new password, since a teacher may have chosen the present one in the owner's place.
    """
    return not user.has_own_password or bool(user.locked_at and browsers.can_unlock(user, browser))


@transaction.atomic
def choose_password(user: User, password: str, *, browser: str) -> int:
    """Set the password, and unlock the account if this browser can. Return what `stand_ins.absorb` does."""
    if User.objects.select_for_update(no_key=True).get(pk=user.pk).password != user.password:
        raise ValidationError(_("The password has just been changed. Sign in again."))
    if user.has_own_password is None:  # Whoever held the card may have linked it.
        SocialAccount.objects.filter(user=user).delete()
    elif user.check_password(password):
        raise ValidationError(
            _("That is the present password, which somebody else may know. Choose a new one.")
        )
    user.set_password(password)
    user.has_own_password = True
    user.save(update_fields=["password", "has_own_password"])
    return unlock(user) if not user.locked_at or browsers.can_unlock(user, browser) else 0


@transaction.atomic
def unlock(user: User) -> int:
    """Open the account to whoever knows its password. Return what `stand_ins.absorb` does."""
    user.locked_at = None
    user.save(update_fields=["locked_at"])
    browsers.forget(user)
    return stand_ins.absorb(user)
