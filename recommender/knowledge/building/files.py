"""Opening the files that a pack is made from, compressed or not."""

import bz2
import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from recommender.knowledge.pack import PackError

_ARCHIVES = {b"7z\xbc\xaf": "7z", b"PK\x03\x04": "zip", b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd"}


@dataclass(frozen=True)
class Input:
    path: Path
    _raw: BufferedIOBase
    _content: BufferedIOBase
    _size: int

    @property
    def done(self) -> str:
        return f"{self._raw.tell() / self._size:.0%}"

    def read(self, size: int = -1) -> bytes:
        with self._named_errors():
            return self._content.read(size)

    def lines(self) -> Iterator[bytes]:
        """A file without line ends comes in pieces, so that it cannot fill the memory."""
        with self._named_errors():
            while line := self._content.readline(1 << 20):
                yield line

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except EOFError as error:
            raise PackError(f"{self.path.name} is cut off. Download it again.") from error
        except (OSError, zlib.error) as error:
            raise PackError(f"{self.path.name} is damaged: {error}.") from error


@contextmanager
def opened(path: Path) -> Iterator[Input]:
    """The compression is told from the content, since a download may have lost its name."""
    with ExitStack() as stack:
        try:
            raw = stack.enter_context(path.open("rb"))
            magic, size = raw.peek(4)[:4], path.stat().st_size
        except OSError as error:
            raise PackError(f"Cannot read {path}: {error.strerror}.") from error
        if not size:
            raise PackError(f"{path.name} is empty, or not an ordinary file.")
        if magic in _ARCHIVES:
            raise PackError(f"{path.name} is a {_ARCHIVES[magic]} file. Unpack it, or use a .bz2 or .gz.")
        content: BufferedIOBase = raw
        if magic.startswith(b"BZh"):
            content = stack.enter_context(bz2.BZ2File(raw))
        elif magic.startswith(b"\x1f\x8b"):
            content = stack.enter_context(gzip.GzipFile(fileobj=raw))
        yield Input(path, raw, content, size)
