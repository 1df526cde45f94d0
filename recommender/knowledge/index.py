"""The search index of a pack's articles: the words and the meaning of each title and opening.

It is derived from the pack and kept in a folder beside it, so it can always be made again. The most linked
articles come first, and so get their vectors first. docs/pack.md describes the files.
"""

import os
import secrets
import shutil
from array import array
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recommender.about import compact
from recommender.content.sentences import SentenceModel
from recommender.knowledge import columns
from recommender.knowledge.features import is_readable
from recommender.knowledge.pack import Pack
from recommender.knowledge.phrases import key_of, position
from recommender.knowledge.titles import plain_name
from recommender.words import is_telling, split_words, stem

FORMAT = 1
"""Raise it when articles are chosen, stemmed or embedded differently. Sites then make the index again."""
TITLE_COUNT = 3
"""A word of the title counts as so many of the opening."""
TITLE_WEIGHT = 0.5
"""What the title's own vector adds to that of title and opening together."""
ABSENT = -1
_EMBEDDED_AT_ONCE = 100


@dataclass(frozen=True)
class Words:
    """An inverted index. A row is an article's place in `concepts`."""

    concepts: np.ndarray
    rows: np.ndarray
    """By concept; `ABSENT` for one that is not offered."""
    lengths: np.ndarray
    keys: np.ndarray
    """The hashes of the stems, in order."""
    starts: np.ndarray
    postings: np.ndarray
    counts: np.ndarray

    def having(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Give the rows that have this stem, in order, and how often each has it."""
        at = position(self.keys, key_of(name))
        span = slice(0, 0) if at is None else slice(*self.starts[at : at + 2])
        return self.postings[span], self.counts[span]


@dataclass(frozen=True)
class Vectors:
    """The sentence model's vectors of the first rows. One that the model cannot read is all zeros."""

    values: np.ndarray
    signs: np.ndarray
    """A bit for each dimension, in 64-bit words."""

    def __len__(self) -> int:
        return len(self.values)

    def units(self, rows: np.ndarray) -> np.ndarray:
        """Give these rows' unit vectors, and zeros for those that have none yet."""
        units = np.zeros((len(rows), self.values.shape[1]), np.float32)
        is_there = (rows != ABSENT) & (rows < len(self))
        units[is_there] = self.values[rows[is_there]]
        return units / np.maximum(np.linalg.norm(units, axis=1, keepdims=True), 1)

    def near(self, vector: np.ndarray, count: int) -> np.ndarray:
        """Shortlist the rows whose signs differ least from this vector's (Charikar 2002)."""
        distances = np.zeros(len(self), np.uint16)
        for column, word in zip(self.signs.T, _signs(vector[None])[0], strict=True):
            distances += np.bitwise_count(column ^ word)
        return np.argpartition(distances, count)[:count] if len(self) > count else np.arange(len(self))


class ArticleIndex:
    """It reads what has been made so far, also while another process is adding to it."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.folder = pack.folder.with_suffix(".index") / str(FORMAT)
        self._words: Words | None = None
        self._vectors: tuple[str, int, Vectors | None] = "", 0, None

    @property
    def words(self) -> Words | None:
        """None until they have been indexed, and if the files are gone or damaged."""
        try:
            if self._words is None or not self.folder.is_dir():
                self._words = columns.load(self.folder, "words", Words)
        except (OSError, EOFError, ValueError):
            self._words = None
        return self._words

    def vectors(self, model: SentenceModel) -> Vectors | None:
        """Map those that there are by this model."""
        files = self._files(model.version, model.dimensions)
        count, (version, mapped, vectors) = min(map(len, files)), self._vectors
        if (version, mapped) != (model.version, count):
            vectors = Vectors(*(file.mapped(count) for file in files)) if count else None
            self._vectors = model.version, count, vectors
        return vectors

    def meaning(self, model: SentenceModel, title: str) -> np.ndarray | None:
        """Look up an article's compact vector, if it has been made."""
        words, vectors, concept = self.words, self.vectors(model), self.pack.number(title)
        if words is None or vectors is None or concept is None or not 0 <= words.rows[concept] < len(vectors):
            return None
        return vectors.values[words.rows[concept]]

    def embedded(self, version: str) -> int:
        """Count the articles that have their vector by this version of a model."""
        for path in self.folder.glob(f"{version}.*.vectors"):
            return min(map(len, self._files(version, int(path.name.split(".")[1]))))
        return 0

    def index_words(self) -> Words:
        """Make the inverted index, unless it is there. It appears whole or not at all."""
        if (words := self.words) is None:
            words, draft = _inverted(self.pack), self.folder.with_name(secrets.token_hex(8))
            shutil.rmtree(self.folder.parent, ignore_errors=True)
            draft.mkdir(parents=True)
            columns.save(draft, "words", words)
            draft.rename(self.folder)
        return words

    def embed_more(self, model: SentenceModel) -> bool:
        """Give the next articles their vectors, and return whether any were left.

        Each row has its own place in the files, so a batch that is cut off or done twice does no harm.
        """
        words, done = self.index_words(), self.embedded(model.version)
        if not (concepts := words.concepts[done : done + _EMBEDDED_AT_ONCE].tolist()):
            return False
        for path in self.folder.iterdir():
            if not path.name.startswith(("words.", model.version)):
                path.unlink(missing_ok=True)  # The vectors of the model before.
        values = np.array([meaning_of(model, *self.pack.article(concept)) for concept in concepts])
        files = self._files(model.version, model.dimensions)
        for file, rows in zip(files, (values, _signs(values)), strict=True):
            file.write(done, rows)
        return True

    def _files(self, version: str, dimensions: int) -> tuple["_Rows", "_Rows"]:
        return (
            _Rows(self.folder / f"{version}.{dimensions}.vectors", np.dtype(np.int8), dimensions),
            _Rows(self.folder / f"{version}.{dimensions}.signs", np.dtype(np.uint64), -(-dimensions // 64)),
        )


@dataclass(frozen=True)
class _Rows:
    """A file that holds the rows of a matrix and nothing else, so that it can grow while it is read."""

    path: Path
    kind: np.dtype
    width: int

    def __len__(self) -> int:
        return self.path.stat().st_size // (self.width * self.kind.itemsize) if self.path.exists() else 0

    def mapped(self, count: int) -> np.ndarray:
        return np.asarray(np.memmap(self.path, self.kind, "r", shape=(count, self.width)))

    def write(self, start: int, rows: np.ndarray) -> None:
        self.path.touch()
        with self.path.open("r+b") as file:
            file.seek(start * self.width * self.kind.itemsize)
            file.write(rows.tobytes())
            file.flush()
            os.fsync(file.fileno())


def stems_of(title: str, opening: str) -> Counter[str]:
    """Count an article's stems. What tells it from its namesakes counts as a word of the opening."""
    name = plain_name(title)
    words = split_words(name) * TITLE_COUNT + split_words(f"{title.removeprefix(name)} {opening}")
    return Counter(stem(word) for word in words if is_telling(word))


def meaning_of(model: SentenceModel, title: str, opening: str) -> np.ndarray:
    """Give an article's compact vector, or zeros if the model cannot read it."""
    if not model.can_read(text := f"{title}\n{opening}"):
        return np.zeros(model.dimensions, np.int8)
    both, alone = model.embed([text, title if opening else ""])
    return compact(both + TITLE_WEIGHT * alone)


def _signs(vectors: np.ndarray) -> np.ndarray:
    bits = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(bits, axis=1).view(np.uint64)


def _inverted(pack: Pack) -> Words:
    """Leave out lists, dates, and the concepts of which the pack knows nothing but a name."""
    concepts, lengths, sizes, terms, counts = array("i"), array("H"), array("i"), array("i"), array("B")
    numbers: dict[str, int] = {}
    for concept in map(int, np.argsort(-pack.concepts.in_links.astype(np.int64), kind="stable")):
        title, opening = pack.article(concept)
        if (opening or pack.concepts.is_article[concept]) and is_readable(title):
            stems = stems_of(title, opening)
            concepts.append(concept)
            lengths.append(stems.total())
            sizes.append(len(stems))
            terms.extend(numbers.setdefault(name, len(numbers)) for name in stems)
            counts.extend(min(count, 255) for count in stems.values())
    keys, places = np.unique(np.fromiter(map(key_of, numbers), np.uint64), return_inverse=True)
    owners = places.astype(np.int32)[np.asarray(terms)]
    order, rows = np.argsort(owners, kind="stable"), np.full(len(pack), ABSENT, np.int32)
    rows[np.asarray(concepts)] = numbered = np.arange(len(concepts), dtype=np.int32)
    return Words(
        concepts=np.asarray(concepts),
        rows=rows,
        lengths=np.asarray(lengths),
        keys=keys,
        starts=columns.starts_of(np.bincount(owners, minlength=len(keys))),
        postings=np.repeat(numbered, sizes)[order],
        counts=np.asarray(counts)[order],
    )
