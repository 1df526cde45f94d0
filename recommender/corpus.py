"""The posts that one viewer may see, as arrays.

A corpus is a large base, shared by all viewers, less the posts `removed` from it and plus those
`added`. Scorers fit the base once and correct for the rest, so their results are those of a corpus
built afresh, at the cost of the difference.
"""

import math
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recommender.about import NOTHING, About
from recommender.sparse import ABSENT, Arrays, Index, Ints, Key, padded, prefixed, section, summed
from recommender.table import Table, ints
from recommender.words import is_telling, split_words, stem

_BATCH = 1000  # Posts whose words are in memory at once.
MAIN_COUNT = 20
"""How often a post counts as having its best concept."""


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
    site: str = ""
    about: About = NOTHING


def concept_counts(ranks: Mapping[str, float]) -> dict[str, int]:
    """PageRanks as whole numbers that compare between texts."""
    best = max(ranks.values(), default=1)
    return {title: math.ceil(MAIN_COUNT * (rank / best)) for title, rank in ranks.items()}


class Kind(IntEnum):
    """Users, tags and resources are all nodes, numbered in one sequence."""

    USER = 0
    TAG = 1
    RESOURCE = 2


_KINDS = 8  # A node's key is its id times this, plus its kind.


class Saves(NamedTuple):
    users: Ints
    resources: Ints
    days: Ints
    sites: Ints


@dataclass(frozen=True)
class Part:
    """Some posts with their text read. That is the slow step, so a part can join any number of corpora."""

    nodes: list[int]
    words: list[str]
    terms: list[str]
    table: Table

    @classmethod
    def of(cls, posts: Sequence[Post]) -> "Part":
        nodes, words, terms = Index[int](), Index[str](), Index[str]()
        users = nodes.add_all([None if post.user is None else _key(Kind.USER, post.user) for post in posts])
        resources = nodes.add_all([_key(Kind.RESOURCE, post.resource) for post in posts])
        weights = np.array([post.tag_weights.get(tag, 1) for post in posts for tag in post.tags])
        tags = _count([[_key(Kind.TAG, tag) for tag in post.tags] for post in posts], nodes, times=weights)
        counts = _count([split_words(post.text) for post in posts], words, is_telling)
        if times := [n for post in posts for n in post.gist.values()]:
            more = _count([list(post.gist) for post in posts], words, times=ints(times))
            counts = padded(counts, more.shape) + more
        ranks = [concept_counts(post.about.concepts) for post in posts]
        table = Table(
            ids=ints(post.id for post in posts),
            users=users,
            resources=resources,
            days=ints(post.day for post in posts),
            sites=ints(zlib.crc32(post.site.encode()) for post in posts),
            tags=tags,
            words=counts,
            concepts=_count(list(map(list, ranks)), terms, times=ints(n for r in ranks for n in r.values())),
            features=_count([list(post.about.features) for post in posts], terms),
            vectors=_blocks([post.about.vectors for post in posts]),
        )
        return cls(nodes.added, words.added, terms.added, table)

    @classmethod
    def in_batches(cls, posts: Iterable[Post]) -> Iterator["Part"]:
        """Only a batch of them is in memory at a time."""
        remaining = iter(posts)
        return map(cls.of, iter(lambda: list(islice(remaining, _BATCH)), []))

    @classmethod
    def of_many(cls, posts: Iterable[Post]) -> "Part":
        nodes, words, terms = Index[int](), Index[str](), Index[str]()
        table = Table.joined([part.numbered_by(nodes, words, terms) for part in cls.in_batches(posts)])
        return cls(nodes.added, words.added, terms.added, table)

    def numbered_by(self, nodes: Index[int], words: Index[str], terms: Index[str]) -> Table:
        """Its table in a larger whole, whose indexes grow by what they lack."""
        return self.table.renumbered(
            nodes.add_all(self.nodes), words.add_all(self.words), terms.add_all(self.terms)
        )

    def to_arrays(self) -> Arrays:
        keys = {"nodes": ints(self.nodes), "words": _pack(self.words), "terms": _pack(self.terms)}
        return {**keys, **prefixed("posts", self.table.to_arrays())}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Part":
        table = Table.from_arrays(section("posts", arrays))
        return cls(arrays["nodes"].tolist(), _unpack(arrays["words"]), _unpack(arrays["terms"]), table)


def _blocks(rows: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    widths = {space: len(vector) for row in rows for space, vector in row.items()}
    blank = {space: np.zeros(width, np.int8) for space, width in widths.items()}
    return {space: np.array([row.get(space, zeros) for row in rows]) for space, zeros in blank.items()}


def _count(
    rows: Sequence[list[Key]],
    index: Index[Key],
    wanted: Callable[[Key], bool] | None = None,
    times: np.ndarray | None = None,
) -> csr_array:
    """How often each key occurs in each row. `times` gives each occurrence a count other than one."""
    columns = index.add_all(list(chain.from_iterable(rows)), wanted)
    owners = np.repeat(np.arange(len(rows)), ints(map(len, rows)))
    kept = columns != ABSENT
    return summed(
        owners[kept], columns[kept], 1 if times is None else times[kept], (len(rows), len(index))
    ).astype(np.float32)


@dataclass(frozen=True)
class Corpus:
    nodes: Index[int] = field(default_factory=Index)
    words: Index[str] = field(default_factory=Index)
    stems: Index[str] = field(default_factory=Index)
    terms: Index[str] = field(default_factory=Index)
    """The titles of concepts, and the keys of features."""
    node_keys: Ints = field(default_factory=ints)
    stem_of: Ints = field(default_factory=ints)
    base: Table = field(default_factory=Table)
    added: Table = field(default_factory=Table)
    removed_rows: Ints = field(default_factory=ints)

    @classmethod
    def of_parts(cls, parts: Iterable[Part]) -> "Corpus":
        """A corpus with these posts as its base."""
        corpus = cls().changed(part for part in parts if part.nodes)
        return replace(corpus, base=corpus.added, added=Table())

    def changed(self, added: Iterable[Part] = (), removed: Collection[int] = ()) -> "Corpus":
        """This base with other changes. To edit a post, remove its id and add it again."""
        nodes, words, stems = Index(parent=self.nodes), Index(parent=self.words), Index(parent=self.stems)
        terms = Index(parent=self.terms)
        tables = [part.numbered_by(nodes, words, terms) for part in added]
        return Corpus(
            nodes=nodes,
            words=words,
            stems=stems,
            terms=terms,
            node_keys=np.append(self.node_keys, ints(nodes.added)),
            stem_of=np.append(self.stem_of, stems.add_all([stem(word) for word in words.added])),
            base=self.base,
            added=Table.joined(tables),
            removed_rows=np.flatnonzero(np.isin(self.base.ids, ints(removed))),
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
        """In the order of their ids, with their tags but without their contents."""
        if user is None:
            return Table()
        found = [table.outline(rows) for table, rows in self._find(user=user) if len(rows)]
        posts = Table.joined(found)
        return posts.outline(np.argsort(posts.ids))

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

    def ids_of_posts(self, resources: Iterable[int]) -> list[int]:
        """Of these resources, which are given by id."""
        nodes = self.nodes_of(Kind.RESOURCE, resources)
        kept = self.kept_rows_of(ints(nodes))
        return [*self.base.ids[kept].tolist(), *self.added.ids[np.isin(self.added.resources, nodes)].tolist()]

    def kept_rows_of(self, resources: Ints) -> Ints:
        """The base's rows with these nodes, less the removed."""
        return np.setdiff1d(np.flatnonzero(np.isin(self.base.resources, resources)), self.removed_rows)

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

    def post_about(self, resource: int, title: str) -> int:
        """The id of the resource's first post with this concept. There must be one."""
        ids = []
        for table, rows in self._find(resource=resource):
            concepts, owners = _entries(table.concepts, rows)
            ids += table.ids[owners[concepts == self.terms.find(title)]].tolist()
        return int(min(ids))

    def post_with_vector(self, resource: int, space: str) -> int:
        """The id of the resource's first post with a vector in this space. There must be one."""
        found = ((table, rows) for table, rows in self._find(resource=resource) if space in table.vectors)
        return int(
            min(id for table, rows in found for id in table.ids[rows[table.vectors[space][rows].any(axis=1)]])
        )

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
            "terms": _pack(self.terms.added),
            "stem_of": self.stem_of,
            **prefixed("posts", self.base.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Corpus":
        return cls(
            nodes=Index(arrays["nodes"].tolist()),
            words=Index(_unpack(arrays["words"])),
            stems=Index(_unpack(arrays["stems"])),
            terms=Index(_unpack(arrays["terms"])),
            node_keys=arrays["nodes"],
            stem_of=arrays["stem_of"],
            base=Table.from_arrays(section("posts", arrays)),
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
