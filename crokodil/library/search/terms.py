"""Text as search terms: the stems of its words, without case or accents, and marks for operators."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import regex

from crokodil.core.text import searchable
from crokodil.library.search import variants
from recommender.languages import chinese, german
from recommender.words import STOP_WORDS, is_telling, stem

MAX_WORD = 60
KEYWORDS = 40
_REMEMBERED = 200_000  # Words.
_JUDGED = 500  # Characters from which the language of a full text is told.

# These scripts are written without spaces, so each character is a word, and a run of them a phrase.
# Kana's voicing marks and long vowel belong to no script.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3099\u309a\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]"
WORD = regex.compile(rf"{UNSPACED}|{_LETTER}+(?:(?:\+\+|#)(?!{_LETTER}))?", regex.V1)
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:(?:\+\+|#)(?![a-z0-9]))?")  # The same, and twice as fast.
_BETWEEN_UMLAUTS = re.compile("[^äöüÄÖÜ]+|.")
BREAK = "~"  # Between two tags, texts or parts of words, so that no phrase runs from one into the next.


class _Terms(dict[str, str]):
    """A word's term and those of its parts, with spaces between. An import asks millions of times."""

    def __missing__(self, word: str) -> str:
        if word.isdecimal():
            return variants.unified(word[:MAX_WORD])
        if len(self) > _REMEMBERED:
            self.clear()
        cut = word[:MAX_WORD]
        words = [cut, *german.parts(word), *variants.code_parts(word), *variants.without_and(cut)]
        self[word] = found = " ".join(map(stem, map(variants.root, words)))
        return found


_TERMS = _Terms()


def words_in(text: str) -> list[str]:
    """In order. "C++" and "C#" keep their signs."""
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else WORD.findall(searchable(text))


def folded(text: str) -> str:
    """Without case or accents, but with the umlauts by which a German word is looked up."""
    if text.isascii() or not any(umlaut in text for umlaut in "äöüÄÖÜ"):
        return searchable(text)
    return _BETWEEN_UMLAUTS.sub(
        lambda run: run[0].lower() if run[0] in "äöüÄÖÜ" else searchable(run[0]), text
    )


def spelt_words(text: str) -> list[str]:
    """As `words_in`, with umlauts."""
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else WORD.findall(folded(text))


def term(word: str) -> str:
    return _TERMS[word].partition(" ")[0]


def part_terms(word: str) -> list[str]:
    return _TERMS[word].split(" ")[1:]


def terms_in(text: str) -> list[str]:
    """One for each word, and then those of the parts of compounds."""
    found = list(map(_TERMS.__getitem__, spelt_words(text)))
    if " " in "".join(found):
        for at in [at for at, each in enumerate(found) if " " in each]:
            found[at], *parts = found[at].split(" ")
            found += (each for part in parts for each in (BREAK, part))
    return found


def terms_said(text: str) -> set[str]:
    """A text names a tag if it has all of the tag's. Chinese characters must be side by side."""
    pairs = (run[at : at + 2] for run in chinese.HAN.findall(text) for at in range(len(run) - 1))
    return {*terms_in(text), *pairs} - {BREAK}


def mark(operator: str, words: Sequence[str]) -> str:
    """A term that no text can contain."""
    return f"~{operator}~{'_'.join(words)[: 4 * MAX_WORD]}"


def label_words(label: str) -> list[str]:
    """A tag that is only signs or emoji is searched for by those."""
    return words_in(label) or [label.encode().hex()]


def keywords_of(terms: Sequence[str], texts: Sequence[str]) -> list[str]:
    """What texts are about: the terms, or Chinese words, that they repeat most, commonest first."""
    counts, idle = Counter(terms), _stop_terms(german.is_german(spelt_words(texts[0][:_JUDGED])))
    if runs := [run for text in texts if not text.isascii() for run in chinese.HAN.findall(text)]:
        counts = Counter({root: count for root, count in counts.items() if not chinese.HAN.match(root)})
        counts.update(word for run in runs for word in chinese.telling_words(run))
    repeated = (root for root, count in counts.most_common() if count > 1)
    return [root for root in repeated if root not in idle and is_telling(root)][:KEYWORDS]


@cache
def _stop_terms(are_german: bool) -> frozenset[str]:
    return frozenset([BREAK, *map(stem, german.FUNCTION_WORDS if are_german else STOP_WORDS)])
