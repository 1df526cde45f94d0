"""Finding known phrases in a text. Words and phrases are 64-bit keys, so that the search is array work."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from hashlib import blake2b
from itertools import accumulate, chain

import numpy as np

from recommender.words import STOP_WORDS

LONGEST = 20
"""Tokens in a phrase."""
FUNCTION_WORDS = STOP_WORDS - {"html", "http", "https", "php", "wiki", "www"}
"""English ones. Parts of addresses are noise to TF-IDF, but they are concepts."""

# Scripts without spaces (Thai, Lao, Myanmar, Khmer, kana, Han) are read one character at a time.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_JOINERS = r"\-\u2010-\u2015'’_\u200b-\u200d"
_FACTOR = 0x9E3779B97F4A7C15
_CACHED_WORDS = 200_000


class Case(IntEnum):
    """How a phrase's last word is written. A sense needs at least some case: "aids" is not "AIDS"."""

    LOWER = 0
    CAPITAL = 1
    UPPER = 2
    NEVER = 3


def key_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def case_of(word: str) -> Case:
    if word.isupper() and len(word) > 1:
        return Case.UPPER
    return Case.CAPITAL if word[:1].isupper() else Case.LOWER


@cache
def _token() -> re.Pattern[str]:
    # To `re`, combining marks are not part of a word, which would tear Indic and Arabic words apart.
    spaced = chain(range(0x300, 0xE00), range(0xF00, 0x1000))
    marks = "".join(chr(code) for code in spaced if unicodedata.category(chr(code)).startswith("M"))
    letter = rf"[^\W_{UNSPACED}]"
    return re.compile(rf"{letter}+(?:[{marks}]+{letter}*)*|[^\s{_JOINERS}]")


def tokens(text: str) -> list[str]:
    """Words and punctuation. Hyphens and apostrophes count as spaces."""
    return _token().findall(unicodedata.normalize("NFKC", text))


def _code(token: str) -> bytes:
    return (key_of(token.casefold()) & ~3 | case_of(token)).to_bytes(8, sys.byteorder)


class _Codes(dict[str, bytes]):
    """From a run of text between spaces to its tokens' keys, each with its case in the two lowest bits."""

    def __missing__(self, run: str) -> bytes:
        if len(self) > _CACHED_WORDS:
            self.clear()
        found = tokens(run)
        if found == [run]:
            codes = _code(run)
        else:
            codes = b"".join([self.get(token) or self.setdefault(token, _code(token)) for token in found])
        if len(run) < 40:
            self[run] = codes
        return codes


_codes = _Codes()


def encode(text: str) -> tuple[np.ndarray, np.ndarray]:
    """Each token's key and case. The end of a line is a token, so that no phrase runs across it."""
    runs = text.replace("\n", " ¶ ").split()
    codes = np.frombuffer(b"".join(map(_codes.__getitem__, runs)), dtype=np.uint64)
    return codes >> np.uint64(2), (codes & np.uint64(3)).astype(np.uint8)


def prefix_keys(phrase: str) -> list[int]:
    """The keys of its first token, its first two, and so on. The last is its own."""
    codes = memoryview(b"".join(map(_codes.__getitem__, phrase.split()))).cast("Q")
    return list(accumulate((code >> 2 for code in codes), lambda key, word: (key * _FACTOR + word) % 2**64))


def positions(keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `wanted` are among the sorted `keys`, and where."""
    if not len(keys):
        return np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp)
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    [found] = (keys[at] == wanted).nonzero()
    return found, at[found]


def position(keys: np.ndarray, key: int) -> int | None:
    at = int(keys.searchsorted(np.uint64(key)))
    return at if at < len(keys) and int(keys[at]) == key else None


@dataclass(frozen=True)
class Phrases:
    """One row for each phrase, and for each beginning of one, in the order of their keys."""

    keys: np.ndarray
    continues: np.ndarray
    """Whether a longer phrase begins with it."""
    cases: np.ndarray
    """The least case that makes it a mention."""
    linking: np.ndarray
    """How many articles use it as a link."""
    using: np.ndarray
    """How many articles mention it."""

    def row(self, phrase: str) -> int | None:
        keys = prefix_keys(phrase)
        return position(self.keys, keys[-1]) if keys else None

    def spot(self, words: np.ndarray, cases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and case of each mention in an encoded text, leaving out those inside a longer one."""
        rows, ends = np.zeros(len(words), dtype=np.intp), np.full(len(words), -1)
        for starts, lasts, found in self._matches(words):
            fits = cases[lasts] >= self.cases[found]
            rows[starts[fits]], ends[starts[fits]] = found[fits], lasts[fits]
        reaches_further = np.diff(np.maximum.accumulate(ends), prepend=-1) > 0
        return rows[reaches_further], cases[ends[reaches_further]]

    def _matches(self, words: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """First token, last token and row of the matches of each length, shortest first."""
        starts, keys = np.arange(len(words)), words
        for length in range(1, LONGEST + 1):
            found, rows = positions(self.keys, keys)
            starts, keys = starts[found], keys[found]
            yield starts, starts + (length - 1), rows
            goes_on = self.continues[rows] & (starts + length < len(words))
            starts = starts[goes_on]
            if not len(starts):
                return
            keys = keys[goes_on] * np.uint64(_FACTOR) + words[starts + length]
