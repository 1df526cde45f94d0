"""Posts as columns of arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.sparse import ABSENT, Arrays, Ints, from_arrays, padded, prefixed, section, to_arrays

_NUMBERS = "ids", "users", "resources", "days", "sites"
_MATRICES = "tags", "words", "concepts", "features"


def ints(values: Iterable[int] = ()) -> Ints:
    return np.fromiter(values, dtype=np.int64)


def _no_rows() -> csr_array:
    return csr_array((0, 0))


@dataclass(frozen=True)
class Table:
    """Posts, one a row. Users (or ABSENT), resources and the columns of `tags` are nodes.

    The columns of `concepts` and `features` are terms. A post without a vector has zeros for it.
    """

    ids: Ints = field(default_factory=ints)
    users: Ints = field(default_factory=ints)
    resources: Ints = field(default_factory=ints)
    days: Ints = field(default_factory=ints)
    sites: Ints = field(default_factory=ints)
    tags: csr_array = field(default_factory=_no_rows)
    words: csr_array = field(default_factory=_no_rows)
    concepts: csr_array = field(default_factory=_no_rows)
    features: csr_array = field(default_factory=_no_rows)
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)

    def take(self, rows: Ints) -> "Table":
        columns = {name: getattr(self, name)[rows] for name in (*_NUMBERS, *_MATRICES)}
        return Table(**columns, vectors={space: block[rows] for space, block in self.vectors.items()})

    def outline(self, rows: Ints) -> "Table":
        """As `take`, with their tags but without their contents."""
        blank = dict.fromkeys(_MATRICES, csr_array((len(rows), 0)))
        return Table(**blank | {name: getattr(self, name)[rows] for name in (*_NUMBERS, "tags")})

    def first_with(self, tag: int) -> int:
        """The id of the first post with this tag. There must be one."""
        return int(np.repeat(self.ids, np.diff(self.tags.indptr))[self.tags.indices == tag].min())

    def renumbered(self, nodes: Ints, words: Ints, terms: Ints) -> "Table":
        """The table in another corpus, given where its nodes, words and terms are there."""

        def moved(matrix: csr_array, columns: Ints) -> csr_array:
            shape = len(self.ids), columns.max(initial=ABSENT) + 1
            return csr_array((matrix.data, columns.astype(np.int32)[matrix.indices], matrix.indptr), shape)

        return replace(
            self,
            users=np.where(self.users == ABSENT, ABSENT, nodes[self.users]),
            resources=nodes[self.resources],
            tags=moved(self.tags, nodes),
            words=moved(self.words, words),
            concepts=moved(self.concepts, terms),
            features=moved(self.features, terms),
        )

    @classmethod
    def joined(cls, tables: Sequence["Table"]) -> "Table":
        if len(tables) < 2:
            return tables[0] if tables else cls()
        widths = {space: block.shape[1] for table in tables for space, block in table.vectors.items()}
        return cls(
            **{name: np.concatenate([getattr(table, name) for table in tables]) for name in _NUMBERS},
            **{name: _stacked([getattr(table, name) for table in tables]) for name in _MATRICES},
            vectors={
                space: np.concatenate([table.block(space, width) for table in tables])
                for space, width in widths.items()
            },
        )

    def block(self, space: str, width: int) -> np.ndarray:
        return self.vectors[space] if space in self.vectors else np.zeros((len(self.ids), width), np.int8)

    def to_arrays(self) -> Arrays:
        arrays = {name: getattr(self, name) for name in _NUMBERS}
        for name in _MATRICES:
            arrays |= to_arrays(name, getattr(self, name))
        return {**arrays, **prefixed("vectors", self.vectors)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Table":
        return cls(
            **{name: arrays[name] for name in _NUMBERS},
            **{name: from_arrays(name, arrays) for name in _MATRICES},
            vectors=section("vectors", arrays),
        )


def _stacked(matrices: Sequence[csr_array]) -> csr_array:
    width = max(matrix.shape[1] for matrix in matrices)
    return vstack([padded(matrix, (matrix.shape[0], width)) for matrix in matrices], format="csr")
