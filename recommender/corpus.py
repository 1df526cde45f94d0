"""The posts that one viewer may see, as arrays.

A corpus is a large base, shared by all viewers, less the posts `removed` from it and plus those
`added`. Scorers fit the base once and correct for the rest, so their results are those of a corpus
built afresh, at the cost of the difference.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.sparse import Arrays, Index, Ints, from_arrays, to_arrays
from recommender.words import count_words, stem

NOBODY = -1


@dataclass(frozen=True)
class Post:
    id: int
    user: int | None  # None for a catalogue entry, which says nothing about anybody's taste.
    resource: int
    tags: Collection[int] = ()
    text: str = ""


class Kind(IntEnum):
    """Users, tags and resources are all nodes, numbered in one sequence."""

    USER = 0
    TAG = 1
    RESOURCE = 2


_KINDS = 8  # A node's key is its id times this, plus its kind.


@dataclass(frozen=True)
class Table:
    """Posts, one a row. Users, resources and the columns of `tags` are nodes."""

    ids: Ints
    users: Ints
    resources: Ints
    tags: csr_array
    words: csr_array

    def take(self, rows: Ints) -> "Table":
        return Table(
            self.ids[rows], self.users[rows], self.resources[rows], self.tags[rows], self.words[rows]
        )


class _Rows:
    """Collects a sparse matrix row by row."""

    def __init__(self) -> None:
        self.columns: list[int] = []
        self.values: list[int] = []
        self.starts = [0]

    def append(self, columns: Iterable[int], values: Iterable[int]) -> None:
        self.columns.extend(columns)
        self.values.extend(values)
        self.starts.append(len(self.columns))

    def matrix(self, width: int) -> csr_array:
        parts = tuple(np.array(part, dtype=np.int32) for part in (self.values, self.columns, self.starts))
        return csr_array(parts, shape=(len(self.starts) - 1, width))


def _ints(values: Iterable[int] = ()) -> Ints:
    return np.fromiter(values, dtype=np.int64)


_NO_POSTS = Table(_ints(), _ints(), _ints(), _Rows().matrix(0), _Rows().matrix(0))


@dataclass(frozen=True)
class Corpus:
    nodes: Index[int] = field(default_factory=Index)
    words: Index[str] = field(default_factory=Index)
    stems: Index[str] = field(default_factory=Index)
    node_keys: Ints = field(default_factory=_ints)
    stem_of: Ints = field(default_factory=_ints)
    base: Table = _NO_POSTS
    added: Table = _NO_POSTS
    removed_rows: Ints = field(default_factory=_ints)

    @classmethod
    def of(cls, posts: Iterable[Post]) -> "Corpus":
        """A corpus with these posts as its base. Their order breaks ties between equal scores."""
        corpus = cls().changed(added=posts)
        return replace(corpus, base=corpus.added, added=_NO_POSTS)

    def changed(self, added: Iterable[Post] = (), removed: Collection[int] = ()) -> "Corpus":
        """This base with other changes. To edit a post, remove its id and add it again."""
        nodes, words, stems = Index(parent=self.nodes), Index(parent=self.words), Index(parent=self.stems)
        ids, users, resources, tags, counts = [], [], [], _Rows(), _Rows()
        for post in added:
            ids.append(post.id)
            users.append(NOBODY if post.user is None else nodes.add(_key(Kind.USER, post.user)))
            resources.append(nodes.add(_key(Kind.RESOURCE, post.resource)))
            tags.append((nodes.add(_key(Kind.TAG, tag)) for tag in post.tags), [1] * len(post.tags))
            counted = count_words(post.text)
            counts.append(map(words.add, counted), counted.values())
        return Corpus(
            nodes=nodes,
            words=words,
            stems=stems,
            node_keys=np.append(self.node_keys, _ints(nodes.added)),
            stem_of=np.append(self.stem_of, _ints(stems.add(stem(word)) for word in words.added)),
            base=self.base,
            added=Table(
                _ints(ids), _ints(users), _ints(resources), tags.matrix(len(nodes)), counts.matrix(len(words))
            ),
            removed_rows=np.flatnonzero(np.isin(self.base.ids, _ints(removed))),
        )

    @cached_property
    def removed(self) -> Table:
        return self.base.take(self.removed_rows)

    @cached_property
    def kinds(self) -> Ints:
        return self.node_keys % _KINDS

    def node(self, kind: Kind, id: int | None) -> int | None:
        return None if id is None else self.nodes.find(_key(kind, id))

    def id_of(self, node: int) -> int:
        return int(self.node_keys[node]) // _KINDS

    def resources_of(self, user: int) -> Ints:
        """The resource nodes that this user node has posted."""
        return np.concatenate([table.resources[rows] for table, rows in self._find(user=user)])

    def post_with(
        self, *, user: int | None = None, resource: int | None = None, tag: int | None = None
    ) -> int:
        """The id of a post that joins these nodes. There must be one."""
        for table, rows in self._find(user, resource):
            if tag is not None and len(rows):
                entries, owners = _entries(table.tags, rows)
                rows = owners[entries == tag]
            if len(rows):
                return int(table.ids[rows[0]])
        raise LookupError("No post joins these nodes.")

    def uses_of(self, stems: Collection[int], resource: int) -> dict[int, tuple[str, int]]:
        """For each of a resource's stems, a word that has it and the id of the post with that word."""
        uses: dict[int, tuple[str, int]] = {}
        for table, rows in self._find(resource=resource):
            words, owners = _entries(table.words, rows)
            for wanted in stems:
                for first in np.flatnonzero(self.stem_of[words] == wanted)[:1]:
                    uses.setdefault(wanted, (self.words[words[first]], int(table.ids[owners[first]])))
        return uses

    def _find(self, user: int | None = None, resource: int | None = None) -> Iterator[tuple[Table, Ints]]:
        for table in (self.base, self.added):
            rows = np.flatnonzero(table.users == user if resource is None else table.resources == resource)
            if user is not None:
                rows = rows[table.users[rows] == user]
            if table is self.base and len(self.removed_rows):
                rows = np.setdiff1d(rows, self.removed_rows, assume_unique=True)
            yield table, rows

    def to_arrays(self) -> Arrays:
        """The base, as plain arrays."""
        return {
            "nodes": self.node_keys,
            "words": _pack(self.words.added),
            "stems": _pack(self.stems.added),
            "stem_of": self.stem_of,
            "ids": self.base.ids,
            "users": self.base.users,
            "resources": self.base.resources,
            **to_arrays("tags", self.base.tags),
            **to_arrays("counts", self.base.words),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Corpus":
        tags, counts = from_arrays("tags", arrays), from_arrays("counts", arrays)
        return cls(
            nodes=Index(arrays["nodes"].tolist()),
            words=Index(_unpack(arrays["words"])),
            stems=Index(_unpack(arrays["stems"])),
            node_keys=arrays["nodes"],
            stem_of=arrays["stem_of"],
            base=Table(arrays["ids"], arrays["users"], arrays["resources"], tags, counts),
        )


def _key(kind: Kind, id: int) -> int:
    return id * _KINDS + kind


def _entries(matrix: csr_array, rows: Ints) -> tuple[Ints, Ints]:
    """The column and the row of every entry in these rows."""
    starts, lengths = matrix.indptr[rows], matrix.indptr[rows + 1] - matrix.indptr[rows]
    places = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return matrix.indices[places], np.repeat(rows, lengths)


def _pack(strings: Iterable[str]) -> np.ndarray:
    """An array of strings would pad each to the longest."""
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), dtype=np.uint8)


def _unpack(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
