"""CSV with any usual separator: Pocket, Raindrop, Diigo, Instapaper, Zotero, or somebody's own sheet."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.exchange.entries import Entry, Format, Sample, Writer
from crokodil.exchange.formats import tables
from crokodil.exchange.scope import Scope
from crokodil.exchange.values import MAX_BYTES, decode
from crokodil.library.tags import format_tags, tags_of

csv.field_size_limit(MAX_BYTES)  # A post's own limits apply to its cells, and cost only their row.

_HEAD = 64 * 1024
_COLUMNS = ["url", "title", "note", "tags", "activities", "saved_at", "saved_by", "audience"]


def _separator(text: str) -> str | None:
    """The one that gives a header, or else rows of one length with a link in a cell of its own."""
    widths = {}
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text[:_HEAD], newline=""), delimiter=separator, skipinitialspace=True)
        rows = list(islice((row for row in reader if "".join(row).strip()), tables.LOOKED_AT))
        linked = [row for row in rows if any(map(tables.is_url, row))]
        if headers := [row for row in rows if tables.is_header(row)]:
            widths[separator] = (True, max(map(len, headers)))
        elif _is_table(linked, separator):
            widths[separator] = (False, len(linked[0]))
    best = max(widths, key=lambda separator: widths[separator], default=None)
    # Under a lone header, a comma belongs to the address.
    return "\t" if best and widths[best][1] == 1 else best


def _is_table(rows: list[list[str]], separator: str) -> bool:
    """A list of addresses that happen to hold commas is not."""
    is_cut = all(tables.is_url(separator.join(row)) for row in rows) and not any(
        row[-1][:1].isupper() for row in rows
    )
    return len({len(row) for row in rows[: max(1, len(rows) - 1)]}) == 1 and len(rows[0]) > 1 and not is_cut


def recognises(sample: Sample) -> bool:
    return not sample.head.startswith((b"<", b"{", b"[", b"%PDF")) and bool(
        _separator(sample.head.decode("latin-1"))
    )


def read(content: bytes, sheet: str = "") -> Iterator[Entry]:
    text = decode(content)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=_separator(text) or ",", skipinitialspace=True, strict=True
    )
    rows: list[tuple[int, list[str]]] = []
    try:
        rows.extend(enumerate(reader, 1))
    except csv.Error:
        raise ValidationError(
            _("Row %d has a quotation mark that does not close its cell.") % (len(rows) + 1)
        ) from None
    return tables.read_rows(rows, sheet)


def write(scope: Scope) -> Iterator[str]:
    yield "\ufeff" + _line(_COLUMNS)  # The mark tells Excel that this is UTF-8.
    for post in scope.posts():
        paths = "\n".join(tables.PATH_SEPARATOR.join(scope.forest.path(pk)) for pk in scope.places(post))
        saved_at = post.saved_at.isoformat(timespec="seconds")
        yield _line(
            [
                post.url,
                post.title,
                post.note,
                format_tags(tags_of(post)),
                paths,
                saved_at,
                str(post.owner),
                post.audience,
            ]
        )


def _line(cells: list[str]) -> str:
    """A cell that a spreadsheet would take for a formula gets an apostrophe, which importing removes."""
    line = io.StringIO()
    guarded = (f"'{cell}" if cell.startswith(tuple("'=+-@\t\r")) else cell for cell in cells)
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(guarded)
    return line.getvalue()


FORMAT = Format(gettext_lazy("a table with a column of links (CSV)"), recognises, read)
WRITER = Writer(gettext_lazy("CSV, for a spreadsheet"), "csv", "text/csv", write)
