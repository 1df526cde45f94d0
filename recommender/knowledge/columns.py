"""A pack's tables on disk: dataclasses of arrays, one `.npy` file a column, mapped and never unpickled."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

Table = TypeVar("Table")


def save(folder: Path, name: str, table: Any) -> None:
    for column in fields(table):
        np.save(folder / f"{name}.{column.name}.npy", getattr(table, column.name), allow_pickle=False)


def load(folder: Path, name: str, kind: type[Table]) -> Table:
    columns = fields(kind)  # type: ignore[arg-type]
    return kind(*(mapped(folder / f"{name}.{column.name}.npy") for column in columns))


def mapped(path: Path) -> np.ndarray:
    """A plain view, since indexing `np.memmap` itself is slow."""
    return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of these rows' entries, and for each the index in `rows` that it belongs to."""
    lengths = starts[rows + 1] - starts[rows]
    owners = np.repeat(np.arange(len(rows)), lengths)
    shifts = starts[rows] - (np.cumsum(lengths) - lengths)
    return np.arange(len(owners)) + shifts[owners], owners


@dataclass(frozen=True)
class Texts:
    starts: np.ndarray
    utf8: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        encoded = [text.encode(errors="replace") for text in texts]
        lengths = np.array([len(text) for text in encoded], dtype=np.int64)
        return cls(starts_of(lengths), np.frombuffer(b"".join(encoded), dtype=np.uint8))

    def __getitem__(self, row: int) -> str:
        return self.utf8[self.starts[row] : self.starts[row + 1]].tobytes().decode()


@dataclass(frozen=True)
class Names:
    """Titles and redirects, in the order of their keys."""

    keys: np.ndarray
    concepts: np.ndarray


@dataclass(frozen=True)
class Concepts:
    is_article: np.ndarray
    in_links: np.ndarray
    vector_lengths: np.ndarray
    """0 for a concept without a vector."""


@dataclass(frozen=True)
class Senses:
    """What each row of the phrases can mean, commonest first."""

    starts: np.ndarray
    concepts: np.ndarray
    counts: np.ndarray
    cases: np.ndarray


@dataclass(frozen=True)
class Referrers:
    """The pages that refer to each concept: those that link to it, and its categories.

    Pages are numbered at random. Of a much-linked concept only the lowest numbers are kept, which are a fair
    sample, and the same sample for every concept.
    """

    starts: np.ndarray
    pages: np.ndarray
    counts: np.ndarray
    """Before sampling."""
    coverage: np.ndarray
    """The share of all page numbers within which the list is complete."""
