"""What workers build and store: a corpus of the posts that everyone may see, and its matrices."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import IO

from recommender.blend import Recommender
from recommender.corpus import Corpus, Part, Post
from recommender.sparse import Arrays, prefixed, section
from recommender.storage import UnreadableModelError, load_arrays, save_arrays
from recommender.view import View

__all__ = ["FORMAT", "Model", "UnreadableModelError"]

FORMAT = 4
"""Raise this when something else is stored. Older files are then rebuilt."""


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    fitted: Arrays

    @classmethod
    def fit(cls, posts: Iterable[Post]) -> "Model":
        return cls.of_parts(Part.in_batches(posts))

    @classmethod
    def of_parts(cls, parts: Iterable[Part]) -> "Model":
        corpus = Corpus.of_parts(parts)
        return cls(corpus, View.fit(corpus))

    def recommender(self, added: Iterable[Part] = (), removed: Collection[int] = ()) -> Recommender:
        """Rank as if the model had been fitted with these posts added and these ids removed."""
        return Recommender(View(self.corpus.changed(added, removed), self.fitted))

    def without_vectors(self) -> "Model":
        """For the time in which newer posts have vectors from another model."""
        corpus, spaces = self.corpus, self.corpus.base.vectors
        fitted = {name: array for name, array in self.fitted.items() if name.partition(".")[0] not in spaces}
        return Model(replace(corpus, base=replace(corpus.base, vectors={})), fitted)

    def save(self, file: IO[bytes]) -> None:
        arrays = {**prefixed("corpus", self.corpus.to_arrays()), **prefixed("fitted", self.fitted)}
        save_arrays(file, FORMAT, arrays)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Model":
        arrays = load_arrays(file, FORMAT, having="corpus.nodes")
        return cls(Corpus.from_arrays(section("corpus", arrays)), section("fitted", arrays))
