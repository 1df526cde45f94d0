"""How often the API may be asked. Each limit is one counter that starts again every minute."""

import logging
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.cache import caches
from redis import RedisError
from rest_framework import authentication, exceptions, throttling
from rest_framework.request import Request

if TYPE_CHECKING:
    from rest_framework.views import APIView

WINDOW = 60
WRONG_TOKENS = 60
PASSWORD_CHANGES = 5

logger = logging.getLogger(__name__)


def spend(counter: str, *, limit: int) -> None:
    """Count one use, and refuse with 429 if that is more than `limit` in this minute."""
    window, elapsed = divmod(time.time(), WINDOW)
    if limit and _count(f"rate:{counter}:{window:.0f}") > limit:
        raise exceptions.Throttled(wait=WINDOW - elapsed)


def _count(key: str) -> int:
    cache = caches["api"]
    try:
        with suppress(ValueError):  # The first in this minute.
            return cache.incr(key)
        return 1 if cache.add(key, 1, timeout=2 * WINDOW) else cache.incr(key)
    except (RedisError, ValueError) as error:  # Lost counters must not take the API down.
        logger.warning("A request was not counted: %s", error)
        return 0


def _address(request: Request) -> str:
    """Not X-Forwarded-For, which the sender chooses."""
    return str(request.META.get("REMOTE_ADDR"))


class RequestRate(throttling.BaseThrottle):
    def allow_request(self, request: Request, view: "APIView") -> bool:
        who = f"user:{request.user.pk}" if request.user.is_authenticated else f"visitor:{_address(request)}"
        spend(who, limit=settings.API_RATE)
        return True


class TokenAuthentication(authentication.TokenAuthentication):
    """Only failures count against an address, and only they are refused, because a class shares one."""

    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        try:
            return super().authenticate(request)
        except exceptions.AuthenticationFailed:
            spend(f"wrong-token:{_address(request)}", limit=WRONG_TOKENS)
            raise

    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        if "\0" in key:  # PostgreSQL cannot even look for it.
            raise exceptions.AuthenticationFailed("Invalid token.")
        user, token = super().authenticate_credentials(key)
        if not user.is_open:
            raise exceptions.AuthenticationFailed(
                "This account is locked, or waits for a password of its own."
            )
        return user, token
