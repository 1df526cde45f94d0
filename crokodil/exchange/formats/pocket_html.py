"""Pocket's HTML export: lists of links with `time_added` and `tags`."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext_lazy
from selectolax.lexbor import LexborNode

from crokodil.exchange.entries import Entry, Format, Link, marked_by, or_skipped
from crokodil.exchange.formats.bookmark_html import parse_html
from crokodil.exchange.values import unix_time
from crokodil.library.drafts import Draft
from crokodil.library.tags import TypedTag


def read(content: bytes) -> Iterator[Entry]:
    for node in parse_html(content).css("li > a"):
        yield or_skipped(node.attributes.get("href") or node.text(), partial(_link, node))


def _link(node: LexborNode) -> Link:
    url, tags, added = (node.attributes.get(name) or "" for name in ("href", "tags", "time_added"))
    return Link(
        Draft.of(url, title=node.text(), tags=map(TypedTag.parse, tags.split(",")), saved_at=unix_time(added))
    )


FORMAT = Format(
    gettext_lazy("a Pocket export (HTML)"),
    marked_by(rb"(?s)\A(?=<).*?(<title>\s*pocket export|<a\s[^<>]*time_added\s*=)"),
    read,
)
