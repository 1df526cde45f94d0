"""Finding the word that a misspelling stands for, among the words of some posts and a pack's titles.

The distance between two words is their optimal string alignment. Where it is less, that of their sounds plus
a half counts instead, so "fisics" is nearer to "physics" than most single slips are.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from recommender.corpus import Corpus
from recommender.knowledge.pack import Pack
from recommender.languages import german
from recommender.words import STOP_WORDS

_SHORTEST, _LONGEST, _LONGEST_ACRONYM = 4, 40, 5
_MOST_SLIPS, _BY_SOUND, _COMMONEST = 3, 0.5, 0.9
_TITLES_READ = 100_000
_WORD = re.compile(r"[^\W\d_]{3,}")
_SOUNDS = [
    (re.compile(letters), sound)
    for letters, sound in [
        ("ph", "f"),
        ("c(?=[eiy])|z", "s"),
        ("(?<=[^aeious])h", ""),
        ("c", "k"),
        ("y", "i"),
        ("a[uw]", "o"),
        (r"(.)\1", r"\1"),
    ]
]


def may_be_misspelt(word: str, pack: Pack | None) -> bool:
    """Tell whether neither a dictionary nor the pack has a word. Short ones and acronyms are let be."""
    if not (word.isalpha() and _SHORTEST <= len(word) <= _LONGEST):
        return False
    if word.isupper() and len(word) <= _LONGEST_ACRONYM:
        return False
    word = word.lower()
    if word in STOP_WORDS or german.is_word(word):
        return False
    return pack is None or not ((pack.resolve(word) or "").lower() == word or word in _title_words(pack))


class Speller:
    """Corrects to the words of exactly the posts in a corpus, and to those of the pack's titles."""

    def __init__(self, corpus: Corpus, pack: Pack | None) -> None:
        self._corpus, self._titles = corpus, Counter[str]() if pack is None else _title_words(pack)

    def correct(self, word: str) -> str:
        """Return the likeliest word in lower case, or the word itself if none is near."""
        if self._posts_with(word):
            return word
        near = {
            other: distance
            for words in (self._words, self._titles.keys(), STOP_WORDS)
            for other in _roughly_like(word, words)
            if (distance := _distance(word, other)) <= _allowance(word, other)
        }
        ranked = (
            (distance - self._commonness(other), -self._posts_with(other), -self._titles[other], other)
            for other, distance in near.items()
            if self._posts_with(other) or other in self._titles or other in STOP_WORDS
        )
        return min(ranked, default=(word,))[-1]

    def _commonness(self, word: str) -> float:
        """A common word may be almost one slip farther than a rare one."""
        if word in STOP_WORDS:
            return _COMMONEST
        return min(_COMMONEST, math.log1p(self._posts_with(word) + (word in self._titles)) / 4)

    @cached_property
    def _words(self) -> list[str]:
        """These include the words of removed posts."""
        return list(self._corpus.words)

    @cached_property
    def _spread(self) -> np.ndarray:
        corpus = self._corpus
        base, added, removed = (
            np.bincount(table.words.indices, minlength=len(corpus.words))
            for table in (corpus.base, corpus.added, corpus.removed)
        )
        return base + added - removed

    def _posts_with(self, word: str) -> int:
        column = self._corpus.words.find(word)
        return 0 if column is None else int(self._spread[column])


def _roughly_like(word: str, words: Iterable[str]) -> list[str]:
    slips: Any = OSA.distance  # Its annotations differ from those that `extract` asks for.
    found = process.extract(word, words, scorer=slips, score_cutoff=_MOST_SLIPS, limit=None)
    return [other for other, _slips, _at in found if other.isalpha()]


def _distance(word: str, other: str) -> float:
    """Two letters that changed places count as little as a slip of sound."""
    slips = OSA.distance(word, other)
    if slips == 1 and sorted(word) == sorted(other):
        return _BY_SOUND
    return min(slips, OSA.distance(_sound(word), _sound(other)) + _BY_SOUND)


def _allowance(word: str, other: str) -> float:
    """The shorter a word is, the likelier it is a name that only looks like another word."""
    if len(word) >= 9:
        return 2
    if len(word) == _SHORTEST or _sound(word)[0] != _sound(other)[0]:
        return _BY_SOUND
    return 1 if len(word) < 8 else 1 + _BY_SOUND


@lru_cache(maxsize=10_000)
def _sound(word: str) -> str:
    word = german.plain(word)
    for letters, sound in _SOUNDS:
        word = letters.sub(sound, word)
    return word


@lru_cache(maxsize=1)
def _title_words(pack: Pack) -> Counter[str]:
    """Count the links to the titles with each word. Articles are read first, and then the most linked."""
    links, words = pack.concepts.in_links, Counter[str]()
    for concept in np.lexsort((links, pack.concepts.is_article))[-_TITLES_READ:].tolist():
        for word in _WORD.findall(pack.titles[concept].lower()):
            words[word] += int(links[concept]) + 1
    return words
