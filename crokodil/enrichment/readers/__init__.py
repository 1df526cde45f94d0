"""Reading pages and files. A new format is a module with a `read`, which `recognition` names.

Only a child process imports those modules and their libraries: see `isolation`.
"""

from dataclasses import replace
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.enrichment.documents import Document
from crokodil.enrichment.media_types import MAX_HTML, MediaType
from crokodil.enrichment.readers import isolation, recognition
from crokodil.enrichment.readers.contract import Format, Source
from crokodil.enrichment.readers.languages import language_of


def read_page(content: bytes, *, content_type: str, url: str, is_cut: bool = False) -> Document:
    """Read what a server answered from `url`, the address after redirects, or the start of that."""
    media_type = MediaType.parse(content_type)
    if media_type.medium:
        return Document(media_type.medium)
    name = unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
    source = Source(content, name, media_type.charset, url)
    if media_type.is_html(content):
        page = _read(recognition.HTML, replace(source, content=content[:MAX_HTML]))
        return replace(page, is_cut=page.is_cut or is_cut or len(content) > MAX_HTML)
    if not content and not media_type.may_have_text:
        raise ValidationError(_("The link leads to a kind of file that cannot be read."), code="format")
    return _read(recognition.recognise(source), source)


def read_file(content: bytes, *, name: str) -> Document:
    source = Source(content, name)
    return _read(recognition.recognise(source), source)


def recognise_file(content: bytes, *, name: str) -> str:
    """The kind of an upload, quickly enough for a web request. Reading it may still find it damaged."""
    return recognition.recognise(Source(content, name)).kind


def _read(found: Format, source: Source) -> Document:
    document = isolation.read(found, source)
    # Here, so that the model is loaded once and not by each child.
    return replace(document, language=language_of(document.text or document.description))
