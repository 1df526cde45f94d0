"""Zip files, which several formats are."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.exchange.values import check_size


class Archive:
    """Refuses a member that would take the bytes read past the limit, before unpacking it."""

    def __init__(self, file: ZipFile) -> None:
        self._file, self._unpacked = file, 0
        self.names = [name for name in file.namelist() if not name.startswith("__MACOSX/")]

    def reserve(self, name: str) -> None:
        # A member never unpacks to more than the size that it declares.
        self._unpacked += self._file.getinfo(name).file_size
        check_size(self._unpacked)

    def read(self, name: str) -> bytes:
        try:
            self.reserve(name)
            return self._file.read(name)
        except KeyError:
            raise ValidationError(_("“%s” is missing from the zip file.") % name) from None


@contextmanager
def opened(content: bytes) -> Iterator[Archive]:
    try:
        with ZipFile(io.BytesIO(content)) as file:
            yield Archive(file)
    except (BadZipFile, EOFError, RuntimeError, zlib.error):
        raise ValidationError(_("The zip file is damaged, cut short or locked with a password.")) from None
