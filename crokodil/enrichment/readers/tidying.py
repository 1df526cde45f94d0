"""From what a format's reader found to what a Document promises."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace

from crokodil.core.text import one_line, paragraphs
from crokodil.enrichment.documents import MAX_DESCRIPTION, MAX_TEXT, MAX_TITLE, Document

WORDS_A_MINUTE = 230
CHARACTERS_A_MINUTE = 350
MAX_UNCLEANED = 2 * MAX_TEXT  # Cleaning shortens, so it gets more than is kept.
_EXCERPT = 300

_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# With soft hyphens, which would split words for search, and overrides of direction, which disguise text.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\ud800-\udfff\ufeff\ufffe\uffff]")
# Thai, kana and Chinese characters, which are written without spaces.
_UNSPACED = re.compile("[\u0e01-\u0e30\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]")


def tidy(document: Document) -> Document:
    # Cues point into their text, which is clean already.
    text = document.text if document.cues else clean_text(document.text[:MAX_UNCLEANED])
    overflows = len(document.text) > MAX_UNCLEANED or len(text.rstrip()) > MAX_TEXT
    text = text[:MAX_TEXT].rstrip()
    return replace(
        document,
        title=_shorten(document.title, MAX_TITLE),
        description=_shorten(document.description, MAX_DESCRIPTION)
        or _shorten(text.removeprefix(f"{document.title}\n"), _EXCERPT),
        text=text,
        minutes=document.minutes or _reading_minutes(text),
        cues=tuple(cue for cue in document.cues if cue[0] < len(text)),
        is_cut=document.is_cut or overflows,
        whole_parts=0 if overflows else document.whole_parts,
    )


def whole_parts(parts: Iterable[str]) -> list[str]:
    """Clean pages or slides, as many as fit into a text. If the first does not, `tidy` cuts it."""
    kept: list[str] = []
    room = MAX_TEXT + len("\n\n")
    for part in map(clean_text, parts):
        room -= len(f"{part}\n\n")
        if room < 0 and any(kept):
            break
        kept.append(part)
    return kept


def clean_line(text: str) -> str:
    return one_line(_visible(text))


def _visible(text: str) -> str:
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", _TERMINAL_COLOUR.sub("", text)))


def clean_text(text: str) -> str:
    lines = (" ".join(line.split()) for line in paragraphs(_visible(text)).split("\n"))
    return re.sub("\n{3,}", "\n\n", "\n".join(lines))


def _shorten(text: str, limit: int) -> str:
    line = clean_line(text.lstrip()[: 10 * limit])
    if len(line) <= limit:
        return line
    whole_words = line[:limit].rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit * 0.8 else line[: limit - 1]) + "…"


def _reading_minutes(text: str) -> int:
    spaced, characters = _UNSPACED.subn("", text)
    return math.ceil(len(spaced.split()) / WORDS_A_MINUTE + characters / CHARACTERS_A_MINUTE)
