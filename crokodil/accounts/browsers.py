"""Remembering the browsers in which people sign in, so that a person's own can unlock their account."""

import hashlib
from datetime import timedelta

from django.utils import timezone

from crokodil.accounts.models import Browser, User

KEPT_FOR = timedelta(days=400)  # No browser keeps a cookie for longer.


def digest_of(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def remember(user: User, key: str) -> None:
    """Note a sign-in. It makes the browser known only if the account is open, and shared if others use it."""
    fields = {"seen_at": timezone.now(), **({"is_known": True} if user.is_open else {})}
    user.browsers.update_or_create(digest=digest_of(key), defaults=fields)
    if Browser.objects.filter(digest=digest_of(key)).exclude(user=user).exists():
        mark_shared(user, key)


def mark_shared(user: User, key: str) -> None:
    """Keep the browser from ever unlocking an account."""
    user.browsers.get_or_create(digest=digest_of(key))
    Browser.objects.filter(digest=digest_of(key)).update(is_shared=True)


def can_unlock(user: User, key: str) -> bool:
    return user.browsers.filter(digest=digest_of(key), is_known=True, is_shared=False).exists()


def forget(user: User) -> None:
    """Stop trusting the browsers that knew an earlier password. Each is known again when it signs in."""
    user.browsers.update(is_known=False)


def remove_expired() -> None:
    Browser.objects.filter(seen_at__lt=timezone.now() - KEPT_FOR).delete()
