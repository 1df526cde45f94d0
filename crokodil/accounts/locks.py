"""Passwords that one person gives another, and the lock that keeps the giver out of what is private."""

import operator
import re
from functools import reduce
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.authtoken.models import Token

from crokodil.accounts.models import Browser, Membership, User

# Five syllables and four digits: 38 bits, one change of keyboard, no look-alikes and few real words.
CARD_ALPHABETS = ["bdgjmrstvz", "aeou"] * 5 + ["23456789"] * 4
_CARD = re.compile("".join(f"[{alphabet}]" for alphabet in CARD_ALPHABETS))

# A row of any other table that points to a person counts as theirs to hide, so a new table does too.
_HARMLESS = {
    "accounts.Ban",
    "accounts.Browser",
    "accounts.Membership",
    "accounts.Notice",
    "rosters.Issue",
    "rosters.Listing",
    "teaching.Alert",
}


class NotACardValidator:
    """Refuses a password that could be on a card, of which a teacher may have kept a copy."""

    def validate(self, password: str, user: User | None = None) -> None:
        if _CARD.fullmatch(password):
            raise ValidationError(_("That looks like the password on a sign-in card. Make up your own."))

    def get_help_text(self) -> str:
        return _("Your password can’t be the one on a sign-in card.")


def note_reset(users: QuerySet[User], *, lock: bool = True) -> None:
    """Record that somebody else has set these passwords, and lock the accounts that have anything to hide.

    Without `lock`, whoever gets the password is trusted with the account.
    """
    Token.objects.filter(user__in=users).delete()
    users.update(has_own_password=False, locked_at=None)
    if lock:
        users.filter(_has_private_things()).update(locked_at=timezone.now())
    Browser.objects.filter(user__in=users.filter(locked_at=None)).update(is_known=False)


def _has_private_things() -> Q:
    """Until an account is used, what others have sent it does not lock its owner out."""
    relations: list[Any] = list(User._meta.get_fields(include_hidden=True))
    rows = {
        relation: Q(
            Exists(relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")}))
        )
        for relation in relations
        if relation.auto_created
        and not relation.concrete
        and relation.related_model._meta.label not in _HARMLESS
    }
    elsewhere = Membership.objects.filter(user=OuterRef("pk"), group__part_of=None)
    has_any = reduce(operator.or_, rows.values(), Q(Exists(elsewhere.exclude(group=OuterRef("created_for")))))
    return has_any & (Q(last_login__isnull=False) | rows[User._meta.get_field("posts")])


def note_sign_in(user: User, password: str) -> None:
    """Settle whether a password that might have been a card's is one. Only its plain text can tell."""
    if user.has_own_password is None and not _CARD.fullmatch(password):
        unchanged = User.objects.filter(pk=user.pk, password=user.password, has_own_password=None)
        unchanged.update(has_own_password=True, locked_at=None)
