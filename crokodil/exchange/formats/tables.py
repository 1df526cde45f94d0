"""Rows of links, from CSV or a spreadsheet. Columns are found by their header, or else by what they hold."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.exchange.entries import Entry, Link, or_skipped
from crokodil.exchange.values import read_time, unix_time
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience
from crokodil.library.paths import clean_path
from crokodil.library.tags import TypedTag, parse_tags

Row = Sequence[str]

LINK_TEXT = "link text"
HEADERS = {  # In order of preference. Notes and tags come from all their columns.
    "url": ["url", "link", "href", "uri", "web address", "address", "website", "links", "urls"],
    "title": ["title", "name", "titel", LINK_TEXT],
    "note": ["note", "notes", "description", "comment", "comments", "annotations", "highlights", "selection"],
    "text": ["abstract note", "abstract", "excerpt", "summary"],
    "tags": ["tags", "tag", "keywords", "labels", "manual tags", "automatic tags"],
    "folder": ["activities", "activity", "folder", "collection", "category"],
    "date": ["saved at", "time added", "date added", "created at", "created", "added", "timestamp", "date"],
    "private": ["private", "audience"],
}
PATH_SEPARATOR = " › "
LOOKED_AT = 50
"""How many rows may come before the first link."""
_URL = re.compile(r"(https?://|www\.)\S+", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")
_GUARDED = re.compile(r"^'(?=['=+\-@\t\r])")


def is_url(cell: str) -> bool:
    return bool(_URL.fullmatch(cell.strip()))


def is_header(row: Row) -> bool:
    return any(_name(cell) in HEADERS["url"] for cell in row) and not any(map(is_url, row))


def _name(cell: str) -> str:
    return " ".join(cell.replace("_", " ").lower().split()).rstrip(":*")


def read_rows(rows: Iterable[tuple[int, Row]], sheet: str = "") -> Iterator[Entry]:
    """Takes rows with their numbers. A table without links gives nothing."""
    filled = [(number, [cell.strip() for cell in row]) for number, row in rows if "".join(row).strip()]
    top = [row for _number, row in filled[:LOOKED_AT]]
    first_link = next((at for at, row in enumerate(top) if any(map(is_url, row))), len(top))
    named = [at for at, row in enumerate(top[:first_link]) if is_header(row)]
    if not named and first_link == len(top):
        return
    at = max(named, key=lambda at: (sum(map(bool, top[at])), at)) if named else first_link - 1
    header = top[at] if at >= 0 else []
    body = [(number, row) for number, row in filled[at + 1 :] if row != header]
    columns = _Columns(header, [row for _number, row in body])
    for number, row in body:
        place = _("Row %d") % number
        yield or_skipped(f"{sheet}: {place}" if sheet else place, partial(columns.link, row))


class _Columns:
    def __init__(self, header: Row, rows: Sequence[Row]) -> None:
        self.names = [_name(cell) for cell in header]
        self.width = len(header) if is_header(header) else None
        self.at = {
            part: [self.names.index(name) for name in names if name in self.names]
            for part, names in HEADERS.items()
        }
        links = Counter(at for row in rows[:LOOKED_AT] for at, cell in enumerate(row) if is_url(cell))
        # A column called "Website" or "Address" need not be the one with the links.
        self.at["url"] = (
            [at for at in self.at["url"] if links[at]]
            or [at for at, _n in links.most_common(1)]
            or self.at["url"]
        )
        if not self.at["title"] and rows:
            taken = {at for columns in self.at.values() for at in columns}
            self.at["title"] = [
                at for at, cell in enumerate(rows[0]) if at not in taken and re.search(r"[^\W\d]", cell)
            ]
        self.day_first = _day_first(self.cell(row, "date") for row in rows)

    def cells(self, row: Row, part: str) -> list[str]:
        return [_GUARDED.sub("", row[at]) if at < len(row) else "" for at in self.at[part]]

    def cell(self, row: Row, part: str) -> str:
        return next(iter(self.cells(row, part)), "")

    def link(self, row: Row) -> Link:
        if self.width and any(row[self.width :]):
            raise ValidationError(_("It has more cells than the header. Is a separator missing its quotes?"))
        if not self.cell(row, "url"):
            raise ValidationError(_("It has no web address."))
        is_private = self.cell(row, "private").lower() in ("private", "yes", "true", "1", "x")
        draft = Draft.of(
            self.cell(row, "url"),
            title=next((cell for cell in self.cells(row, "title") if cell != self.cell(row, "url")), ""),
            note="\n\n".join(filter(None, self.cells(row, "note"))),
            text=self.cell(row, "text"),
            tags=[tag for cell in self.cells(row, "tags") for tag in self._tags(cell)],
            audience=Audience.PRIVATE if is_private else None,
        )
        folders = self.cell(row, "folder").splitlines()
        paths = (
            clean_path(line.split(PATH_SEPARATOR if "activities" in self.names else " / "))
            for line in folders
        )
        link = Link(draft, tuple(filter(None, paths)))
        try:
            return replace(link, draft=replace(draft, saved_at=self._time(self.cell(row, "date"))))
        except ValidationError as error:
            return replace(link, remark=_("Imported without its date. %s") % error.messages[0])

    def _tags(self, cell: str) -> Iterable[TypedTag]:
        if cell == "no_tag":  # Diigo
            return ()
        if cell.startswith("["):  # Instapaper
            with suppress(ValueError, RecursionError):
                return [TypedTag.parse(str(label)) for label in json.loads(cell)]
        # Pocket's and Zotero's labels may hold commas. Our own may hold anything.
        known = {"time added": "|", "manual tags": ";", "saved at": ","}
        separators = [known[name] for name in self.names if name in known] + [s for s in ",;|" if s in cell]
        if separators and separators[0] != ",":
            return map(TypedTag.parse, cell.split(separators[0]))
        return parse_tags(cell)

    def _time(self, cell: str) -> datetime | None:
        if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", cell):  # A spreadsheet's count of days.
            return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(seconds=round(float(cell) * 86_400))
        if re.fullmatch(r"0|[0-9]{9,19}(\.[0-9]*)?", cell):
            return unix_time(cell)
        return read_time(cell, self.day_first) if cell else None


def _day_first(dates: Iterable[str]) -> bool | None:
    """What the column as a whole shows about dates like 01/02/2024, if anything."""
    shown = set()
    for found in filter(None, map(_DAY_AND_MONTH.match, dates)):
        if int(found[1]) > 12 or found[2] == ".":
            shown.add(True)
        if int(found[3]) > 12:
            shown.add(False)
    return shown.pop() if len(shown) == 1 else None
