"""The posts that one viewer may see, as arrays.

A corpus is a large base, shared by all viewers, less the posts `removed` from it and plus those
`added`. Scorers fit the base once and correct for the rest, so their results are those of a corpus
built afresh, at the cost of the difference.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.sparse import ABSENT, Arrays, Index, Ints, Key, from_arrays, padded, summed, to_arrays
from recommender.words import is_telling, split_words, stem

_BATCH = 1000  # Posts whose words are in memory at once.


@dataclass(frozen=True)
class Post:
    id: int
    user: int | None  # None for a catalogue entry, which says nothing about anybody's taste.
    resource: int
    tags: Collection[int] = ()
    text: str = ""
    gist: Mapping[str, int] = field(default_factory=dict)  # More words, already counted.
    day: int = 0  # Of saving, counted from any day before.
    tag_weights: Mapping[int, float] = field(default_factory=dict)  # For those that say more or less than 1.


class Kind(IntEnum):
    """Users, tags and resources are all nodes, numbered in one sequence."""

    USER = 0
    TAG = 1
    RESOURCE = 2


_KINDS = 8  # A node's key is its id times this, plus its kind.


@dataclass(frozen=True)
class Table:
    """Posts, one a row. Users (or ABSENT), resources and the columns of `tags` are nodes."""

    ids: Ints
    users: Ints
    resources: Ints
    days: Ints
    tags: csr_array
    words: csr_array

    def take(self, rows: Ints) -> "Table":
        return Table(*(column[rows] for column in vars(self).values()))

    def first_with(self, tag: int) -> int:
        """The id of the first post with this tag. There must be one."""
        return int(np.repeat(self.ids, np.diff(self.tags.indptr))[self.tags.indices == tag].min())


class Saves(NamedTuple):
    users: Ints
    resources: Ints
    days: Ints


def _ints(values: Iterable[int] = ()) -> Ints:
    return np.fromiter(values, dtype=np.int64)


_NO_POSTS = Table(_ints(), _ints(), _ints(), _ints(), csr_array((0, 0)), csr_array((0, 0)))


@dataclass(frozen=True)
class Part:
    """Some posts with their text read. That is the slow step, so a part can join any number of corpora."""

    nodes: list[int]
    words: list[str]
    table: Table

    @classmethod
    def of(cls, posts: Sequence[Post]) -> "Part":
        nodes, words = Index[int](), Index[str]()
        users = nodes.add_all([None if post.user is None else _key(Kind.USER, post.user) for post in posts])
        resources = nodes.add_all([_key(Kind.RESOURCE, post.resource) for post in posts])
        weights = np.array([post.tag_weights.get(tag, 1) for post in posts for tag in post.tags])
        tags = _count([[_key(Kind.TAG, tag) for tag in post.tags] for post in posts], nodes, times=weights)
        counts = _count([split_words(post.text) for post in posts], words, is_telling)
        if times := [n for post in posts for n in post.gist.values()]:
            more = _count([list(post.gist) for post in posts], words, times=_ints(times))
            counts = padded(counts, more.shape) + more
        return cls(
            nodes.added,
            words.added,
            Table(
                _ints(post.id for post in posts),
                users,
                resources,
                _ints(post.day for post in posts),
                tags,
                counts,
            ),
        )


def _count(
    rows: Sequence[list[Key]],
    index: Index[Key],
    wanted: Callable[[Key], bool] | None = None,
    times: np.ndarray | None = None,
) -> csr_array:
    """How often each key occurs in each row. `times` gives each occurrence a count other than one."""
    columns = index.add_all(list(chain.from_iterable(rows)), wanted)
    owners = np.repeat(np.arange(len(rows)), _ints(map(len, rows)))
    kept = columns != ABSENT
    return summed(
        owners[kept], columns[kept], 1 if times is None else times[kept], (len(rows), len(index))
    ).astype(np.float32)


def _renumbered(table: Table, nodes: Ints, words: Ints) -> Table:
    """The table in another corpus, given where its nodes and words are there."""

    def moved(matrix: csr_array, columns: Ints) -> csr_array:
        shape = len(table.ids), columns.max(initial=ABSENT) + 1
        return csr_array((matrix.data, columns.astype(np.int32)[matrix.indices], matrix.indptr), shape=shape)

    users = np.where(table.users == ABSENT, ABSENT, nodes[table.users])
    return Table(
        table.ids,
        users,
        nodes[table.resources],
        table.days,
        moved(table.tags, nodes),
        moved(table.words, words),
    )


def _joined(tables: Sequence[Table], nodes: int, words: int) -> Table:
    if not tables:
        return _NO_POSTS
    return Table(
        np.concatenate([table.ids for table in tables]),
        np.concatenate([table.users for table in tables]),
        np.concatenate([table.resources for table in tables]),
        np.concatenate([table.days for table in tables]),
        vstack([padded(table.tags, (len(table.ids), nodes)) for table in tables], format="csr"),
        vstack([padded(table.words, (len(table.ids), words)) for table in tables], format="csr"),
    )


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
        """A corpus with these posts as its base."""
        remaining = iter(posts)
        corpus = cls().changed(map(Part.of, iter(lambda: list(islice(remaining, _BATCH)), [])))
        return replace(corpus, base=corpus.added, added=_NO_POSTS)

    def changed(self, added: Iterable[Part] = (), removed: Collection[int] = ()) -> "Corpus":
        """This base with other changes. To edit a post, remove its id and add it again."""
        nodes, words, stems = Index(parent=self.nodes), Index(parent=self.words), Index(parent=self.stems)
        tables = [
            _renumbered(part.table, nodes.add_all(part.nodes), words.add_all(part.words)) for part in added
        ]
        return Corpus(
            nodes=nodes,
            words=words,
            stems=stems,
            node_keys=np.append(self.node_keys, _ints(nodes.added)),
            stem_of=np.append(self.stem_of, stems.add_all([stem(word) for word in words.added])),
            base=self.base,
            added=_joined(tables, len(nodes), len(words)),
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

    def nodes_of(self, kind: Kind, ids: Iterable[int]) -> list[int]:
        """Leaves out the unknown."""
        return [node for id in ids if (node := self.node(kind, id)) is not None]

    def posts_of(self, user: int | None) -> Table:
        """In the order of their ids."""
        if user is None:
            return _NO_POSTS
        found = [table.take(rows) for table, rows in self._find(user=user) if len(rows)]
        posts = found[0] if len(found) == 1 else _joined(found, len(self.nodes), len(self.words))
        return posts.take(np.argsort(posts.ids))

    @cached_property
    def posts(self) -> Saves:
        """All that there are now, without their tags and words."""
        columns = ((getattr(self.base, name), getattr(self.added, name)) for name in Saves._fields)
        return Saves(*(np.append(np.delete(base, self.removed_rows), added) for base, added in columns))

    @cached_property
    def is_posted(self) -> np.ndarray:
        """By node. A resource whose only post was removed keeps its node."""
        return np.bincount(self.posts.resources, minlength=len(self.nodes)) > 0

    @cached_property
    def assignments(self) -> tuple[Ints, Ints, Ints]:
        """The user (or ABSENT), the resource and the tag of each use of a tag."""
        kept = np.delete(np.arange(len(self.base.ids)), self.removed_rows)
        parts = []
        for table, rows in ((self.base, kept), (self.added, np.arange(len(self.added.ids)))):
            tags, posts = _entries(table.tags, rows)
            parts.append(np.stack([table.users[posts], table.resources[posts], tags]))
        users, resources, tags = np.concatenate(parts, axis=1)
        return users, resources, tags

    def post_with(
        self, *, user: int | None = None, resource: int | None = None, tag: int | None = None
    ) -> int:
        """The id of the first post that joins these nodes. There must be one."""
        ids = []
        for table, rows in self._find(user, resource):
            if tag is not None and len(rows):
                entries, owners = _entries(table.tags, rows)
                rows = owners[entries == tag]
            ids += table.ids[rows].tolist()
        return int(min(ids))

    def uses_of(self, stems: Collection[int], resource: int) -> dict[int, tuple[int, str]]:
        """For each of these stems of a resource, the first post that has it, and that post's word for it."""
        uses: dict[int, list[tuple[int, str]]] = {wanted: [] for wanted in stems}
        for table, rows in self._find(resource=resource):
            words, owners = _entries(table.words, rows)
            for wanted in stems:
                places = np.flatnonzero(self.stem_of[words] == wanted)
                if len(posts := table.ids[owners[places]]):
                    first = int(posts.min())
                    uses[wanted] += [(first, self.words[word]) for word in words[places[posts == first]]]
        return {wanted: min(found) for wanted, found in uses.items()}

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
            "days": self.base.days,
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
            base=Table(arrays["ids"], arrays["users"], arrays["resources"], arrays["days"], tags, counts),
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
