"""The stored files that rows refer to, wherever the storage keeps them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from zipfile import ZipFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models

from crokodil.core.commands import cause_of
from crokodil.operations.backups.archive import FILE, add, checksum, is_safe
from crokodil.operations.backups.reporting import BackupError
from crokodil.operations.backups.schema import Schema, fields_of


def referred_to(schema: Schema) -> set[str]:
    return {
        name
        for model in schema.tables.values()
        for field in fields_of(model)
        if isinstance(field, models.FileField)
        for name in model._base_manager.values_list(field.name, flat=True).iterator()
        if name
    }


def copy_into(archive: ZipFile, names: set[str]) -> set[str]:
    """Those that it does not hold yet. Returns the ones that the storage does not have."""
    missing, held = {name for name in names if not is_safe(name)}, set(archive.namelist())
    for name in sorted(names - missing):
        if FILE.format(name) not in held:
            with _naming(name):
                try:
                    with default_storage.open(name) as file:
                        add(archive, FILE.format(name), file)
                except FileNotFoundError:
                    missing.add(name)
    return missing


@contextmanager
def adding(archive: ZipFile, names: list[str]) -> Iterator[set[str]]:
    """Store those that are not there, and take them away again if what follows fails."""
    added: set[str] = set()
    try:
        for name in names:
            with _naming(name):
                if not default_storage.exists(name):
                    added.add(name)
                    _store(archive, name)
        yield added
    except BaseException:
        discard(added)
        raise


def mend(archive: ZipFile, names: list[str], added: set[str]) -> None:
    """A running site may have swept a file away before its row came. A name is used only once, so a file
    that was there with other content is damaged.
    """
    for name in names:
        with _naming(name):
            if not default_storage.exists(name):
                _store(archive, name)
            elif name not in added and _differs(archive, name):
                default_storage.delete(name)
                _store(archive, name)


def discard(names: Iterable[str]) -> None:
    for name in filter(is_safe, names):
        with suppress(BackupError), _naming(name):
            default_storage.delete(name)


def _differs(archive: ZipFile, name: str) -> bool:
    return checksum(default_storage.open(name)) != archive.getinfo(FILE.format(name)).CRC


def _store(archive: ZipFile, name: str) -> None:
    with archive.open(FILE.format(name)) as member:
        content = File(member, name)
        content.size = archive.getinfo(FILE.format(name)).file_size
        if (stored := default_storage.save(name, content)) != name:
            default_storage.delete(stored)
            raise OSError("the storage gave it another name")


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each kind of storage has errors of its own.
        raise BackupError(f"The file {name} could not be copied: {cause_of(error)}") from error
