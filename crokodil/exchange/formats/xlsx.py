"""Excel workbooks: every sheet that has links, also links behind a cell's text."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from defusedxml import ElementTree
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.exchange import archives
from crokodil.exchange.entries import Entry, Format
from crokodil.exchange.formats import tables

_FORMULA = re.compile(r'=HYPERLINK\("([^"]+)"\s*[,)]', re.IGNORECASE)
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_MAX_COLUMNS = 200
_LAST_ROW = 2**20  # As in Excel.


@contextmanager
def guarded(content: bytes) -> Iterator[None]:
    """Around the reading of a workbook: refuses one that is too large or damaged."""
    with archives.opened(content) as archive:
        for name in archive.names:
            if name.endswith((".xml", ".rels")) or archive.is_compressed(name):  # A sheet can have any name.
                archive.reserve(name)
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
            yield
    except ValidationError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        raise ValidationError(_("The workbook is damaged. Open it and save it again.")) from error


def values_of(sheet: Any) -> Iterator[Any]:
    """Its rows, to be read while `guarded`. openpyxl makes up all that are missing before a row's number."""
    sheet.reset_dimensions()  # Some writers state them wrongly.
    for number, values in enumerate(sheet.values, 1):
        if number > _LAST_ROW:
            raise ValueError("A row is numbered past the end of a sheet.")
        yield values


def read(content: bytes) -> Iterator[Entry]:
    with guarded(content):
        sheets = list(_sheets(content))
    for title, rows in sheets:
        yield from tables.read_rows(rows, title if len(sheets) > 1 else "")


def _sheets(content: bytes) -> Iterator[tuple[str, list[tables.Row]]]:
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    values, formulas = (
        load_workbook(io.BytesIO(content), read_only=True, data_only=only) for only in (True, False)
    )
    for shown, written in zip(values.worksheets, formulas.worksheets, strict=True):
        if shown.sheet_state == "visible":
            yield shown.title, _rows(shown, written, _hyperlinks(content, shown._worksheet_path))


def _rows(shown: Any, written: Any, hyperlinks: dict[str, str]) -> list[tables.Row]:
    written.reset_dimensions()
    rows = []
    for number, (values, cells) in enumerate(zip(values_of(shown), written.rows, strict=True), 1):
        if not values:
            continue
        texts, targets = ["" if value is None else str(value) for value in values[:_MAX_COLUMNS]], {}
        for at, cell in enumerate(cells[:_MAX_COLUMNS]):
            formula = _FORMULA.match(str(cell.value))
            link = formula[1] if formula else hyperlinks.get(getattr(cell, "coordinate", ""), "")
            if link.lower().startswith("http"):
                targets[at], texts[at] = link, texts[at] or link
        if any(texts):
            rows.append(tables.Row(number, texts, targets))
    return rows


def _hyperlinks(content: bytes, sheet: str) -> dict[str, str]:
    """By cell. openpyxl reads them only if it holds the whole workbook in memory."""
    folder, _slash, name = sheet.rpartition("/")
    relations = f"{folder}/_rels/{name}.rels"
    with archives.opened(content) as archive:
        if relations not in archive.names:
            return {}
        targets = {
            node.get("Id"): node.get("Target") for node in ElementTree.fromstring(archive.read(relations))
        }
        links = {}
        for _event, node in ElementTree.iterparse(io.BytesIO(archive.read(sheet))):
            if node.tag.endswith("}hyperlink") and (target := targets.get(node.get(_RELATION))):
                fragment = node.get("location")
                links[node.get("ref", "").partition(":")[0]] = f"{target}#{fragment}" if fragment else target
            node.clear()
    return links


FORMAT = Format(gettext_lazy("an Excel workbook"), lambda sample: "xl/workbook.xml" in sample.members, read)
