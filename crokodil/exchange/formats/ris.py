"""RIS, from reference managers and library catalogues."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import rispy
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import decode
from crokodil.exchange.entries import Entry, Format, Link, marked_by, or_skipped
from crokodil.exchange.formats import cells
from crokodil.library.drafts import Draft
from crokodil.library.tags import TypedTag

_TAG = re.compile(r"^[ \t]*([A-Z][A-Z0-9])[ \xa0]+[-\u2013\u2014](?:[ \xa0]|$)", re.MULTILINE)


class _Parser(rispy.RisParser):
    """rispy cuts addresses at semicolons, which they may hold."""

    def __init__(self) -> None:
        super().__init__(delimiter_tags_mapping={})


def read(content: bytes) -> Iterator[Entry]:
    text = _TAG.sub(r"\1  - ", "\n".join(decode(content).splitlines()))
    # A record that lacks its end would swallow the next.
    starts = re.split(r"(?m)^(?=TY  - )", re.sub(r"(?m)^ER  - .*", "", text))[1:]
    records = _Parser().parse("".join(f"{record}\nER  - \n" for record in starts))
    for number, record in enumerate(records, 1):
        title = str(record.get("title") or record.get("primary_title") or "")
        yield or_skipped(title or _("Record %d") % number, partial(_link, record, title))


def _link(record: dict[str, Any], title: str) -> Link:
    if not record.get("urls"):
        raise ValidationError(_("It has no web address."))
    draft = Draft.of(
        re.split(r";\s*(?=https?://)", record["urls"][0])[0],
        title=title,
        note="\n\n".join(map(cells.note, record.get("notes", []))),
        text=record.get("abstract") or record.get("notes_abstract") or "",
        tags=map(TypedTag.of, record.get("keywords", [])),
    )
    return Link(draft)


FORMAT = Format(gettext_lazy("references (RIS)"), marked_by(rb"(\A|[\r\n])[ \t]*TY +- "), read)
