"""Finding the log's columns in a CSV file or a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.text import searchable
from crokodil.exchange import archives
from crokodil.exchange.formats import xlsx
from crokodil.exchange.values import unpack

_HEADERS = {
    "time": ("time", "date", "datetime", "timestamp", "zeit"),
    "name": ("userfullname", "fullname", "vollstandigername"),
    "context": ("eventcontext", "ereigniskontext"),
    "description": ("description", "beschreibung"),
}
_COLUMNS = {header: column for column, headers in _HEADERS.items() for header in headers}
_HEADER_WITHIN = 50
_HEAD_SIZE = 2**16
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Row(NamedTuple):
    """The other columns, and so the IP address, are never read."""

    number: int
    time: str
    name: str
    context: str
    description: str


def read_rows(content: bytes) -> Iterator[Row]:
    content = unpack(content)
    return _workbook_rows(content) if content.startswith(b"PK\x03\x04") else _text_rows(content)


def _text_rows(content: bytes) -> Iterator[Row]:
    text = _decode(content)
    for separator in ",;\t|":
        head = csv.reader(_lines(text[:_HEAD_SIZE]), delimiter=separator, skipinitialspace=True)
        if _has_header(head):
            return _below_header(_cells(text, separator))
    raise _no_log()


def _decode(content: bytes) -> str:
    # With so short a sample to judge by, the first of these that fits the whole file is taken.
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = from_bytes(
        content, steps=1, chunk_size=4, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if best is None:
        raise ValidationError(
            _("This is not a Moodle log: it is neither text nor an Excel workbook (.xlsx).")
        )
    return str(best)


def _lines(text: str) -> Iterator[str]:
    """`StringIO` would hold a copy at four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


def _cells(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for cells in reader:
            line = reader.line_num
            yield cells
    except csv.Error:
        message = _("Line %d has a quotation mark that does not close its cell.")
        raise ValidationError(message % (line + 1)) from None


def _workbook_rows(content: bytes) -> Iterator[Row]:
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with archives.opened(content) as archive:
        if "xl/workbook.xml" not in archive.names:
            raise _no_log()
    with xlsx.guarded(content):
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        logs = [sheet for sheet in sheets if sheet.sheet_state == "visible" and _has_header(_texts(sheet))]
        if not logs:
            raise _no_log()
        if len(logs) > 1:
            raise ValidationError(
                _("The workbook has a log on several sheets. Save each as a file of its own.")
            )
        yield from _below_header(_texts(logs[0]))


def _texts(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some writers state them wrongly.
    return (["" if value is None else str(value) for value in values] for values in sheet.values)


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
