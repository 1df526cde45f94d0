"""Making users' text safe to store, and comparable."""

import json
import re
import unicodedata

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.wording import grouped

# PostgreSQL refuses NUL, and a lone surrogate cannot be encoded at all.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LINE_END = re.compile("\r(?<!\r\r)\r*\n")  # It begins with a plain character, which is quick to find.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u0652\u00ad]")  # And soft hyphens.
# Letters that Unicode does not take apart, but people type without their strokes.
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
_STROKES = re.compile(f"[{''.join(_STROKED)}]")


def decode(content: bytes) -> str:
    """UTF-8 or UTF-16. Older encodings cannot be told apart, so they are refused."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValidationError(_("Line %d is not UTF-8. Save the file as UTF-8.") % line) from None


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text).strip()


def paragraphs(text: str) -> str:
    return text and _LINE_END.sub("\n", unicodedata.normalize("NFC", storable(text)))


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() and text.isprintable() else paragraphs(text)).split())


def caseless(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def natural(text: str) -> list[str]:
    """A key that sorts "group 9" before "Group 10", and "Émile" beside "Emil"."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", searchable(text))]


def searchable(text: str) -> str:
    """Fold case and accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _STROKES.sub(lambda letter: _STROKED[letter[0]], bare)


def within(limit: int, text: str, what: str) -> str:
    """`what` is translated only if it is needed, so mark it with `gettext_noop`."""
    if len(text) > limit:
        message = _("%(what)s is longer than %(limit)s characters.")
        raise ValidationError(message % {"what": _(what), "limit": grouped(limit)})
    return text
