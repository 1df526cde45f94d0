"""Text as search terms: the stems of its words, without case or accents, and marks for operators."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import regex

from crokodil.core.text import searchable
from recommender.words import STOP_WORDS, is_telling, stem

MAX_WORD = 60
KEYWORDS = 40

# These scripts are written without spaces, so each character is a word, and a run of them a phrase.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]"
WORD = regex.compile(rf"{UNSPACED}|{_LETTER}+(?:(?:\+\+|#)(?!{_LETTER}))?", regex.V1)
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:(?:\+\+|#)(?![a-z0-9]))?")  # The same, and twice as fast.
_STOP_TERMS = frozenset(map(stem, STOP_WORDS))


def words_in(text: str) -> list[str]:
    """In order. "C++" and "C#" keep their signs."""
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else WORD.findall(searchable(text))


@lru_cache(maxsize=200_000)
def term(word: str) -> str:
    return stem(word[:MAX_WORD])


def terms_in(text: str) -> list[str]:
    return list(map(term, words_in(text)))


def mark(operator: str, words: Sequence[str]) -> str:
    """A term that no text can contain."""
    return f"~{operator}~{'_'.join(words)[: 4 * MAX_WORD]}"


def label_words(label: str) -> list[str]:
    """A tag that is only signs or emoji is searched for by those."""
    return words_in(label) or [label.encode().hex()]


def keywords_of(terms: Sequence[str]) -> list[str]:
    """What a text is about: the terms that it repeats most, commonest first."""
    repeated = (root for root, count in Counter(terms).most_common() if count > 1)
    return [root for root in repeated if root not in _STOP_TERMS and is_telling(root)][:KEYWORDS]
