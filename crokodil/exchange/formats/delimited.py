"""CSV with any usual separator: Pocket, Raindrop, Diigo, Instapaper, Zotero, or somebody's own sheet."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, starmap

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.spreadsheets import csv_lines
from crokodil.core.text import decode
from crokodil.exchange.entries import Entry, Format, Sample, Writer
from crokodil.exchange.formats import cells, tables
from crokodil.exchange.scope import Scope
from crokodil.library.models import Post
from crokodil.library.tags import format_tags, tags_of

csv.field_size_limit(2**31 - 1)  # A post's own limits apply to its cells, and cost only their row.

_COLUMNS = ["url", "title", "note", "tags", "activities", "saved_at", "saved_by", "audience"]


def _separator(text: str) -> str | None:
    """The one that gives a header, or else rows of one length with a link in a cell of its own."""
    widths = {}
    for separator in ",;\t|":
        reader = csv.reader(
            io.StringIO(text[: Sample.HEAD_SIZE], newline=""), delimiter=separator, skipinitialspace=True
        )
        rows = list(islice((row for row in reader if "".join(row).strip()), tables.LOOKED_AT))
        linked = [row for row in rows if any(map(cells.is_url, row))]
        strength = max(map(tables.header_strength, rows), default=0)
        # Under a heading such as "Links:", lines with more than an address are a list, not a table.
        is_list = strength == 1 and all(len(row) == 1 for row in rows if tables.header_strength(row))
        if strength and not is_list:
            widths[separator] = (strength, max(map(len, rows)))
        elif _is_table(linked):
            widths[separator] = (0, len(linked[0]))
    return max(widths, key=lambda separator: widths[separator], default=None)


def _is_table(rows: list[list[str]]) -> bool:
    """Addresses that happen to hold commas are not one: what follows the comma is no word."""
    if len({len(row) for row in rows[: max(1, len(rows) - 1)]}) != 1 or len(rows[0]) < 2:
        return False
    return not cells.is_url(rows[0][0]) or any(row[1][:1].isalpha() for row in rows if len(row) > 1)


def _starts_with_header(sample: Sample) -> bool:
    """Then it is a table whatever its cells hold, a BibTeX entry for example."""
    line = sample.head.decode("latin-1").partition("\n")[0]
    return tables.header_strength(re.split(r"[,;\t|]", line.replace('"', ""))) > 1


def recognises(sample: Sample) -> bool:
    return not sample.head.startswith((b"<", b"{", b"[", b"%PDF")) and bool(
        _separator(sample.head.decode("latin-1"))
    )


def read(content: bytes, sheet: str = "") -> Iterator[Entry]:
    text = decode(content)
    separator = _separator(text) or ","
    try:
        rows = _rows(text, separator, quoted=True)
    except ValidationError:
        if separator != "\t":
            raise
        rows = _rows(text, separator, quoted=False)  # Between tabs, most writers quote nothing.
    return tables.read_rows(rows, sheet, may_shift=True)


def _rows(text: str, separator: str, *, quoted: bool) -> list[tables.Row]:
    lines, quote = io.StringIO(text, newline=""), '"' if quoted else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    rows: list[tables.Row] = []
    try:
        rows.extend(starmap(tables.Row, enumerate(reader, 1)))
    except csv.Error:
        message = _("Row %d has a quotation mark that does not close its cell.")
        raise ValidationError(message % (len(rows) + 1)) from None
    return rows


def write(scope: Scope) -> Iterator[str]:
    return csv_lines(chain([_COLUMNS], (_row(scope, post) for post in scope.posts())))


def _row(scope: Scope, post: Post) -> list[str]:
    paths = "\n".join(tables.PATH_SEPARATOR.join(scope.forest.path(pk)) for pk in scope.places(post))
    saved_at, tags = post.saved_at.isoformat(timespec="seconds"), format_tags(tags_of(post))
    return [post.url, post.title, post.note, tags, paths, saved_at, str(post.owner), post.audience]


FORMAT = Format(gettext_lazy("a table with a column of links (CSV)"), recognises, read)
HEADED = Format(FORMAT.name, _starts_with_header, read)
WRITER = Writer(gettext_lazy("CSV, for a spreadsheet"), "csv", "text/csv", write)
