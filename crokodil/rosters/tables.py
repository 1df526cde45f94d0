"""A roster's filled rows, from a file or from pasted text."""

import json
import re
from collections.abc import Iterable
from itertools import islice

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.spreadsheets import unguard
from crokodil.core.text import one_line
from crokodil.core.wording import grouped
from crokodil.exchange import sheets
from crokodil.rosters.columns import Row, find_header, strength

MAX_BYTES = 5 << 20
MAX_PEOPLE = 1000
_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL = 5 * MAX_PEOPLE, 100, 300
_NOT_A_TABLE = re.compile(r"\A\s*(%PDF|<[!?a-zA-Z]|[{\[]\s*[\"{\\])|[\x00-\x08\x0e-\x19]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\x01-\x08\x0e-\x1b\x7f]")
# Excel's hint at the separator, a chat's code fence, and a terminal's colours.
_MARKUP = re.compile(r'\A"?sep=.*|^```.*|\x1b\[[\d;]*m|\x1a', re.MULTILINE)
# One line of full names, as in the address field of an e-mail.
_IN_A_LINE = re.compile(r"[^,;\n]+(?:[,;] [^\s,;]+ [^,;\n]+){2,}[,;]?")
_LAST_FIRST = re.compile(r'^([^,"@\n]+, [^,"@\d\n]+)$', re.MULTILINE)


def file_rows(content: bytes) -> list[Row]:
    if len(content) > MAX_BYTES:
        raise ValidationError(_("The file is larger than %d MB.") % (MAX_BYTES >> 20))
    if sheets.is_zip(content):
        return _workbook_rows(content)
    text = sheets.decode(content)
    if text is None or _NOT_A_TABLE.search(text):
        raise _no_table()
    return text_rows(text)


def is_legacy(content: bytes) -> bool:
    """Whether it is text whose encoding had to be guessed."""
    try:
        content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return not sheets.is_zip(content)
    return False


def text_rows(text: str) -> list[Row]:
    text = _MARKUP.sub("", re.sub("\r\n?", "\n", text))
    if _IN_A_LINE.fullmatch(text.strip()):
        text = re.sub("[,;]", "\n", text)
    separator = max(reversed(sheets.SEPARATORS), key=lambda separator: _fit(text, separator))
    if separator == "," and _fit(text, ",")[0] < 2:
        text = _LAST_FIRST.sub(lambda line: line[0] if strength(line[0].split(",")) else f'"{line[0]}"', text)
    return _filled(sheets.text_rows(text, separator))


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many known headers it sets apart, and how many rows it splits. A comma loses a tie."""
    rows = [row for row in islice(sheets.first_rows(text, separator), 100) if len(row) > 1]
    return max(map(strength, rows), default=0), len(rows)


def _workbook_rows(content: bytes) -> list[Row]:
    with sheets.workbook(content) as visible:
        if not visible:
            raise _no_table()
        filled = {sheet.title: rows for sheet in visible if (rows := _filled(sheets.sheet_rows(sheet)))}
    lists = {title: rows for title, rows in filled.items() if find_header(rows)} or filled
    if len(lists) > 1:
        message = _(
            "The workbook has lists on several sheets: %s. Paste one, or save it as a file of its own."
        )
        raise ValidationError(message % one_line(", ".join(lists))[:200])
    return next(iter(lists.values()), [])


def _filled(table: Iterable[list[str]]) -> list[Row]:
    rows: list[Row] = []
    for number, cells in enumerate(table, 1):
        if not any(cells):
            continue
        if len(rows) == _MAX_ROWS:
            raise too_many()
        if any(cleaned := [_clean(cell) for cell in cells[:_MAX_COLUMNS]]):
            rows.append(Row(number, cleaned))
    return rows


def _clean(cell: str) -> str:
    return unguard(one_line(_INVISIBLE.sub("", cell))[:_MAX_CELL])


def too_many() -> ValidationError:
    return ValidationError(_("A roster can list at most %s people. Split it.") % grouped(MAX_PEOPLE))


def _no_table() -> ValidationError:
    return ValidationError(
        _("This file cannot be read as a roster. Save it as an Excel workbook (.xlsx) or as CSV in UTF-8.")
    )
