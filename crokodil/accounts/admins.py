"""Keeping at least one admin."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.accounts.models import Site, User

RIGHTS = ("is_active", "is_staff", "is_superuser")
"""An admin has all of these."""


def lock() -> None:
    """Make those who take an admin's rights away take turns, until the transaction ends."""
    Site.objects.select_for_update().get_or_create(pk=1)


def objection(user: User, among: Collection[User] = ()) -> str:
    """Return why the user must stay an admin if these others go too, or nothing."""
    admins = set(User.objects.filter(**dict.fromkeys(RIGHTS, True)).values_list("pk", flat=True))
    if user.pk in admins and admins <= {each.pk for each in (user, *among)}:
        return _("%s is the site’s only admin. Make another first.") % user.username
    return ""


def require_another(user: User) -> None:
    """Refuse if the user is the only admin. Call it in the transaction that takes their rights away."""
    lock()
    if reason := objection(user):
        raise ValidationError(reason)
