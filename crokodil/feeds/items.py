"""What the readers find, and how the text of a source becomes a title, a summary and tags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urljoin

from django.core.exceptions import ValidationError
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from crokodil.core.text import caseless, one_line
from crokodil.library.links import clean_url
from crokodil.library.tags import TypedTag, distinct

MAX_TITLE, MAX_SUMMARY, MAX_SUBJECTS = 500, 2000, 15

_MAX_MARKUP = 30_000
_BLOCK = re.compile(
    r"(?=</?(?:p|div|br|li|tr|td|th|h[1-6]|blockquote|figcaption|dt|dd|pre)\b)", re.IGNORECASE
)
_LONGEST_SUBJECT = 60
# Classification codes, addresses, and what blogs call having no category.
_NO_SUBJECT = re.compile(r"[\W\d]*|(https?|info|urn|ddc|udc|lcc|bk):.*|uncategori[sz]ed|allgemein|general")
_FIRST_DATE = datetime(1991, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Item:
    url: str
    """Empty if the entry has no web address."""
    identifier: str = ""
    """What the source calls it, if not by its address."""
    title: str = ""
    summary: str = ""
    tags: tuple[TypedTag, ...] = ()
    date: datetime | None = None
    is_deleted: bool = False


def web_address(link: str, base: str = "") -> str:
    """Empty for anything else, such as a script."""
    try:
        url = urljoin(base, link.strip()) if link.strip() else ""
        return clean_url(url) if url.lower().startswith(("http://", "https://")) else ""
    except (ValueError, ValidationError):
        return ""


def plain(text: str, limit: int, *, is_html: bool = False) -> str:
    text = text[:_MAX_MARKUP]
    if is_html and re.search("[<&]", text):
        page = LexborHTMLParser(_BLOCK.sub(" ", text))
        page.strip_tags(["script", "style"])
        text = page.body.text() if page.body else ""
    line = one_line(text)
    return line if len(line) <= limit else f"{line[: limit - 1].rstrip()}…"


def subject_tags(subjects: Iterable[str]) -> tuple[TypedTag, ...]:
    labels = (one_line(part) for subject in subjects for part in subject.split(";"))
    return distinct(
        TypedTag.of(label)
        for label in labels
        if max(len(label), len(caseless(label))) <= _LONGEST_SUBJECT
        and not _NO_SUBJECT.fullmatch(caseless(label))
    )[:MAX_SUBJECTS]


def plausible(date: datetime | None) -> datetime | None:
    """A date in the future would keep a link at the top of every list."""
    return date if date and _FIRST_DATE <= date <= timezone.now() else None


def iso_date(text: str) -> datetime | None:
    try:
        date = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    return plausible(date if date.tzinfo else date.replace(tzinfo=UTC))


def newest_first(items: Iterable[Item]) -> list[Item]:
    """Those without a date come last, in their order."""
    return sorted(items, key=lambda item: item.date or _FIRST_DATE, reverse=True)
