"""The knowledge pack that is in use."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

from crokodil.operations.backups.archive import CHUNK, PACK, add
from recommender.knowledge.shelf import Shelf


class CopyingShelf(Shelf):
    """It copies a pack without opening it, since the pack may be in another version's format."""

    def copy_into(self, archive: ZipFile) -> list[str]:
        if not (current := self._current_name()):
            return []
        folder = self.folder / current
        names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        for name in names:
            with (folder / name).open("rb") as file:
                add(archive, PACK.format(name), file)
        return names

    @contextmanager
    def adding(self, archive: ZipFile, names: list[str]) -> Iterator[Callable[[], None]]:
        """Unpack it, and give the function that puts it to use. If that is not called, it goes again."""
        if not names:
            yield lambda: None
            return
        with self._alone():
            previous, name = self._current_name(), f"pack-{secrets.token_hex(8)}"
            try:
                _unpack(archive, names, self.folder / name)
                yield lambda: self._point_at(name)
            finally:
                kept = (previous, self._current_name())
                self._remove(lambda folder: folder.stem not in kept)


def _unpack(archive: ZipFile, names: list[str], folder: Path) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with archive.open(PACK.format(name)) as member, (folder / name).open("wb") as file:
            shutil.copyfileobj(member, file, CHUNK)
