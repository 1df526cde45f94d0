"""People's names as lists spell them, and the usernames made from them."""

import itertools
import re
import unicodedata

import regex
from anyascii import anyascii

from crokodil.accounts.models import User
from crokodil.accounts.usernames import fold
from crokodil.core.text import one_line

MAX_NAME = 150
ADDRESS = re.compile(r"[<(]?(?<![^\s<(>)])[^\s<(]+@[^\s>)]+[>)]?")
_MAX_USERNAME = 20  # What fits one line of a card.
_BULLET = re.compile(r"^(\d{1,4}[.)]\s*|\d{1,4}\s+|[-–*•·]\s+|•)")
_SUFFIX = re.compile(r"(jr|sr|ii|iii|iv)\.?", re.IGNORECASE)
# Transliteration would give a Japanese name its Chinese reading.
_IDEOGRAPHS = regex.compile(r"\p{Han}")


def bare(cell: str) -> str:
    """Without a list's number or bullet, and without an e-mail address."""
    return one_line(_BULLET.sub("", ADDRESS.sub("", cell))).strip(" ,;")


def first_name_first(name: str) -> str:
    """ "King, Martin, Jr." is Martin King Jr."""
    parts = [part.strip() for part in name.split(",")]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    others = [part for part in parts if part not in suffixes]
    return one_line(" ".join([*reversed(others), *suffixes])) if len(others) <= 2 else name


def is_username(wanted: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.+-]{0,59}", wanted)) and unicodedata.is_normalized("NFKC", wanted)


def username_for(name: str) -> str:
    """The first and the last word, in letters that every keyboard has."""
    if _IDEOGRAPHS.search(name):
        return re.sub(r"\W", "", unicodedata.normalize("NFKC", name)).lower()[:_MAX_USERNAME]
    spelt = (re.sub("[^a-z0-9-]", "", anyascii(word).lower()).strip("-") for word in name.split())
    words = [word for word in spelt if word and not _SUFFIX.fullmatch(word)]
    username = ".".join([*words[:1], *words[1:][-1:]])
    if len(username) > _MAX_USERNAME and len(words) > 1:
        username = f"{words[0]}.{words[-1][0]}"
    return username[:_MAX_USERNAME].rstrip(".-") or "learner"


class Usernames:
    """Hands out free ones."""

    def __init__(self) -> None:
        self._taken = set(User.objects.values_list("folded_username", flat=True))

    def claim(self, wanted: str) -> str:
        """Return it, or nothing if it cannot be had."""
        if not is_username(wanted) or fold(wanted) in self._taken:
            return ""
        self._taken.add(fold(wanted))
        return wanted

    def make(self, name: str) -> str:
        stem = username_for(name)
        stem = stem if is_username(stem) else "learner"
        joint = "." if stem[-1].isdigit() else ""
        numbered = (f"{stem}{joint}{number}" for number in itertools.count(2))
        return next(filter(None, map(self.claim, itertools.chain([stem], numbered))))
