"""A catalogue file: JSON Lines with `url` and `title`, and optionally `text`, `tags` and `path`."""

import re
from collections.abc import Iterator
from functools import partial

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import decode, one_line
from crokodil.exchange.entries import Entry, Format, Link, marked_by, or_skipped
from crokodil.exchange.formats.json_values import Record, as_names, parse
from crokodil.library.drafts import Draft
from crokodil.library.paths import clean_path

# A long text can push every other key out of the head.
_FIRST_LINE = rb'\A\{[^\r\n]*?"(url|title|text)\s*"\s*:'


def read(content: bytes) -> Iterator[Entry]:
    for number, line in enumerate(re.split(r"\r\n?|\n", decode(content)), 1):
        if line.strip():
            yield or_skipped(_("Line %d") % number, partial(_link, line))


def _link(line: str) -> Link:
    record = Record(parse(line))
    if not record.text("url"):
        raise ValidationError(_("It has no “url”."))
    draft = Draft.of(
        record.text("url"), title=record.text("title"), text=record.text("text"), tags=record.tags()
    )
    names = as_names(record.items("path"), "path")
    if names and one_line(names[-1]) == draft.title:
        names.pop()
    path = clean_path(names)
    return Link(draft, (path,) if path else ())


FORMAT = Format(gettext_lazy("a catalogue (JSON Lines)"), marked_by(_FIRST_LINE), read)
