"""One page of a post's full texts, which can be as long as a book."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.core.paginator import Paginator

from crokodil.library.models import PostText

_CHARACTERS = 500_000


class Passage(NamedTuple):
    origin: str
    seconds: float | None
    """When it is said, in captions."""
    words: str


@dataclass(frozen=True)
class TextPage:
    passages: list[Passage]
    number: int
    last: int
    is_ranked = True  # So that the pager says "Next", and not "Older".

    @property
    def has_next(self) -> bool:
        return self.number < self.last


def page_of_texts(texts: Iterable[PostText], wanted: str) -> TextPage:
    pages: list[list[Passage]] = [[]]
    length = 0
    for passage in (passage for text in texts for passage in _passages(text)):
        if length > _CHARACTERS:
            pages, length = [*pages, []], 0
        pages[-1].append(passage)
        length += len(passage.words)
    number = Paginator(pages, 1).get_page(wanted).number
    return TextPage(pages[number - 1], number, len(pages))


def _passages(text: PostText) -> Iterator[Passage]:
    origin = text.get_origin_display()
    if text.cues:
        return (Passage(origin, seconds, words) for seconds, words in text.passages())
    return (Passage(origin, None, line) for line in text.text.splitlines() if line)
