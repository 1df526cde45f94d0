"""Making accounts, and finding one by name."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.accounts.models import User


def create_user(
    username: str, *, password: str | None = None, name: str = "", teacher: bool = False, admin: bool = False
) -> User:
    """Without a password the account works only through an API token."""
    if User.objects.named(username).exists():
        raise ValidationError(_("The username “%s” is taken.") % username)
    user = User(username=username, name=name, is_teacher=teacher, is_staff=admin, is_superuser=admin)
    user.set_password(password)
    user.full_clean()
    user.save()
    return user


def find_user(username: str) -> User:
    if user := User.objects.named(username).first():
        return user
    raise ValidationError(_("Nobody has the username “%s”.") % username)
