"""Showing why a post was found: the words marked, in the passage that has most of them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from crokodil.core.text import searchable
from crokodil.library.models import Post, PostText
from crokodil.library.search.syntax import Phrase, Query
from crokodil.library.search.terms import WORD, folded, part_terms, term
from crokodil.library.search.variants import unified

_BEFORE, _LENGTH = 50, 220  # Characters.
_CHUNK, _OVERLAP = 1500, 300
_CHUNKS_READ = 30  # Of one text.
_CHARACTERS_READ = 8_000_000  # Of all texts. Any after that go without a snippet.

Marked = list[tuple[str, bool]]
"""The pieces of a text, each with whether it was searched for."""


class Hit(NamedTuple):
    start: int
    end: int
    clause: int


@dataclass(frozen=True)
class Snippet:
    pieces: Marked
    clauses: int
    """How many of the search's words or phrases it has."""
    seconds: float | None = None
    """When it is spoken, if it is from captions."""

    def __str__(self) -> str:
        return "".join(piece for piece, _is_hit in self.pieces)


class Highlighter:
    def __init__(self, query: Query) -> None:
        ranked = set(query.ranked)
        clauses = [clause for clause in dict.fromkeys(query.required) if clause in ranked]
        self._wanted = len(clauses)
        self._phrases = [
            (n, phrase, _sieve(phrase)) for n, clause in enumerate(clauses) for phrase in clause.phrases
        ]

    def marked(self, text: str) -> Marked:
        return _pieces(text, self._hits(text), 0, len(text))

    def snippets(self, posts: Sequence[Post]) -> dict[int, Snippet]:
        """By post, for those with a hit in their note, their description or a full text."""
        if not self._wanted:
            return {}
        best: dict[int, Snippet] = {}

        def consider(post: int, text: str, cues: Sequence[Sequence[float]] = ()) -> None:
            found, rival = self._best_passage(text, cues), best.get(post)
            if found and (
                not rival or (found.clauses, bool(cues)) > (rival.clauses, rival.seconds is not None)
            ):
                best[post] = found

        for post in posts:
            consider(post.pk, post.note)
            consider(post.pk, post.description)
        settled = {post.pk for post in posts if post.pk in best and best[post.pk].clauses == self._wanted}
        texts = PostText.objects.filter(post__id__among=[post.pk for post in posts]).order_by("origin")
        texts = texts.exclude(post__in=settled, origin__in=[PostText.Origin.GIVEN, PostText.Origin.PAGE])
        unread = _CHARACTERS_READ
        for pk, text, cues in texts.values_list("post", "text", "cues").iterator(chunk_size=25):
            consider(pk, text, cues)
            if (unread := unread - len(text)) < 0:
                break
        return best

    def _best_passage(self, text: str, cues: Sequence[Sequence[float]]) -> Snippet | None:
        best: list[Hit] = []
        count = 0
        for start, chunk in islice(self._promising_chunks(text), _CHUNKS_READ):
            hits = [Hit(start + hit.start, start + hit.end, hit.clause) for hit in self._hits(chunk)]
            for number, first in enumerate(hits):
                near = [
                    hit for hit in hits[number : number + 30] if hit.start < first.start + _LENGTH - _BEFORE
                ]
                if (clauses := len({hit.clause for hit in near})) > count:
                    best, count = near, clauses
            if count == self._wanted:
                break
        if not best:
            return None
        begun = [seconds for offset, seconds in cues if offset <= best[0].start]
        return Snippet(_passage(text, best), count, begun[-1] if begun else None)

    def _promising_chunks(self, text: str) -> Iterator[tuple[int, str]]:
        """Splitting all of a long text into words would be slow, so it is first searched for their starts."""
        later = []
        for start in range(0, len(text), _CHUNK):
            chunk = text[start : start + _CHUNK + _OVERLAP]
            bare = unified(searchable(chunk))
            likely = {n for n, _phrase, sieve in self._phrases if sieve.search(bare)}
            if len(likely) == self._wanted:
                yield start, chunk
            elif likely:
                later.append((-len(likely), start, chunk))
        yield from ((start, chunk) for _likely, start, chunk in sorted(later)[:3])

    def _hits(self, text: str) -> list[Hit]:
        bare = unified(searchable(text))
        phrases = [(n, phrase) for n, phrase, sieve in self._phrases if sieve.search(bare)]
        if not phrases:
            return []
        words = list(WORD.finditer(folded(text)))
        terms = tuple(term(word[0]) for word in words)
        parts = {at: found for at, word in enumerate(words) if (found := part_terms(word[0]))}
        spans = sorted(
            (words[at].start(), words[at + len(phrase.terms) - 1].end(), clause)
            for clause, phrase in phrases
            for at in _places(terms, parts, phrase)
        )
        if text.isascii():
            return list(map(Hit._make, spans))
        ends = list(accumulate(map(_folded_length, text)))
        return [Hit(bisect_right(ends, start), bisect_left(ends, end) + 1, n) for start, end, n in spans]


def _sieve(phrase: Phrase) -> re.Pattern[str]:
    """Finds wherever the phrase may be in folded text. A stem starts its word, but for its last letters."""
    first, *others = (root[: max(2, len(root) - 2)] for root in phrase.terms[:3])
    start = _written_out(first)
    if first.isascii() and not phrase.may_be_a_part:
        # Looked for after the first letter, which is far quicker to find.
        alike = "0-9" if first[:1].isdigit() else "a-z"  # A part of a code follows the other kind.
        start = f"{re.escape(first[:1])}(?<![{alike}].)e?{_written_out(first[1:])}"
    return re.compile(r"[^ ]{0,12}?[\W_]*".join([start, *map(_written_out, others)]))


def _written_out(letters: str) -> str:
    """A pattern in which a may be ae."""
    return re.sub("([aou])", r"\1e?", re.escape(letters))


def _places(terms: tuple[str, ...], parts: Mapping[int, list[str]], phrase: Phrase) -> list[int]:
    """A compound is marked as a whole."""
    first, length = phrase.terms[0], len(phrase.terms)
    if phrase.is_prefix:
        return [at for at, root in enumerate(terms) if root.startswith(first)]
    whole = [at for at, root in enumerate(terms) if root == first and terms[at : at + length] == phrase.terms]
    return whole + [at for at, roots in parts.items() if length == 1 and first in roots]


@lru_cache(maxsize=20_000)
def _folded_length(character: str) -> int:
    return len(searchable(character))


def _passage(text: str, hits: Sequence[Hit]) -> Marked:
    start = max(0, hits[0].start - _BEFORE)
    end = min(len(text), max(start + _LENGTH, hits[-1].end))
    if start:  # Cut between words, where the script has spaces.
        start = text.find(" ", start, hits[0].start) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", hits[-1].end, end + 1), hits[-1].end, end - 30)
    pieces = _pieces(text, hits, start, end)
    return [("…", False)] * bool(start) + pieces + [("…", False)] * (end < len(text))


def _pieces(text: str, hits: Sequence[Hit], start: int, end: int) -> Marked:
    pieces = []
    for hit in hits:
        if hit.end > start:
            pieces += [(text[start : hit.start], False), (text[max(start, hit.start) : hit.end], True)]
            start = hit.end
    return [piece for piece in [*pieces, (text[start:end], False)] if piece[0]]
