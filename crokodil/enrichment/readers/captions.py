"""Captions, as WebVTT or SubRip."""

import html
import math
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from webvtt import Caption, WebVTT
from webvtt.srt import SRTCueBlock
from webvtt.vtt import WebVTTCueBlock

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Source
from crokodil.enrichment.readers.tidying import clean_line
from crokodil.enrichment.readers.titles import best_title

# Narrower than the library's, which takes the middle of "x < 3 and y > 2" for a tag.
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")
_MEANT_AS_TIMES = re.compile(r"\s*-?\d+:\d[\d:.,]*\s*[-–—]+ ?>")
_TOO_MANY_HOURS = re.compile(r"\d{5}:")
_NO_CHARACTER = re.compile(r"&#\d{10,};?")  # `html.unescape` fails on thousands of digits.
_FLASH_MS = 50
_MAX_ROLLED_LINES = 3


class _Cue(NamedTuple):
    start: int
    end: int
    lines: list[str]


def read(source: Source) -> Document:
    cues = sorted(map(_cue, _parse(source.text())), key=lambda cue: cue.start)
    spoken = list(_spoken(cues))
    if not spoken:
        raise ValidationError(_("The captions hold no text."), code="empty")
    starts, texts = zip(*spoken, strict=True)
    offsets = accumulate((len(text) + 1 for text in texts), initial=0)
    return Document(
        "captions",
        best_title(name=source.name),
        text=" ".join(texts),
        minutes=math.ceil(max(cue.end for cue in cues) / 60_000),
        parts=len(spoken),
        cues=tuple(zip(offsets, starts, strict=False)),
    )


def _parse(text: str) -> list[Caption]:
    lines = re.split("(?<!\r)\r*\n|\r", text.replace("\ufeff", ""))
    first = next(index for index, line in enumerate(lines) if line.strip())
    if lines[first].lstrip().startswith("WEBVTT"):
        _check_times(lines, WebVTTCueBlock.CUE_TIMINGS_PATTERN, "00:01:02.500 --> 00:01:04.000")
        return WebVTT.from_buffer(["WEBVTT", *_parted(lines[first + 1 :])]).captions
    _check_times(lines, SRTCueBlock.CUE_TIMINGS_PATTERN, "00:01:02,500 --> 00:01:04,000")
    return WebVTT.from_buffer(_numbered([line.strip() for line in lines]), format="srt").captions


def _check_times(lines: list[str], pattern: re.Pattern[str], example: str) -> None:
    """The library drops a cue with bad times in silence."""
    for number, line in enumerate(lines, 1):
        if _MEANT_AS_TIMES.match(line) and (not pattern.match(line) or _TOO_MANY_HOURS.search(line)):
            message = _("The times in line %(line)d cannot be read. Write them like %(example)s.")
            raise ValidationError(message, "damaged", {"line": number, "example": example})


def _parted(lines: list[str]) -> Iterator[str]:
    """A line of spaces parts cues like an empty one, except below the times, where YouTube puts one."""
    for above, line in pairwise(["", *lines]):
        yield line if "-->" in above else line.strip()


def _numbered(lines: list[str]) -> Iterator[str]:
    """The library needs a number above each cue, and nothing above the first. Players do not."""
    lines = [line for line in lines if line]
    started = False
    for line, below in pairwise([*lines, ""]):
        if SRTCueBlock.CUE_TIMINGS_PATTERN.match(line):
            yield from ("", "1", line) if started else ("1", line)
            started = True
        elif started and not (line.isdigit() and SRTCueBlock.CUE_TIMINGS_PATTERN.match(below)):
            yield line


def _cue(caption: Caption) -> _Cue:
    bare = (_NO_CHARACTER.sub("", _MARKUP.sub("", line)) for line in caption.lines)
    lines = map(clean_line, map(html.unescape, bare))
    return _Cue(
        caption.start_time.in_milliseconds(), caption.end_time.in_milliseconds(), list(filter(None, lines))
    )


def _spoken(cues: list[_Cue]) -> Iterator[tuple[float, str]]:
    for before, cue in pairwise([_Cue(0, 0, []), *cues]):
        if lines := cue.lines[_rolled(before, cue) :]:
            yield cue.start / 1000, " ".join(lines)


def _rolled(before: _Cue, cue: _Cue) -> int:
    """How many of its first lines are only left over from the cue before.

    A whole cue that repeats was said twice, unless one of the two is the flash between rolling lines.
    """
    if cue.start > before.end + _FLASH_MS:
        return 0
    flash = min(before.end - before.start, cue.end - cue.start) <= _FLASH_MS
    most = min(len(cue.lines) - (not flash), _MAX_ROLLED_LINES)
    return next((count for count in range(most, 0, -1) if cue.lines[:count] == before.lines[-count:]), 0)
