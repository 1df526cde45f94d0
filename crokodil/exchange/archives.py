"""Zip files, which several formats are."""

import copy
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.exchange.values import check_size

_CHUNK = 1 << 20


class Archive:
    """Refuses a member that would take the bytes read past the limit, before unpacking it."""

    def __init__(self, file: ZipFile) -> None:
        self._file, self._unpacked = file, 0
        self.names = [name for name in file.namelist() if not name.startswith("__MACOSX/")]

    def reserve(self, name: str) -> None:
        """For a member that a library will read, trusting the size that it declares."""
        for _chunk in self._chunks(name):
            pass

    def read(self, name: str) -> bytes:
        return b"".join(self._chunks(name))

    def is_compressed(self, name: str) -> bool:
        """To less than half, as a picture never is."""
        member = self._file.getinfo(name)
        return member.file_size > 2 * member.compress_size

    def _chunks(self, name: str) -> Iterator[bytes]:
        try:
            member = copy.copy(self._file.getinfo(name))
        except KeyError:
            raise ValidationError(_("“%s” is missing from the zip file.") % name) from None
        self._unpacked += member.file_size
        check_size(self._unpacked)
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Python unpacks others without a limit.
            raise _damaged()
        member.file_size += 1  # So that one which is longer than it declares fails its checksum.
        with _refusing_damage(), self._file.open(member) as file:
            while chunk := file.read(_CHUNK):
                yield chunk


@contextmanager
def opened(content: bytes) -> Iterator[Archive]:
    with _refusing_damage():
        file = ZipFile(io.BytesIO(content))
    with file:
        yield Archive(file)


@contextmanager
def member(zipped: IO[bytes], name: str) -> Iterator[IO[bytes] | None]:
    """One member to read bit by bit, or None if it is not there. Whoever reads it limits its size."""
    with _refusing_damage(), ZipFile(zipped) as archive:
        if name not in archive.namelist():
            yield None
            return
        if archive.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise _damaged()
        with archive.open(name) as file:
            yield file


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, OverflowError, RuntimeError, ValueError, zlib.error):
        raise _damaged() from None


def _damaged() -> ValidationError:
    return ValidationError(_("The zip file is damaged, cut short or locked with a password."))
