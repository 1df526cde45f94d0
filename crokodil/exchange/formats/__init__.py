"""The formats that can be imported. A new one is a module with a `FORMAT`, listed here."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.exchange.entries import Entry, Folder, Format
from crokodil.exchange.formats import bookmark_html, catalogue, library_json
from crokodil.exchange.values import unpack

FORMATS = (library_json.FORMAT, catalogue.FORMAT, bookmark_html.FORMAT)
_HEAD = 64 * 1024


def read_entries(content: bytes) -> list[Entry]:
    """Read a whole file, gzipped or not, in whichever format its content shows."""
    content = unpack(content)
    found = _recognise(content)
    entries = list(found.read(content))
    if all(isinstance(entry, Folder) for entry in entries) and found is not library_json.FORMAT:
        raise ValidationError(_("The file is %s, but holds no links.") % found.name)
    return entries


def _recognise(content: bytes) -> Format:
    # Formats are told apart by ASCII marks, which UTF-16 only spreads out with zeros.
    head = content[:_HEAD].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    for candidate in FORMATS:
        if candidate.recognises(head):
            return candidate
    names = "; ".join(str(candidate.name) for candidate in FORMATS)
    raise ValidationError(_("The file is not in a format that can be imported. Those are: %s.") % names)
