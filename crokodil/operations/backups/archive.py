"""The ZIP file: writing it whole or not at all, and checking one before it is used."""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from crokodil.operations.backups.drafts import drafting
from crokodil.operations.backups.manifest import FORMAT, Manifest
from crokodil.operations.backups.reporting import BackupError, DamagedError

MANIFEST, KEY = "manifest.json", "secret_key"
TABLE, FILE, PACK = "tables/{}.jsonl", "files/{}", "knowledge/{}"
CHUNK = 1 << 20
_LARGEST_MANIFEST = 256 << 20
_UNREADABLE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """Give an archive that appears at this path once it is whole."""
    check_place(path)
    with drafting(path) as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
            yield archive
        check_place(path)


def holds_any(path: Path, files: Iterable[str]) -> bool:
    """Say whether there is a backup at this path that has one of these stored files."""
    with suppress(*_UNREADABLE), ZipFile(path) as archive:
        return not set(archive.namelist()).isdisjoint(map(FILE.format, files))
    return False


def check_place(path: Path) -> None:
    if path.is_dir():
        raise BackupError(f"{path} is a folder. Name a file in it.")
    if not path.parent.is_dir():
        raise BackupError(f"There is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is_backup(path))):
        raise BackupError(f"{path} exists and is not a backup. Choose another name.")


def add(archive: ZipFile, member: str, source: IO[bytes]) -> None:
    with archive.open(member, "w", force_zip64=True) as target:
        shutil.copyfileobj(source, target, CHUNK)


@contextmanager
def reading(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Every member has been read once, and matches its checksum."""
    with path.open("rb") as file:
        archive, stated = _opened(file, path)
        with archive:
            manifest = Manifest.of(stated)
            _check_members(archive, manifest)
            yield archive, manifest


def is_safe(name: str) -> bool:
    """Whether it stays inside the folder that it is joined to, on any system."""
    return name.isprintable() and not set(name) & set("\\:") and all(p.strip(". ") for p in name.split("/"))


def _is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            _opened(file, path)[0].close()
        except BackupError:
            return False
    return True


def _opened(file: IO[bytes], path: Path) -> tuple[ZipFile, dict[str, Any]]:
    try:
        archive = ZipFile(file)
        with archive.open(MANIFEST) as member:
            stated = json.loads(member.read(_LARGEST_MANIFEST))
    except _UNREADABLE:
        stated = None
    if not isinstance(stated, dict) or stated.get("format") != FORMAT:
        raise BackupError(f"{path} is not a CROKODIL backup, or is damaged or cut short.")
    return archive, stated


def _check_members(archive: ZipFile, manifest: Manifest) -> None:
    needed = [*map(TABLE.format, manifest.tables), *map(FILE.format, manifest.files)]
    needed += [*map(PACK.format, manifest.pack), *[KEY] * manifest.has_key]
    present = set(archive.namelist())
    if unsafe := [name for name in (*needed, *present) if not is_safe(name.removesuffix("/"))]:
        raise DamagedError(f"the name {unsafe[0]!r} leads out of its folder")
    for name in needed:
        if name not in present:
            raise DamagedError(f"{name} is missing")
        try:
            checksum(archive.open(name))
        except _UNREADABLE as error:
            raise DamagedError(f"{name} cannot be read") from error


def checksum(file: IO[bytes]) -> int:
    """As ZIP reckons it. The file is closed."""
    total = 0
    with file:
        while chunk := file.read(CHUNK):
            total = zlib.crc32(chunk, total)
    return total
