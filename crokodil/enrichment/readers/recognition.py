"""Telling formats apart by their content, without parsing them."""

import codecs
import io
import re
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.enrichment.media_types import HEAD_SIZE, ascii_head, starts_as_html, starts_as_pdf
from crokodil.enrichment.readers.contract import Format, Source

HTML = Format("page", f"{__package__}.web_page", seconds=20)
PDF = Format("pdf", f"{__package__}.pdf")
PPTX = Format("slides", f"{__package__}.powerpoint")
DOCX = Format("document", f"{__package__}.word")
CAPTIONS = Format("captions", f"{__package__}.captions")
TEXT = Format("document", f"{__package__}.plain_text")

MAX_UNPACKED = 500_000_000
MAX_MEMBERS = 10_000

_MAIN_PARTS = {b"presentationml.presentation.main+xml": PPTX, b"wordprocessingml.document.main+xml": DOCX}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_CAPTIONS = re.compile(r"WEBVTT\b|(\d+\s+)?\d+:\d\d?:\d\d?\S* *-+>")
_MARKUP = re.compile(rb"<(\?xml|!|[a-z][a-z0-9:]*[\s/>])", re.IGNORECASE)
_SVG = re.compile(rb"(<[?!][^>]*>\s*)*+<svg\b", re.IGNORECASE)


def recognise(source: Source) -> Format:
    content = source.content
    if content.startswith(b"PK\x03\x04"):
        return _office_format(content)
    if content.startswith(_OLD_OFFICE):
        raise _old_office(content)
    if starts_as_html(content):
        raise _unknown()
    return PDF if starts_as_pdf(content) else _text_format(source)


def _unknown() -> ValidationError:
    message = _(
        "The file is not in a format that can be read. Those are: "
        "PDF, PowerPoint (.pptx), Word (.docx), text, Markdown, and captions (.vtt, .srt)."
    )
    return ValidationError(message, code="format")


def _old_office(content: bytes) -> ValidationError:
    # Office wraps a locked .docx or .pptx in its old container.
    if "EncryptedPackage".encode("utf-16-le") in content:
        return ValidationError(_("The file is locked with a password."), code="locked")
    message = _("The file is in an old Office format, such as .doc or .ppt. Save it as .docx, .pptx or PDF.")
    return ValidationError(message, code="format")


def _office_format(content: bytes) -> Format:
    # Counted before opening, which takes time for each member.
    if content.count(b"PK\x01\x02") > MAX_MEMBERS:
        raise ValidationError(_("The file has too many parts to be read."), code="size")
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            _check_members(archive)
            with archive.open("[Content_Types].xml") as file:
                types = file.read(2_000_000)
    except KeyError:
        raise _unknown() from None
    except (BadZipFile, EOFError, OverflowError, RuntimeError, ValueError, zlib.error):
        raise ValidationError(_("The file is damaged or cut short."), code="damaged") from None
    for mark, found in _MAIN_PARTS.items():
        if mark in types:
            return found
    raise _unknown()


def _check_members(archive: ZipFile) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED:
        message = _("The file is larger than %d MB, unpacked.") % (MAX_UNPACKED // 1_000_000)
        raise ValidationError(message, code="size")
    if any(member.flag_bits & 1 for member in members):
        raise ValidationError(_("The file is locked with a password."), code="locked")
    # Office uses no other methods, and Python unpacks the others without a limit.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise _unknown()


def _text_format(source: Source) -> Format:
    if _is_binary(source.content) or _is_markup(source):
        raise _unknown()
    start = source.text().lstrip().lstrip("\ufeff")[:HEAD_SIZE]
    if not start:
        raise ValidationError(_("The file is empty."), code="empty")
    if start.count("\0") > len(start) / 10:
        raise _unknown()
    # The name only settles a doubt: captions under a heading must not pass as prose.
    named = source.name.lower().endswith((".srt", ".vtt")) and "-->" in start
    return CAPTIONS if named or _CAPTIONS.match(start) else TEXT


def _is_binary(content: bytes) -> bool:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    head = ascii_head(content)
    return len(_CONTROL.findall(head)) > len(head) / 50


def _is_markup(source: Source) -> bool:
    head, name = ascii_head(source.content), source.name.lower()
    if head.startswith((b"{\\rtf", b"%!PS")) or _SVG.match(head):
        return True
    # Markdown may well begin with a comment or a tag.
    if name.endswith((".md", ".markdown")):
        return False
    return bool(_MARKUP.match(head)) or name.endswith((".html", ".htm", ".xhtml", ".svg"))
