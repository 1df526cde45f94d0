"""The rows of a CSV file or a workbook, as text."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.exchange import archives
from crokodil.exchange.formats import xlsx

SEPARATORS = ",;\t|"
_HEAD_SIZE = 2**16
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def is_zip(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def decode(content: bytes) -> str | None:
    # With so short a sample to judge by, the first of these that fits the whole file is taken.
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = from_bytes(
        content, steps=1, chunk_size=4, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    return None if best is None else str(best)


def first_rows(text: str, separator: str) -> Iterator[list[str]]:
    """For trying a separator, so stray quotation marks pass."""
    return csv.reader(_lines(text[:_HEAD_SIZE]), delimiter=separator, skipinitialspace=True)


def text_rows(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for cells in reader:
            line = reader.line_num
            yield cells
    except csv.Error:
        message = _("Line %d has a quotation mark that does not close its cell.")
        raise ValidationError(message % (line + 1)) from None


def _lines(text: str) -> Iterator[str]:
    """`StringIO` would hold a copy at four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


@contextmanager
def workbook(content: bytes) -> Iterator[list[Any]]:
    """Its visible sheets, to be read inside the block. Any other zip file has none."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with archives.opened(content) as archive:
        is_workbook = "xl/workbook.xml" in archive.names
    if not is_workbook:
        yield []
        return
    with xlsx.guarded(content):
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        yield [sheet for sheet in sheets if sheet.sheet_state == "visible"]


def sheet_rows(sheet: Any) -> Iterator[list[str]]:
    return (["" if value is None else str(value) for value in values] for values in xlsx.values_of(sheet))
