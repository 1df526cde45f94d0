"""What a server says that it sent, and how far to believe it."""

import re
from dataclasses import dataclass
from email.message import Message

HEAD_SIZE = 4096
MAX_HTML = 5_000_000

_HTML = {"text/html", "application/xhtml+xml"}
_READABLE = re.compile(
    r"text/(plain|(x-)?markdown|vtt)|.*pdf|application/(x-subrip|msword|vnd\.ms-powerpoint)"
    r"|application/vnd\.openxmlformats-officedocument\.(wordprocessingml|presentationml)\..*"
    r"|.*(octet-?stream|download|binary|unknown)|[^/]*"  # These say nothing, so the content must.
)
_HTML_START = re.compile(
    rb"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body|title|meta|script)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class MediaType:
    name: str
    charset: str

    @classmethod
    def parse(cls, header: str) -> "MediaType":
        message = Message()
        message["Content-Type"] = header = re.sub(r"[^ -~]|\*", "", header[:300])
        return cls(re.split("[;,]", header)[0].strip().lower(), message.get_content_charset(""))

    @property
    def medium(self) -> str:
        """The kind of an image, a sound or a video, and else nothing."""
        family = self.name.partition("/")[0]
        return family if family in ("image", "audio", "video") else ""

    @property
    def may_have_text(self) -> bool:
        return self.name in _HTML or (not self.medium and bool(_READABLE.fullmatch(self.name)))

    def is_html(self, content: bytes) -> bool:
        if starts_as_html(content):
            return True
        return self.name in _HTML and not content.startswith(b"PK\x03\x04") and not starts_as_pdf(content)


def ascii_head(content: bytes) -> bytes:
    """Formats are told apart by ASCII marks, which UTF-16 only spreads out with zeros."""
    return content[:HEAD_SIZE].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")


def starts_as_html(content: bytes) -> bool:
    return bool(_HTML_START.match(ascii_head(content)))


def starts_as_pdf(content: bytes) -> bool:
    """Viewers allow for junk before the header, such as a warning from the script that served it."""
    return bool(re.search(rb"(\A|[\r\n>\xbf])\s*%PDF-\d\.\d\s*(%|\d+ \d+ obj|\Z)", content[:1024]))
