"""Pinboard's JSON, in which `description` is the title and spaces separate tags."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import decode
from crokodil.exchange.entries import Entry, Format, Link, marked_by, or_skipped
from crokodil.exchange.formats.json_values import Record, as_list, parse
from crokodil.exchange.values import read_time
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience
from crokodil.library.tags import TypedTag


def read(content: bytes) -> Iterator[Entry]:
    for number, value in enumerate(as_list(parse(decode(content)), "bookmarks"), 1):
        yield or_skipped(_("Bookmark %d") % number, partial(_link, value))


def _link(value: Any) -> Link:
    bookmark = Record(value)
    draft = Draft.of(
        bookmark.text("href"),
        title=bookmark.text("description"),
        note=bookmark.text("extended"),
        tags=map(TypedTag.parse, bookmark.text("tags").split()),
        audience=None if str(bookmark.get("shared")).strip().lower() in ("yes", "true") else Audience.PRIVATE,
        saved_at=read_time(bookmark.text("time")) if bookmark.text("time") else None,
    )
    return Link(draft)


FORMAT = Format(
    gettext_lazy("a Pinboard export (JSON)"), marked_by(rb'\A\[\s*\{.*?"href"\s*:', re.DOTALL), read
)
