"""Where a site keeps its knowledge pack, so that a new one replaces the old in one step."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from recommender.knowledge.pack import Pack, PackError

if TYPE_CHECKING:
    from recommender.knowledge.building import Source

_PACK = re.compile(r"pack-[0-9a-f]{16}")


class Shelf:
    """A folder of packs and their search indexes, and a file that names the current one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pointer = folder / "current"
        self._open: Pack | None = None

    def current(self) -> Pack | None:
        """None if none is installed. Raises PackError if it is damaged or of another format."""
        name, pack = self._current_name(), self._open
        if not name:
            pack = None
        elif pack is None or pack.folder.name != name:
            pack = Pack.open(self.folder / name)
        self._open = pack
        return pack

    def install(
        self,
        source: "Source",
        *,
        triples: Sequence[Path] = (),
        vectors: str | Path = "built-in",
        progress: Callable[[str], None] = lambda message: None,
    ) -> Pack:
        """Build a pack and make it the current one. The previous one stays, for those who have it open."""
        from recommender.knowledge.building import build_pack

        with self._alone():
            previous, name = self._current_name(), f"pack-{secrets.token_hex(8)}"
            self._remove_unfinished()
            build_pack(self.folder / name, source, triples=triples, vectors=vectors, progress=progress)
            pack = Pack.open(self.folder / name)
            with self._writing():
                self._point_at(name)
            self._remove(lambda folder: folder.stem not in (name, previous))
        self._open = pack
        return pack

    def _current_name(self) -> str:
        try:
            return self._pointer.read_text(encoding="ascii", errors="replace").strip()
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError as error:
            raise PackError(f"{self._pointer} cannot be read: {error.strerror}.") from error

    def _point_at(self, name: str) -> None:
        draft = self._pointer.with_suffix(".new")
        with draft.open("w", encoding="ascii") as file:
            file.write(name)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._pointer)

    def _remove_unfinished(self) -> None:
        """Make room before building: a killed build may have left gigabytes."""
        self._remove(lambda folder: folder.suffix == ".part")

    def _remove(self, unwanted: Callable[[Path], bool]) -> None:
        for folder in self.folder.iterdir():
            if _PACK.fullmatch(folder.stem) and unwanted(folder):
                shutil.rmtree(folder, ignore_errors=True)  # Windows keeps what is mapped, until next time.

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """The system releases the lock when its holder dies, however that happens."""
        lock = FileLock(self.folder / "lock", timeout=0)
        with self._writing():
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout as error:
                raise PackError("Another knowledge pack is being built. Try again later.") from error
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise PackError(f"Cannot write to {self.folder}: {error.strerror or error}.") from error
