"""Passwords and API tokens. An account has at most one token."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from rest_framework.authtoken.models import Token

from crokodil.accounts import browsers
from crokodil.accounts.models import User


@transaction.atomic
def replace_token(user: User) -> Token:
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # A double click takes turns.
    revoke_token(user)
    return Token.objects.create(user=user)


def revoke_token(user: User) -> None:
    Token.objects.filter(user=user).delete()


def change_password(user: User, *, old: str, new: str) -> None:
    """Change the password for the holder of the API token, which stays.

    A token alone is not enough, so an account with no password cannot get one here.
    """
    if not user.check_password(old):
        raise ValidationError(_("That is not your present password."))
    validate_password(new, user)
    user.password = make_password(new)
    user.save(update_fields=["password"])
    browsers.forget(user)
