"""Finding the sentence of a text that says most about some words."""

import re
from collections.abc import Sequence
from itertools import takewhile

from recommender.words import stem

SEARCHED = 60_000
"""How many characters of a text are looked through."""
_SHORTEST, _LONGEST = 30, 260
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?=\S))+[.!?。！？]?")
_EXPLAINS = re.compile(r"\b(?:is|are|because|when|by|causes?d?|means|ist|sind|weil|durch|wenn)\b")


def best_sentence(text: str, words: Sequence[str]) -> str:
    """Return the first whole statement with most of these words, or "" if none has more than half of them.

    One that explains or defines is preferred. A heading or a question is no answer.
    """
    patterns = [re.compile(rf"(?<![^\W\d])(?:{_root(word)})|{re.escape(word)}") for word in words]
    best, best_merit = "", (len(words) // 2, True)
    for found in _SENTENCE.finditer(text, 0, SEARCHED):
        sentence = found[0].strip()
        if _SHORTEST <= len(sentence) <= _LONGEST and sentence[-1] in ".!。！" and not sentence[0].islower():
            lower = sentence.lower()
            count = sum(bool(pattern.search(lower)) for pattern in patterns)
            if count and (merit := (count, bool(_EXPLAINS.search(lower)))) > best_merit:
                best, best_merit = sentence, merit
                if merit == (len(words), True):
                    break
    return best


def _root(word: str) -> str:
    """Return a pattern for the start that a word's forms share."""
    shared = "".join(
        a for a, _b in takewhile(lambda pair: pair[0] == pair[1], zip(word, stem(word), strict=False))
    )
    return re.escape(shared if len(shared) > 3 else word)
