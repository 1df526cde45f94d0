"""Passwords for cards.

They are derived from the site's key and a random value that only the teacher's browser holds. So a form
that is sent twice gives the same cards, and nothing that is stored gives any.
"""

import secrets

from django.contrib.auth.hashers import PBKDF2PasswordHasher, get_hasher, make_password
from django.utils.crypto import salted_hmac

from crokodil.accounts.locks import CARD_ALPHABETS

_ITERATIONS = 20_000  # Django hashes it again, at its own count, at the first sign-in.


def digest(purpose: str, text: str) -> str:
    return salted_hmac(f"crokodil.rosters.{purpose}", text, algorithm="sha256").hexdigest()


class Passwords:
    """Those of one request, by number."""

    def __init__(self, submission: str, *subject: object) -> None:
        seed = repr((submission or secrets.token_hex(), *subject))
        self._hashes: list[str] = []
        self.request = digest("request", seed)
        self._key = digest("passwords", seed)

    def plain(self, number: int) -> str:
        left, letters = int(digest("password", f"{self._key}:{number}"), 16), []
        for alphabet in CARD_ALPHABETS:
            left, at = divmod(left, len(alphabet))
            letters.append(alphabet[at])
        return "".join(letters)

    def prepare(self, count: int) -> None:
        """Do the slow part before a transaction begins."""
        self._hashes.extend(_hash(self.plain(number)) for number in range(len(self._hashes), count))

    def hashed(self, number: int) -> str:
        self.prepare(number + 1)
        return self._hashes[number]


def _hash(password: str) -> str:
    hasher = get_hasher()
    if isinstance(hasher, PBKDF2PasswordHasher):
        return hasher.encode(password, hasher.salt(), _ITERATIONS)
    return make_password(password)
