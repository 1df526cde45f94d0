"""Finding the log's columns in a CSV file or a workbook."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.text import searchable
from crokodil.exchange import sheets
from crokodil.exchange.values import unpack

_HEADERS = {
    "time": ("time", "date", "datetime", "timestamp", "zeit"),
    "name": ("userfullname", "fullname", "vollstandigername"),
    "context": ("eventcontext", "ereigniskontext"),
    "description": ("description", "beschreibung"),
}
_COLUMNS = {header: column for column, headers in _HEADERS.items() for header in headers}
_HEADER_WITHIN = 50


class Row(NamedTuple):
    """The other columns, and so the IP address, are never read."""

    number: int
    time: str
    name: str
    context: str
    description: str


def read_rows(content: bytes) -> Iterator[Row]:
    content = unpack(content)
    return _workbook_rows(content) if sheets.is_zip(content) else _text_rows(content)


def _text_rows(content: bytes) -> Iterator[Row]:
    if (text := sheets.decode(content)) is None:
        raise ValidationError(
            _("This is not a Moodle log: it is neither text nor an Excel workbook (.xlsx).")
        )
    for separator in sheets.SEPARATORS:
        if _has_header(sheets.first_rows(text, separator)):
            return _below_header(sheets.text_rows(text, separator))
    raise _no_log()


def _workbook_rows(content: bytes) -> Iterator[Row]:
    with sheets.workbook(content) as visible:
        logs = [sheet for sheet in visible if _has_header(sheets.sheet_rows(sheet))]
        if not logs:
            raise _no_log()
        if len(logs) > 1:
            raise ValidationError(
                _("The workbook has a log on several sheets. Save each as a file of its own.")
            )
        yield from _below_header(sheets.sheet_rows(logs[0]))


def _columns(cells: Sequence[str]) -> dict[str, int] | None:
    """Where each part is, if this is the header."""
    found: dict[str, int] = {}
    for at, cell in enumerate(cells):
        header = re.sub("[^a-z]", "", searchable(cell[:50]))
        if (column := _COLUMNS.get(header)) and (column not in found or header == "time"):
            found[column] = at
    return found if found.keys() >= {"time", "description"} else None


def _has_header(rows: Iterable[Sequence[str]]) -> bool:
    return any(map(_columns, islice(rows, _HEADER_WITHIN)))


def _below_header(rows: Iterable[list[str]]) -> Iterator[Row]:
    numbered = enumerate(rows, 1)
    for _number, header in numbered:
        if columns := _columns(header):
            break
    else:
        raise _no_log()
    places = [columns.get(column) for column in _HEADERS]
    for number, cells in numbered:
        row = Row(number, *["" if at is None or at >= len(cells) else cells[at].strip() for at in places])
        if cells != header and (row.description or any(map(str.isdigit, row.time))):  # Else it is a note.
            yield row


def _no_log() -> ValidationError:
    return ValidationError(
        _(
            "This is not a Moodle log: it has no columns “Time” and “Description”. In the Moodle course, "
            "open Reports › Logs and download the table as CSV or Excel (.xlsx)."
        )
    )
