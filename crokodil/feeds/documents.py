"""Getting what a subscription reads: through the guarded downloader, unpacked, and as safe XML."""

import gzip
import io
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree
from django.conf import settings
from django.utils.translation import gettext as _
from feedparser.encodings import convert_to_utf8

from crokodil.enrichment import robots
from crokodil.enrichment.download import Download, DownloadError, Outcome, download
from crokodil.enrichment.media_types import MediaType

MAX_BYTES = 20_000_000
SECONDS = 60

_ACCEPT = {"Accept": "application/atom+xml,application/rss+xml,application/xml,text/xml,*/*;q=0.8"}
_DECLARES_ENCODING = re.compile(rb"<\?xml[^>]{,100}encoding|\xef\xbb\xbf|\xff\xfe|\xfe\xff")
# XML forbids them, but abstracts pasted from PDFs have them.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


class UnreadableError(DownloadError):
    def __init__(self, reason: str) -> None:
        super().__init__(reason, Outcome.FINAL)


@dataclass(frozen=True)
class Document:
    url: str
    content: bytes
    """In UTF-8."""
    root: str
    """The name of its first element, in lower case. Empty if it does not start as XML."""

    @classmethod
    def of(cls, got: Download) -> "Document":
        content = _in_utf8(_unpacked(got.content), MediaType.parse(got.content_type).charset)
        return cls(got.url, content, _root(content))

    def tree(self) -> Element:
        try:
            return ElementTree.fromstring(self.content)  # type: ignore[no-any-return]
        except ElementTree.ParseError as error:
            raise UnreadableError(
                _("Its XML is damaged or cut short, in line %d.") % error.position[0]
            ) from None


def fetch(url: str, conditions: Mapping[str, str] | None = None) -> Download:
    headers = {**_ACCEPT, **(conditions or {})}
    got = download(
        url,
        allowed=settings.FETCH_ALLOWED,
        max_bytes=MAX_BYTES,
        seconds=SECONDS,
        headers=headers,
        any_type=True,
        check=lambda url, is_redirect: robots.check(url),
    )
    return replace(got, conditions=conditions or {}) if got.is_unchanged else got


def _unpacked(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (EOFError, OSError, zlib.error):
        raise UnreadableError(_("The gzip file is damaged or cut short.")) from None
    if len(content) > MAX_BYTES:
        raise UnreadableError(_("The file is larger than %g MB.") % (MAX_BYTES / 1e6))
    return content


def _in_utf8(content: bytes, charset: str) -> bytes:
    """The document's own word counts first, since servers name a default whatever they send."""
    content = content.lstrip()
    is_told = charset and not _DECLARES_ENCODING.match(content)
    headers = {"content-type": f"application/xml; charset={charset}" if is_told else "application/xml"}
    try:
        converted: bytes = convert_to_utf8(headers, content, {})
    except ValueError:
        raise UnreadableError(_("It names an encoding that cannot be read.")) from None
    return converted.translate(None, _CONTROLS)


def _root(content: bytes) -> str:
    """Entities are declared before the first element, so this also keeps them from every reader."""
    try:
        _event, element = next(ElementTree.iterparse(io.BytesIO(content), ["start"]))
    except DefusedXmlException:
        raise UnreadableError(_("Its XML declares entities, which are not safe to read.")) from None
    except (ElementTree.ParseError, StopIteration):
        return ""
    return str(element.tag).rpartition("}")[2].lower()


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
