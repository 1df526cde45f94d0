"""How well a post fits a search.

A score is made of the post's own terms and nothing else. BM25 would need word frequencies and the
mean length over all rows, and so let hidden posts change the order.
"""

from collections.abc import Sequence
from typing import NamedTuple

from crokodil.library.search.syntax import Clause

_TITLE, _TAGS, _NOTES, _KEYWORD = 4.0, 3.0, 1.5, 2.5
_WHOLE_TITLE, _IN_A_ROW = 2.0, 2.0
_KEYWORD_HALVED_AT = 10
_FILLER = 0.1


class Candidate(NamedTuple):
    post: int
    title: str
    tags: str
    notes: str
    keywords: str


class Ranker:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self._needles = [
            [f" {' '.join(phrase.terms)}{'' if phrase.is_prefix else ' '}" for phrase in clause.phrases]
            for clause in clauses
        ]
        self._weights = [_FILLER if clause.is_filler else 1 for clause in clauses]
        self._as_keywords = {
            needle: needle if needle.isascii() else f" {''.join(needle.split())}{' ' * needle.endswith(' ')}"
            for needles in self._needles
            for needle in needles
        }
        self._in_a_row = "".join(needles[0].rstrip() for needles in self._needles) if len(clauses) > 1 else ""

    def score(self, candidate: Candidate) -> float:
        """Each word counts by where it is. A title counts more the less else it says."""
        title, tags, notes, keywords = (f" {field} " for field in candidate[1:])
        total = 0.0
        for weight, needles in zip(self._weights, self._needles, strict=True):
            best = 0.0
            for needle in needles:
                earned = _TAGS * (needle in tags) + _NOTES * (needle in notes)
                if needle in title:
                    earned += _TITLE + _WHOLE_TITLE * len(needle.split()) / (title.count(" ") - 1)
                if (place := keywords.find(self._as_keywords[needle])) >= 0:
                    earned += _KEYWORD / (1 + keywords.count(" ", 0, place) / _KEYWORD_HALVED_AT)
                best = max(best, earned)
            total += weight * best**0.5  # Two words in the title are better than one word everywhere.
        if self._in_a_row and (self._in_a_row in title or self._in_a_row in tags):
            total += _IN_A_ROW**0.5
        return total
