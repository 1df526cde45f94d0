"""RIS, from reference managers and library catalogues."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import decode
from crokodil.exchange.entries import Entry, Format, Link, marked_by, or_skipped
from crokodil.exchange.formats import cells
from crokodil.library.drafts import Draft
from crokodil.library.tags import TypedTag

Record = defaultdict[str, list[list[str]]]
"""For each tag, the lines of each of its fields."""

_FIELD = re.compile(r"[ \t]*([A-Z][A-Z0-9])(?:[ \xa0]+[-\u2013\u2014](?:[ \xa0]|$)|  -)(.*)")


def read(content: bytes) -> Iterator[Entry]:
    for number, record in enumerate(_records(decode(content)), 1):
        title = _text(record, "TI") or _text(record, "T1")
        yield or_skipped(title or _("Record %d") % number, partial(_link, record, title))


def _records(text: str) -> Iterator[Record]:
    """Each runs up to the next, since its end may be missing. A line without a tag continues a field."""
    record: Record = defaultdict(list)
    lines: list[str] = []
    for line in text.splitlines():
        if field := _FIELD.match(line):
            if field[1] == "TY":
                yield from [record] if "TY" in record else []
                record = defaultdict(list)
            line, lines = field[2], []
            record[field[1]].append(lines)
        if line := line.strip():
            lines.append(line)
    yield from [record] if "TY" in record else []


def _text(record: Record, tag: str) -> str:
    return next(map(" ".join, record[tag]), "")


def _lines(record: Record, tag: str) -> list[str]:
    return list(chain.from_iterable(record[tag]))


def _link(record: Record, title: str) -> Link:
    if not (urls := _lines(record, "UR")):
        raise ValidationError(_("It has no web address."))
    draft = Draft.of(
        re.split(r";\s*(?=https?://)", urls[0])[0],
        title=title,
        note="\n\n".join(map(cells.note, _lines(record, "N1"))),
        text=_text(record, "AB") or _text(record, "N2"),
        tags=map(TypedTag.of, _lines(record, "KW")),
    )
    return Link(draft)


FORMAT = Format(gettext_lazy("references (RIS)"), marked_by(rb"(\A|[\r\n])[ \t]*TY +- "), read)
