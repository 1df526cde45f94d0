"""Limits on wrong guesses. Unlike a limit on requests, they let any number of right ones through."""

from contextlib import suppress
from dataclasses import dataclass

from django.core.cache import cache


@dataclass(frozen=True)
class Guesses:
    name: str
    allowed: int
    seconds: int
    """After which they are forgotten."""

    def are_used_up(self, who: object) -> bool:
        return bool(cache.get(self._key(who), 0) >= self.allowed)

    def count(self, who: object) -> None:
        if not cache.add(self._key(who), 1, self.seconds):
            with suppress(ValueError):  # It has just expired.
                cache.incr(self._key(who))

    def _key(self, who: object) -> str:
        return f"guesses:{self.name}:{who}"
