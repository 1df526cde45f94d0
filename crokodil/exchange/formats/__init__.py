"""The formats. A new one is a module with a `FORMAT` to read it or a `WRITER` to write it, listed here."""

import io
from collections.abc import Iterator
from typing import IO

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.wording import grouped
from crokodil.exchange import archives
from crokodil.exchange.entries import Entry, Folder, Format, Sample
from crokodil.exchange.formats import (
    bibtex,
    bookmark_html,
    cartridge,
    catalogue,
    delimited,
    library_json,
    link_list,
    pinboard,
    pocket_html,
    ris,
    source_list,
    xlsx,
    zipped_tables,
)
from crokodil.exchange.values import ZIP, gunzipped, is_packed, read_whole

# The first that recognises a file reads it, so the loosest come last.
FORMATS: list[Format] = [
    *(module.FORMAT for module in (xlsx, cartridge, zipped_tables, library_json, catalogue, pinboard)),
    *(module.FORMAT for module in (bookmark_html, pocket_html)),
    delimited.HEADED,
    *(module.FORMAT for module in (ris, bibtex, delimited, link_list)),
]
WRITERS = {
    "json": library_json.WRITER,
    "html": bookmark_html.WRITER,
    "csv": delimited.WRITER,
    "bibtex": bibtex.WRITER,
    "sources": source_list.WRITER,
}
MAX_ENTRIES = 2_000_000


def read_entries(content: bytes) -> list[Entry]:
    """Read a whole file in this process. A user's file is for `staging.lines_of`, which sets limits."""
    return list(entries_in(io.BytesIO(content)))


def entries_in(file: IO[bytes]) -> Iterator[Entry]:
    """Read a file, gzipped or not, in whichever format its content shows. It may be refused at any entry."""
    with gunzipped(file) as unpacked:
        for number, entry in enumerate(_entries(unpacked), 1):
            if number > MAX_ENTRIES:
                raise ValidationError(
                    _("The file has more than %s entries. Split it.") % grouped(MAX_ENTRIES)
                )
            yield entry


def may_be_export(head: bytes) -> bool:
    """Whether a file that begins so may be our own, which can be larger than others."""
    return is_packed(head) or library_json.FORMAT.recognises(_sample(head))


def _entries(file: IO[bytes]) -> Iterator[Entry]:
    """Our own export is read bit by bit, also from an account's download. Any other file is read whole."""
    head = file.read(Sample.HEAD_SIZE)
    file.seek(0)
    if head.startswith(ZIP):
        with archives.member(file, library_json.NAME_IN_DOWNLOAD) as library:
            if library:
                yield from library_json.stream(library)
                return
    elif library_json.FORMAT.recognises(_sample(head)):
        yield from library_json.stream(file)
        return
    file.seek(0)
    yield from _read_whole(read_whole(file))


def _read_whole(content: bytes) -> Iterator[Entry]:
    if not content.strip():
        raise ValidationError(_("The file is empty."))
    found, has_links = _recognise(_sample(content)), False
    for entry in found.read(content):
        has_links = has_links or not isinstance(entry, Folder)
        yield entry
    if not has_links:
        raise ValidationError(_("The file is %s, but holds no links.") % found.name)


def _sample(content: bytes) -> Sample:
    if content.startswith(ZIP):
        with archives.opened(content) as archive:
            return Sample(members=archive.names)
    # Formats are told apart by ASCII marks, which UTF-16 only spreads out with zeros.
    return Sample(head=content[: Sample.HEAD_SIZE].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n"))


def _recognise(sample: Sample) -> Format:
    for candidate in FORMATS:
        if candidate.recognises(sample):
            return candidate
    names = "; ".join(dict.fromkeys(str(candidate.name) for candidate in FORMATS))
    raise ValidationError(_("The file is not in a format that can be imported. Those are: %s.") % names)
