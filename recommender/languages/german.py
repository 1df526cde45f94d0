"""German base forms and the parts of compounds, from simplemma's dictionaries.

A title is too short to tell its language, so each word is judged alone. One that is English too is left
as it is. Words are given in lower case, with their umlauts.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from stop_words import get_stop_words

FUNCTION_WORDS = frozenset(
    word.casefold()
    for word in [*get_stop_words("de"), "beim", "gab", "gibt", "wurde", "wurden", "fuer", "ueber"]
) - {"weg"}
_ALSO_ENGLISH = frozenset("als also bin den die dies dir hat ins man mit nun war was will".split())  # noqa: SIM905

_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü"}
_WRITTEN_OUT = re.compile("ae|oe|(?<![aeq])ue")
_CLUSTER = re.compile("[^aeiouäöü]{2}")  # Nearly every compound has one, and looking up is slow.
_WITHOUT_DOTS = str.maketrans("äöü", "aou")
_ENDINGS = ("e", "em", "en", "er", "es", "eln", "ern", "t")
_LINKS = ("s", "es", "en", "er")
# These are nouns too, but mostly only look like the start or the end of a compound.
_PREFIXES = FUNCTION_WORDS | {"ent", "ver", "zer", "pro", "kon", "sub", "anti", "inter", "miss", "wider"}
_SUFFIXES = frozenset(["schaft", "heit", "tum", "ling", "lein", "ion", "ismus", "ist", "ade", "age", "ente"])
_SHORTEST_PART, SHORTEST_COMPOUND, _LONGEST_COMPOUND = 3, 7, 45


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    """The base form of each word. As a plain dict, the German one would take over 100 MB."""
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(language)


@lru_cache(maxsize=1000)
def _english(word: str) -> str | None:
    return _dictionary("en").get(word)


def _look_up(word: str) -> str | None:
    """Also if it has ae for ä, or ss for ß."""
    umlauted = _WRITTEN_OUT.sub(lambda pair: _UMLAUTS[pair[0].lower()], word.lower())
    for spelling in dict.fromkeys([word.lower(), umlauted, umlauted.replace("ss", "ß")]):
        if base := _dictionary("de").get(spelling.capitalize() if word.istitle() else spelling):
            return base.lower()
    return None


@lru_cache(maxsize=100_000)
def _noun(word: str) -> str | None:
    return _look_up(word.capitalize())


def _is_declined(noun: str) -> bool:
    """Most names and abbreviations are not."""
    return any(_noun(noun.casefold() + ending) == noun for ending in ("n", "en", "es"))


def _is_part(noun: str | None) -> bool:
    return noun is not None and (len(noun) > _SHORTEST_PART or _is_declined(noun))


def _base(word: str) -> str | None:
    return _noun(word) or _look_up(word)


def base_form(word: str) -> str:
    """Both "häuser" and "haeuser" give "haus". An unknown word stays, and one as irregular as "gibt"."""
    if not ((word.endswith(_ENDINGS) or _WRITTEN_OUT.search(word)) and word.isalpha() and len(word) > 3):
        return word
    if (english := _english(word)) and not (word.endswith("er") and english != word):
        return word
    base = _base(word)
    if base is None and (cut := _cut(word)):
        base = word[:cut] + base_form(word[cut:])
    if base is None or english not in (None, base):  # "kinder" is a form of "kind" in both.
        return word
    base = _noun(base) or base  # So that "teilt" goes where "teilen" does.
    return base if plain(word).startswith(plain(base)[: max(2, len(base) - 2)]) else word


def plain(word: str) -> str:
    """With a for both ä and ae, and ss for ß."""
    return _WRITTEN_OUT.sub(lambda pair: pair[0][0], word.casefold()).translate(_WITHOUT_DOTS)


def spellings(word: str) -> list[str]:
    """How else a word may be written: "gödel" as "goedel" and the reverse, and "hauser" as "häuser"."""
    if not word.isalpha() or word in FUNCTION_WORDS or _english(word):
        return []
    written_out = word.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
    dotted = (
        word[: vowel.start()] + _UMLAUTS[f"{vowel[0]}e"] + word[vowel.end() :]
        for vowel in re.finditer("[aou]", word[:_LONGEST_COMPOUND])
    )
    return [written_out, plain(word), *filter(_base, dotted)]


@lru_cache(maxsize=200_000)
def parts(word: str) -> tuple[str, ...]:
    """The nouns in a compound, as base forms: "treibhausgase" gives "treibhaus", "haus" and "gas"."""
    found = halves(word)
    return tuple(each for half in found for each in (half, *parts(half))) if found else ()


def halves(word: str) -> list[str]:
    """Only the second, if the first is no noun."""
    word = word.casefold()
    return [half for half in (_head(word[:at]), _noun(word[at:])) if half] if (at := _cut(word)) else []


def _cut(word: str) -> int:
    """Where the second half of a compound begins, or 0. The most even cut is tried first."""
    if not (SHORTEST_COMPOUND <= len(word) <= _LONGEST_COMPOUND and word.isalpha() and _CLUSTER.search(word)):
        return 0
    if _english(word):
        return 0
    for at in _places(len(word)):
        head, tail = word[:at], word[at:]
        if (_is_head(head) and _is_tail(tail)) if at < len(tail) else (_is_tail(tail) and _is_head(head)):
            return at if _is_compound(word, head, tail) else 0
    return 0


@cache
def _places(length: int) -> list[int]:
    return sorted(range(_SHORTEST_PART, length - _SHORTEST_PART + 1), key=lambda at: abs(2 * at - length))


def _is_compound(word: str, head: str, tail: str) -> bool:
    """One that the dictionary lacks needs long halves, and one that is not English."""
    if _noun(word):
        return True
    is_foreign = not (_english(head) and _english(tail))
    return min(len(head), len(tail)) > _SHORTEST_PART and is_foreign and not _look_up(word)


def _is_tail(tail: str) -> bool:
    base = _noun(tail)
    return _is_part(base) and not {tail, base} & _SUFFIXES and tail not in FUNCTION_WORDS


@lru_cache(maxsize=100_000)
def _is_head(head: str) -> bool:
    return head not in _PREFIXES and bool(_head(head) or (len(head) > _SHORTEST_PART and _look_up(head)))


def _head(head: str) -> str | None:
    """The noun, without a linking ending, or with the e that "Erdkern" drops."""
    spelt = dict.fromkeys([head, f"{head}e", *(head.removesuffix(link) for link in _LINKS)])
    nouns = [noun for noun in map(_noun, spelt) if noun and _is_part(noun)]
    return max(nouns, key=_is_declined, default=None)


def is_word(word: str) -> bool:
    """Tell whether the English or the German dictionary has it, in any case, or both its halves."""
    cases = word, word.capitalize(), word.upper()
    return bool(any(map(_english, cases)) or _base(word) or _cut(word))


def may_be_a_part(word: str) -> bool:
    return bool(_noun(word))


def is_german(words: Iterable[str], by: int = 1) -> bool:
    """Whether so many more are only German than only English. A noun with parts or umlauts counts twice."""
    return sum(map(_leaning, words)) >= by


@lru_cache(maxsize=100_000)
def _leaning(word: str) -> int:
    word = word.casefold()
    if len(word) < 3 or not word.isalpha():
        return 0
    if word in FUNCTION_WORDS:
        return word not in _ALSO_ENGLISH
    if _english(word):
        return -(not _base(word))
    noun = _noun(word)
    if noun and _is_declined(noun):
        return 2 if parts(word) or not word.isascii() else 1
    return bool(_look_up(word) or parts(word))
