"""Stored files. They may be in a folder or on S3, so they are reached only through Django's storage API."""

import tempfile
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone

_SETTLED_AFTER = timedelta(hours=1)
_SHARING_VIOLATION = 32


class FolderStorage(FileSystemStorage):
    def _save(self, name: str, content: Any) -> str:
        """Half a file would keep a full disk full."""
        try:
            return str(super()._save(name, content))  # type: ignore[misc]
        except OSError:
            self.delete(name)
            raise

    def delete(self, name: str) -> None:
        """Windows keeps a file that a worker has open. It goes later, with the other orphans."""
        try:
            super().delete(name)
        except PermissionError as error:
            if getattr(error, "winerror", None) != _SHARING_VIOLATION:
                raise


def store_arrays(folder: str, write: Callable[[IO[bytes]], None]) -> str:
    """Return the new file's name, which is never used again."""
    with tempfile.TemporaryFile() as file:
        write(file)
        return default_storage.save(f"{folder}/{uuid.uuid4().hex}.npz", File(file))


def remove_orphans(folder: str, used: Iterable[str]) -> None:
    """Files whose row is gone, or was never stored. A new one may belong to an open transaction."""
    with suppress(FileNotFoundError):
        stored = {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}
        for name in stored.difference(used):
            if default_storage.get_modified_time(name) < timezone.now() - _SETTLED_AFTER:
                default_storage.delete(name)


def delete_with_files(rows: Iterable[Any]) -> None:
    for row in rows:
        row.file.delete(save=False)
        row.delete()
