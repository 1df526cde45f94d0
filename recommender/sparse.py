"""Indexes and matrices that are shared by all viewers, each of whom lays a few changes over them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count, repeat
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csc_array, csr_array

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Arrays = Mapping[str, np.ndarray]
Key = TypeVar("Key", bound=Hashable)

ABSENT = -1


class Index(Generic[Key]):
    """Numbers keys in the order of their arrival, going on from a parent that it leaves unchanged."""

    def __init__(self, keys: Iterable[Key] = (), parent: "Index[Key] | None" = None) -> None:
        self._parent = parent or None
        self._start = len(parent) if parent else 0
        self.added = list(keys)
        self._positions = {key: position for position, key in enumerate(self.added, self._start)}

    def __len__(self) -> int:
        return self._start + len(self.added)

    def __getitem__(self, position: int) -> Key:
        if self._parent is not None and position < self._start:
            return self._parent[position]
        return self.added[position - self._start]

    def __iter__(self) -> Iterator[Key]:
        return chain(self._parent or (), self.added)

    def find(self, key: Key) -> int | None:
        position = self._positions.get(key)
        return position if position is not None or self._parent is None else self._parent.find(key)

    def add_all(self, keys: Sequence[Key | None], wanted: Callable[[Key], bool] | None = None) -> Ints:
        """The position of each key, adding those that are new. ABSENT for None and for a key not wanted."""
        positions = self._find_all(keys)
        unknown = np.flatnonzero(positions == ABSENT).tolist()
        missing = [keys[at] for at in unknown]
        new = [key for key in dict.fromkeys(missing) if key is not None and (wanted is None or wanted(key))]
        self._positions.update(zip(new, count(len(self)), strict=False))
        self.added += new
        positions[unknown] = self._find_here(missing)
        return positions

    def _find_all(self, keys: Sequence[Key | None]) -> Ints:
        here = self._find_here(keys)
        return here if self._parent is None else np.maximum(here, self._parent._find_all(keys))

    def _find_here(self, keys: Sequence[Any]) -> Ints:
        return np.fromiter(map(self._positions.get, keys, repeat(ABSENT)), dtype=np.int64, count=len(keys))


class Patched:
    """The sum of a large matrix and a sparse correction of the same or a larger shape, never formed."""

    def __init__(self, base: csr_array, patch: csr_array) -> None:
        self._base = padded(base, patch.shape)
        self._patch = patch
        self.shape: tuple[int, int] = patch.shape

    @cached_property
    def transposed(self) -> "_Transposed":
        return _Transposed(self._base.T, self._patch.T)

    def plus(self, other: csr_array) -> "Patched":
        """`other` may be larger."""
        return Patched(self._base, padded(self._patch, other.shape) + other)

    def whole(self) -> csr_array:
        return self._base + self._patch

    def __matmul__(self, vector: Floats) -> Floats:
        product: Floats = self._base @ vector
        return product + self._patch @ vector if self._patch.nnz else product

    def rows(self, positions: ArrayLike) -> csr_array:
        rows = self._base[positions]
        return rows + self._patch[positions] if self._patch.nnz else rows

    def columns(self, positions: Ints) -> csr_array:
        """The sum drops the entries that the correction cancels."""
        return self._base[:, positions] + self._patch[:, positions]

    def row(self, position: int) -> tuple[Ints, Floats]:
        """The columns and values that are not zero. Much quicker than `rows` for one."""
        base, patch = (slice(*matrix.indptr[position : position + 2]) for matrix in (self._base, self._patch))
        if patch.start == patch.stop:
            return self._base.indices[base], self._base.data[base]
        if base.start == base.stop:
            return self._patch.indices[patch], self._patch.data[patch]
        row = self.rows([position])
        return row.indices, row.data


class _Transposed(NamedTuple):
    base: csc_array
    patch: csc_array

    def __matmul__(self, vector: Floats) -> Floats:
        product: Floats = self.base @ vector
        return product + self.patch @ vector if self.patch.nnz else product


def solve(
    system: Callable[[Floats], Floats],
    target: Floats,
    per_diagonal: Floats,
    steps: int,
    tolerance: float = 1e-12,
) -> Floats:
    """x with system(x) = target, by preconditioned conjugate gradients. The system is positive definite.

    SciPy's measures the residual in another norm, and spends longer around each product than in it.
    """
    solution, residual = np.zeros(len(target)), target.copy()
    direction = residual * per_diagonal
    size = residual @ direction
    enough = size * tolerance**2
    for _ in range(steps):
        if size <= enough:
            break
        product = system(direction)
        step = size / (direction @ product)
        solution += step * direction
        residual -= step * product
        scaled = residual * per_diagonal
        previous, size = size, residual @ scaled
        direction = scaled + size / previous * direction
    return solution


def padded(matrix: csr_array, shape: tuple[int, int]) -> csr_array:
    """The matrix with empty rows and columns added. Its entries are not copied."""
    indptr = np.pad(matrix.indptr, (0, shape[0] - matrix.shape[0]), mode="edge")
    return csr_array((matrix.data, matrix.indices, indptr), shape=shape)


def summed(rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """A matrix in which values at the same place are added up."""
    places = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    return csr_array((np.broadcast_to(values, len(places[0])).astype(float), places), shape=shape)


def with_values(matrix: csr_array, values: Floats) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def binary(matrix: csr_array) -> csr_array:
    return with_values(matrix, np.ones(matrix.nnz))


def positive(values: Floats) -> Floats:
    """NaN for what is not above zero by more than rounding."""
    return np.where(values > 1e-10, values, np.nan)


def reciprocal(values: Floats) -> Floats:
    """1/x, and 0 where x is 0 or what rounding left of it."""
    return np.divide(1.0, values, out=np.zeros(len(values)), where=values > 1e-6)


def to_arrays(name: str, matrix: csr_array) -> Arrays:
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}
    return prefixed(name, {part: np.asarray(array) for part, array in parts.items()})


def from_arrays(name: str, arrays: Arrays) -> csr_array:
    parts = section(name, arrays)
    return csr_array((parts["data"], parts["indices"], parts["indptr"]), shape=tuple(parts["shape"]))


def prefixed(name: str, arrays: Arrays) -> Arrays:
    return {f"{name}.{key}": array for key, array in arrays.items()}


def section(name: str, arrays: Arrays) -> Arrays:
    """Undo `prefixed`."""
    return {
        key.removeprefix(f"{name}."): array for key, array in arrays.items() if key.startswith(f"{name}.")
    }
