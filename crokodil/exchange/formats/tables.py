"""Rows of links, from CSV or a spreadsheet. Columns are found by their header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.spreadsheets import unguard
from crokodil.exchange.entries import Entry, Link, Remark, Skipped, or_skipped
from crokodil.exchange.formats import cells
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience
from crokodil.library.paths import clean_path

_HEADERS = {  # In order of preference.
    "url": "url, link, href, uri, web address, address, website, links, urls",
    "title": "title, name, resource, reading, article, titel",
    "note": "note, notes, description, comment, comments, annotations, "
    "highlights, selection, why, why read it, notiz, beschreibung",
    "text": "abstract note, abstract, excerpt, summary",
    "tags": "tags, tag, keywords, labels, manual tags, automatic tags, schlagwörter",
    "folder": "activities, activity, folder, collection, category, topic, unit, lesson, ordner",
    "date": "saved at, time added, date added, created at, created, added, timestamp, date, datum",
    "private": "private, privat",
    "audience": "audience",
}
HEADERS = {part: names.split(", ") for part, names in _HEADERS.items()}
_FROM_ALL_COLUMNS = ("note", "tags", "private", "audience")
_KNOWN = {name for names in HEADERS.values() for name in names}
# Headers that only Pocket, Zotero and we write, and what then separates tags.
_TAG_SEPARATORS = {"time added": "|", "manual tags": ";", "saved by": ","}
# Any other value counts as private.
_NOT_PRIVATE = {
    "private": ("", "no", "n", "false", "0", "nein"),
    "audience": ("", "public", *Audience.values[1:]),
}
_MAX_LINKS = 200

PATH_SEPARATOR = " › "
LOOKED_AT = 50
"""How many rows may come before the first link."""


@dataclass(frozen=True)
class Row:
    number: int
    cells: Sequence[str]
    targets: Mapping[int, str] = field(default_factory=dict)
    """The links behind cells, by column."""

    def linked(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if at in self.targets or cells.is_url(cell)]


def header_strength(row: Sequence[str]) -> int:
    """How many known columns it names. A lone word is a header only if it names the links."""
    names = _KNOWN.intersection(map(_name, row))
    is_header = sum(map(bool, row)) > 1 or names.intersection(HEADERS["url"])
    return len(names) if is_header and not any(map(cells.is_url, row)) else 0


def _name(cell: str) -> str:
    return " ".join(cell.replace("_", " ").lower().split()).rstrip(":*?")


def read_rows(rows: Iterable[Row], sheet: str = "", *, may_shift: bool = False) -> Iterator[Entry]:
    """A table without links gives nothing. `may_shift` is for CSV, where a stray separator moves cells."""
    filled = [
        replace(row, cells=[cell.strip() for cell in row.cells]) for row in rows if "".join(row.cells).strip()
    ]
    top = filled[:LOOKED_AT]
    named = max(range(len(top)), key=lambda at: header_strength(top[at].cells), default=None)
    first_link = next((at for at, row in enumerate(top) if row.linked()), None)
    if named is not None and header_strength(top[named].cells):
        start = named + 1
    elif first_link is not None:
        start, may_shift = first_link, False
    else:
        return
    header = filled[start - 1].cells if start else []
    body = [row for row in filled[start:] if row.cells != header]
    columns = _Columns(header, body)

    def place(row: Row) -> str:
        return (f"{sheet}: " if sheet else "") + _("Row %d") % row.number

    yield from (Skipped(place(row), _("It is above the header.")) for row in filled[:start] if row.linked())
    shifted = {row.number for row in body if may_shift and any(row.cells[len(header) :])}
    for row in body:
        if row.number in shifted:
            yield Skipped(
                place(row), _("It has more cells than the header. Is a separator missing its quotes?")
            )
        else:
            yield from columns.entries(row, place(row))
    if unused := columns.unused([row for row in body if row.number not in shifted]):
        message = _("These columns were left out: %s. To keep one, head it Title, Note, Tags or Folder.")
        yield Remark(sheet or _("Columns"), message % ", ".join(unused)[:300])


class _Columns:
    def __init__(self, header: Sequence[str], rows: Sequence[Row]) -> None:
        self.header, names = header, [_name(cell) for cell in header]
        self.at = {
            part: [at for name in wanted for at, other in enumerate(names) if other == name]
            for part, wanted in HEADERS.items()
        }
        # A column called "Website" or "Address" need not be the one with the links.
        links = Counter(at for row in rows[:LOOKED_AT] for at in row.linked())
        self.at["url"] = [
            *(at for at in self.at["url"] if links[at]),
            *(at for at, _n in links.most_common(1)),
            *self.at["url"],
        ]
        if not header:  # Under a header that we do not know, a column could hold anything.
            first = rows[0].cells
            self.at["title"] = [
                at for at, cell in enumerate(first) if re.search(r"[^\W\d]", cell) and not cells.is_url(cell)
            ]
        self.at = {part: found if part in _FROM_ALL_COLUMNS else found[:1] for part, found in self.at.items()}
        self.day_first = cells.is_day_first(self._cell(row, "date") for row in rows)
        self.tag_separator = next((_TAG_SEPARATORS[name] for name in names if name in _TAG_SEPARATORS), None)
        self.path_separator = PATH_SEPARATOR if "activities" in names else " / "

    def _cells(self, row: Row, part: str) -> list[str]:
        return [unguard(row.cells[at]) for at in self.at[part] if at < len(row.cells)]

    def _cell(self, row: Row, part: str) -> str:
        return next(iter(self._cells(row, part)), "")

    def unused(self, rows: Sequence[Row]) -> list[str]:
        used = {at for found in self.at.values() for at in found}
        filled = {at for row in rows for at, cell in enumerate(row.cells) if cell}
        return [next(iter(self.header[at : at + 1]), "") or str(at + 1) for at in sorted(filled - used)]

    def urls(self, row: Row) -> list[str]:
        """A link behind the title or the address counts for more than what a cell shows."""
        behind = (row.targets[at] for part in ("title", "url") for at in self.at[part] if at in row.targets)
        return [target] if (target := next(behind, None)) else cells.addresses(self._cell(row, "url"))

    def entries(self, row: Row, place: str) -> list[Entry]:
        saved_at, remarks = None, []
        try:
            saved_at = cells.time(self._cell(row, "date"), self.day_first)
        except ValidationError as error:
            remarks = [Remark(place, _("Imported without its date. %s") % error.messages[0])]
        if len(urls := self.urls(row)) > _MAX_LINKS:  # Each gets a copy of the row's note and text.
            return [Skipped(place, _("A cell can hold at most %d links.") % _MAX_LINKS)]
        found = [or_skipped(place, partial(self._link, row, url, saved_at)) for url in urls]
        return [*found, *remarks] if any(isinstance(entry, Link) for entry in found) else found

    def _link(self, row: Row, url: str, saved_at: datetime | None) -> Link:
        if not url:
            raise ValidationError(_("It has no web address."))
        shown = self._cell(row, "url")
        is_private = any(
            cell.lower() not in no for part, no in _NOT_PRIVATE.items() for cell in self._cells(row, part)
        )
        draft = Draft.of(
            url,
            title=self._cell(row, "title") or (shown if row.targets and not cells.is_url(shown) else ""),
            note="\n\n".join(map(cells.note, filter(None, self._cells(row, "note")))),
            text=self._cell(row, "text"),
            tags=[tag for cell in self._cells(row, "tags") for tag in cells.tags(cell, self.tag_separator)],
            audience=Audience.PRIVATE if is_private else None,
            saved_at=saved_at,
        )
        paths = (
            clean_path(line.split(self.path_separator)) for line in self._cell(row, "folder").splitlines()
        )
        return Link(draft, tuple(filter(None, paths)))
