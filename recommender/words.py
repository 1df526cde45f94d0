"""From text to the words and stems that content methods compare."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

from Stemmer import Stemmer

from recommender.languages import chinese, german

_WORD = re.compile(r"\w\w+(?:\+\+|#)?|\w(?:\+\+|#)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_MAX_WORD = 40
_GIST_WORDS = 150
_WORDS_JUDGED = 30
_stemmers = threading.local()  # A stemmer must not be used by two threads at once.

# Function words only. Longer lists drop words that are school subjects, such as "fire" and "computer".
STOP_WORDS = frozenset(
    """
    about above across after again against all almost along already also although always am among an and
    another any are aren around as at be because been before behind being below between both but by can
    cannot could did didn do does doesn doing don down during each either else enough etc even ever every
    few for from further get gets got had has have having he her here hers herself him himself his how
    however if in including instead into is isn it its itself just less let like ll many may me might more
    most much must my myself neither never no nor not now of off often on once one only onto or other
    others our ours out over own per rather re same several shall she should since so some still such than
    that the their theirs them themselves then there therefore these they this those though three through
    thus to together too toward towards two under until up upon us use used uses using ve very via was
    wasn we well were what when where whether which while who whom whose why will with within without
    would yet you your yours yourself
    com htm html http https org php wiki www
    """.split()  # noqa: SIM905
)
_GERMAN_STOP_WORDS = german.FUNCTION_WORDS - STOP_WORDS | {"daß", "muß"}


def split_words(text: str) -> list[str]:
    """In lower case, with the parts of compounds, and without German or Chinese function words."""
    text = unicodedata.normalize("NFKC", text).replace("_", " ").lower()
    if text.isascii() or not (runs := chinese.HAN.findall(text)):
        return _spaced_words(text)
    return _spaced_words(chinese.HAN.sub(" ", text)) + [w for run in runs for w in chinese.telling_words(run)]


def _spaced_words(text: str) -> list[str]:
    words = _WORD.findall(text)
    if not _GERMAN_STOP_WORDS.isdisjoint(words):
        words = [
            word for line in text.split("\n") for word in _without_german_stop_words(_WORD.findall(line))
        ]
    long = [word for word in words if len(word) >= german.SHORTEST_COMPOUND]
    return [*words, *chain.from_iterable(map(german.parts, long))]


def _without_german_stop_words(line: list[str]) -> list[str]:
    """Whether "die" and "war" say something depends on the language of their line."""
    if _GERMAN_STOP_WORDS.isdisjoint(line) or not german.is_german(line[:_WORDS_JUDGED]):
        return line
    return [word for word in line if word not in _GERMAN_STOP_WORDS]


def without_parts(words: Sequence[str]) -> list[str]:
    """For naming them: beside "vulkanausbruch", "vulkan" says nothing."""
    inside = {stem(part) for word in words for part in parts_of(word)}
    return [word for word in words if stem(word) not in inside]


def parts_of(word: str) -> tuple[str, ...]:
    return chinese.parts(word) if chinese.HAN.fullmatch(word) else german.parts(word)


def is_telling(word: str) -> bool:
    """Not a stop word, and not a number unless it could be a year."""
    return word not in STOP_WORDS and len(word) <= _MAX_WORD and (len(word) == 4 or not word.isdigit())


def gist(text: str) -> dict[str, int]:
    """The commonest telling words, with their counts. It stands for a long text, and is quick to read."""
    counted = (pair for pair in Counter(split_words(text)).most_common() if is_telling(pair[0]))
    return dict(islice(counted, _GIST_WORDS))


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Without accents, or English or German endings."""
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer("english", 0)  # Its own cache would only be in the way.
    if not (base := german.base_form(word.replace("ß", "ss"))).isascii():
        base = _ACCENTS.sub("", unicodedata.normalize("NFD", base.replace("ß", "ss")))
    return str(_stemmers.english.stemWord(base))
