"""What workers build and store: a corpus of the posts that everyone may see, and each scorer's fit."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import IO
from zipfile import BadZipFile

import numpy as np

from recommender.blend import Recommender
from recommender.content.tfidf import TfIdf
from recommender.corpus import Corpus, Part, Post
from recommender.graph.folkrank import FolkRank
from recommender.scoring import Scorer
from recommender.sparse import Arrays, prefixed, section

SCORERS: tuple[type[Scorer], ...] = (TfIdf, FolkRank)
FORMAT = 1
"""Raise this when a scorer is added or stores something else. Older files are then rebuilt."""


class UnreadableModelError(Exception):
    """The file is damaged or in another format."""


@dataclass(frozen=True)
class Model:
    corpus: Corpus
    fitted: Arrays

    @classmethod
    def fit(cls, posts: Iterable[Post]) -> "Model":
        corpus = Corpus.of(posts)
        fits = (prefixed(scorer.name, scorer.fit(corpus)) for scorer in SCORERS)
        return cls(corpus, {name: array for fit in fits for name, array in fit.items()})

    def recommender(self, added: Iterable[Part] = (), removed: Collection[int] = ()) -> Recommender:
        """Rank as if the model had been fitted with these posts added and these ids removed."""
        corpus = self.corpus.changed(added, removed)
        scorers = {scorer.name: scorer(corpus, section(scorer.name, self.fitted)) for scorer in SCORERS}
        return Recommender(corpus, scorers)

    def save(self, file: IO[bytes]) -> None:
        arrays = {**prefixed("corpus", self.corpus.to_arrays()), **prefixed("fitted", self.fitted)}
        np.savez(file, allow_pickle=False, format=FORMAT, **arrays)

    @classmethod
    def load(cls, file: IO[bytes]) -> "Model":
        try:
            arrays = dict(np.load(file, allow_pickle=False))
        except (BadZipFile, EOFError, ValueError) as error:
            raise UnreadableModelError(str(error)) from error
        if arrays.get("format") != FORMAT:
            raise UnreadableModelError(f"Format {arrays.get('format')} is not {FORMAT}.")
        return cls(Corpus.from_arrays(section("corpus", arrays)), section("fitted", arrays))
