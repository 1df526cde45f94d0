"""The formats. A new one is a module with a `FORMAT` to read it or a `WRITER` to write it, listed here."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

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
from crokodil.exchange.values import unpack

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


def read_entries(content: bytes) -> list[Entry]:
    """Read a whole file, gzipped or not, in whichever format its content shows."""
    content = unpack(content)
    if not content.strip():
        raise ValidationError(_("The file is empty."))
    found = _recognise(_sample(content))
    entries = list(found.read(content))
    if all(isinstance(entry, Folder) for entry in entries) and found is not library_json.FORMAT:
        raise ValidationError(_("The file is %s, but holds no links.") % found.name)
    return entries


def _sample(content: bytes) -> Sample:
    if content.startswith(b"PK\x03\x04"):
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
