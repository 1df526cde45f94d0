"""Writing CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

_GUARDED = re.compile(r"^'(?=['=+\-@\t\r])")


def guard(cell: str) -> str:
    """What a spreadsheet would take for a formula gets an apostrophe."""
    return f"'{cell}" if cell.startswith(tuple("'=+-@\t\r")) else cell


def unguard(cell: str) -> str:
    return _GUARDED.sub("", cell)


def csv_lines(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    yield "\ufeff"  # The mark tells Excel that this is UTF-8.
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(guard, row))
        yield line.getvalue()
