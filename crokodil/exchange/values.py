"""Text and times as files spell them."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from functools import lru_cache
from typing import IO, cast

from dateutil import parser
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_YEAR_5000 = 10**11


def export_limit() -> int:
    """How large our own export may be: all the uploads that the quota allows, in base64, and texts."""
    return int(2 * settings.UPLOAD_QUOTA + 10 * settings.IMPORT_LIMIT)


def check_size(size: int, limit: int | None = None) -> None:
    if size > (limit := limit or settings.IMPORT_LIMIT):
        message = _("The file is larger than %d MB, unpacked. The site’s admin can raise that limit.")
        raise ValidationError(message % (limit >> 20))


def is_packed(head: bytes) -> bool:
    return head.startswith((GZIP, ZIP))


@contextmanager
def gunzipped(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """The file itself, unless it is gzipped."""
    is_gzipped = file.read(len(GZIP)) == GZIP
    file.seek(0)
    if not is_gzipped:
        yield file
        return
    try:
        yield cast(IO[bytes], gzip.GzipFile(fileobj=file))
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise ValidationError(_("The gzip file is damaged or cut short.")) from None


def read_whole(file: IO[bytes]) -> bytes:
    """Never past the limit."""
    content = file.read(settings.IMPORT_LIMIT + 1)
    check_size(len(content))
    return content


def unpack(content: bytes) -> bytes:
    """Gunzip it if it is gzipped, never past the limit."""
    with gunzipped(io.BytesIO(content)) as file:
        return read_whole(file)


def unix_time(stamp: str) -> datetime | None:
    """Writers give it in seconds, milliseconds or microseconds."""
    if not (number := re.fullmatch(r"([0-9]{1,19})(\.[0-9]*)?", stamp.strip())):
        return None
    seconds = int(number[1])
    while seconds >= _YEAR_5000:
        seconds //= 1000
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


@lru_cache(maxsize=10_000)
def read_time(text: str, day_first: bool | None = None) -> datetime:
    """A date or time in any spelling that has only one reading. One without a zone is taken as UTC."""
    with suppress(ValueError, ArithmeticError):
        [time] = _readings(text.strip()[:100], day_first)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        if MINYEAR < time.year < MAXYEAR:  # Those two stand for "never", and overflow in other zones.
            return time
    message = _("“%s” is not a date, or can be read in two ways. Write it like 2024-03-31.")
    raise ValidationError(message % text[:50])


def _readings(text: str, day_first: bool | None) -> set[datetime]:
    with suppress(ValueError):
        return {datetime.fromisoformat(text)}
    if text[:4].isdigit():
        day_first = False
    orders = (False, True) if day_first is None else (day_first, day_first)
    # Two defaults, so that a date with a part missing has two readings as well.
    defaults = (datetime(2000, 1, 1), datetime(2001, 3, 2))  # noqa: DTZ001
    return {parser.parse(text, default=d, dayfirst=o) for d, o in zip(defaults, orders, strict=True)}
