"""RSS and Atom."""

import io
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

import feedparser
from django.utils.translation import gettext as _

from crokodil.feeds import items
from crokodil.feeds.documents import Document, UnreadableError
from crokodil.feeds.items import Item

ROOTS = ("rss", "rdf", "feed")


class Feed(NamedTuple):
    title: str
    items: list[Item]


def read(document: Document) -> Feed:
    try:
        # As a stream: given text, feedparser would open it as an address or a file.
        parsed = feedparser.parse(
            io.BytesIO(document.content), sanitize_html=False, resolve_relative_uris=False
        )
    except (ValueError, OverflowError, LookupError, AssertionError, TypeError, AttributeError):
        parsed = None
    if parsed is None or (not parsed.entries and (parsed.bozo or not parsed.get("version"))):
        raise UnreadableError(_("The feed is damaged or cut short."))
    found = [_item(entry, document.url) for entry in parsed.entries]
    # Some feeds give all their entries the same id.
    uses = Counter(identifier for identifier, _url in {(item.identifier, item.url) for item in found})
    found = [item if uses[item.identifier] == 1 else replace(item, identifier="") for item in found]
    return Feed(_text(parsed.feed.get("title_detail"), items.MAX_TITLE), items.newest_first(found))


def _item(entry: Any, base: str) -> Item:
    texts = [entry.get("summary_detail"), *entry.get("content", []), {"value": entry.get("summary", "")}]
    subjects = (tag.get("label") or tag.get("term") or "" for tag in entry.get("tags", []))
    return Item(
        url=_address(entry, base),
        identifier=entry.get("id") or "",
        title=_text(entry.get("title_detail"), items.MAX_TITLE),
        summary=next(filter(None, (_text(text, items.MAX_SUMMARY) for text in texts)), ""),
        tags=items.subject_tags(
            items.plain(subject, items.MAX_SUMMARY, is_html=True) for subject in subjects
        ),
        date=_date(entry),
    )


def _address(entry: Any, base: str) -> str:
    """Its page, or else its id if that is an address, or else its file, as in a podcast."""
    links = [(link.get("rel"), link.get("href", "")) for link in entry.get("links", [])]
    pages = [entry.get("feedburner_origlink", ""), *(href for rel, href in links if rel == "alternate")]
    candidates = [
        *((page, base) for page in pages),
        (entry.get("link", ""), ""),
        *((href, base) for rel, href in links if rel == "enclosure"),
    ]
    return next(filter(None, (items.web_address(link or "", base) for link, base in candidates)), "")


def _text(detail: Any, limit: int) -> str:
    if not detail:
        return ""
    return items.plain(detail.get("value") or "", limit, is_html=detail.get("type") != "text/plain")


def _date(entry: Any) -> datetime | None:
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    try:
        return items.plausible(datetime(*parts[:6]).replace(tzinfo=UTC)) if parts else None  # noqa: DTZ001
    except ValueError:
        return None
