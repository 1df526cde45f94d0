"""A backup while it is being written. Nothing of it stays behind, however the process ends."""

import os
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_DRAFT = re.compile(r"(.+)\.\w{8}\.part")
_FIRST_MEMBER = re.compile(rb"PK\x03\x04.{26}(?:tables/\w+\.jsonl|files/\w+/[0-9a-f]{32})", re.DOTALL)
_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def drafting(path: Path) -> Iterator[IO[bytes]]:
    """Give a file that appears at this path once it is whole and on the disk, readable by its owner alone.

    Until then it has no name, where the system allows that. Elsewhere the next backup removes a killed one.
    """
    _remove_abandoned(path)
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    unnamed = _open_unnamed(path.parent)
    try:
        with unnamed or open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with suppress(OSError):  # Not every file system has locks.
                _lock(file)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed:
                _name(file, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open_unnamed(folder: Path) -> IO[bytes] | None:
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600), "wb")
    return None


def _name(file: IO[bytes], path: Path) -> None:
    open_files = os.open(_OPEN_FILES, os.O_RDONLY)
    try:
        os.link(str(file.fileno()), path, src_dir_fd=open_files)
    finally:
        os.close(open_files)


def _lock(file: IO[bytes]) -> None:
    """Raise an OSError if another process has the file. Windows itself refuses to delete an open one."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_abandoned(path: Path) -> None:
    """Remove the folder's drafts that nobody is writing: those for this path, and those of other backups."""
    for draft in path.parent.glob("*.part"):
        if (named := _DRAFT.fullmatch(draft.name)) and draft.is_file():
            with suppress(OSError):
                with draft.open("r+b") as file:
                    _lock(file)
                    is_ours = named[1] == path.name or _FIRST_MEMBER.match(file.read(200))
                if is_ours:
                    draft.unlink()
