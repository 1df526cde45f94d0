"""Reading an imported file in a child process, with as much time and memory as its size earns."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.storage import FileSystemStorage
from django.db.models.fields.files import FieldFile
from django.utils.translation import gettext as _

from crokodil.core.isolation import Limits, Sandbox
from crokodil.exchange.values import is_packed

_BASE_MEMORY = 1_500_000_000  # Enough for the largest upload in an export, however well it was packed.
_MEMORY_PER_BYTE = 20
_SECONDS_PER_MEGABYTE = 2
_USUAL_PACKING = 10

sandbox = Sandbox(
    lifetime_bytes=5_000_000,
    apps=[
        *("django.contrib.auth", "django.contrib.contenttypes", "rest_framework.authtoken"),
        *("crokodil.accounts", "crokodil.library", "crokodil.enrichment"),
    ],
    told=["AUTH_USER_MODEL", "LANGUAGE_CODE", "LOCALE_PATHS", "TIME_ZONE", "IMPORT_LIMIT", "UPLOAD_QUOTA"],
)


def limits_for(size: int) -> Limits:
    return Limits(
        seconds=settings.IMPORT_SECONDS + _SECONDS_PER_MEGABYTE * (size >> 20),
        memory=_BASE_MEMORY + _MEMORY_PER_BYTE * min(size, settings.IMPORT_LIMIT),
    )


def read_isolated(
    reader: Callable[[Path], Iterable[bytes]], path: Path, called_off: threading.Event | None = None
) -> Generator[bytes]:
    """Give the lines that the reader makes of the file. Raises ValidationError, also past the limits."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if is_packed(file.read(4)):
            size = max(size, min(_USUAL_PACKING * size, settings.IMPORT_LIMIT))
    try:
        reading = partial(reader, path.resolve())
        yield from sandbox.lines(reading, size=size, limits=limits_for(size), called_off=called_off)
    except ValidationError as error:
        if error.code != "time":
            raise
        message = _("The file takes too long to read. If it is not damaged, split it into smaller files.")
        raise ValidationError(message, code="time") from None


@contextmanager
def on_disk(file: FieldFile | Path) -> Iterator[Path]:
    """A path at which a child can open the file. One in a bucket, or a pipe, is copied."""
    if isinstance(file, Path) and file.is_file():
        yield file
    elif isinstance(file, FieldFile) and isinstance(file.storage, FileSystemStorage):
        yield Path(file.path)
    else:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "file")
            with file.open("rb") as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            yield path
