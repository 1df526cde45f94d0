"""The rows of the paper's table: ways of turning a text into a vector."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.feature_extraction import DictVectorizer

from recommender.content.embedder import embed
from recommender.content.sentences import SentenceModel
from recommender.evaluation.texts.space import Matrix, Space
from recommender.evaluation.texts.studies import Sample
from recommender.knowledge.annotation import Ranks
from recommender.knowledge.pack import Pack
from recommender.knowledge.wikifier import LocalWikifier
from recommender.sparse import Ints
from recommender.words import is_telling, split_words, stem

VectorOf = Callable[[str], np.ndarray | None]
_REPORTED_EVERY = 250


@dataclass(frozen=True)
class Representation:
    name: str
    vectors: Matrix
    """A row for each text; zeros where it has no vector."""
    pictured: bool = True

    @property
    def empty(self) -> int:
        return int((abs(self.vectors).sum(axis=1) == 0).sum())

    def space(self, train: Ints) -> Space:
        """Of all the texts, with whatever has to be fitted taken from `train` alone."""
        return Space(self.vectors)


class Words(Representation):
    """The site's own TF-IDF, (1 + ln c) · ln(1 + N/n). The paper's was first squeezed through t-SNE."""

    def space(self, train: Ints) -> Space:
        """A stem that only one training text has is left out: it links no two, and slows the classifiers."""
        texts = (self.vectors[train] > 0).sum(axis=0)
        if not len(shared := np.flatnonzero(texts > 1)):
            return Space(np.zeros((self.vectors.shape[0], 1)))
        return Space(self.vectors[:, shared] @ diags_array(np.log1p(len(train) / texts[shared])))


class Coverage(NamedTuple):
    """How much of what was found in the texts has a vector in the pack."""

    concepts: int
    with_vector: int
    rank_share: float


class Representer:
    """Remembers what it worked out for a text, since studies share texts. Makes the rows that it can."""

    def __init__(
        self, pack: Pack | None, model: SentenceModel | None, progress: Callable[[str], None]
    ) -> None:
        self._pack, self._model, self._progress = pack, model, progress
        self._annotate = cache(LocalWikifier(pack).annotate) if pack else None
        self._described = cache(self._describe)

    def representations(self, samples: Sequence[Sample]) -> Iterator[Representation]:
        if samples[0].recorded is None:
            yield Words("TF-IDF", _sparse([_damped_stems(sample.text) for sample in samples]))
            if self._model:
                yield Representation("Sentence model", self._sentences(self._model, samples))
        if (ranks := self._ranks(samples)) is None:
            return
        if self._pack:
            yield from _embedded("EMBEDD-ER, pack", ranks, self._pack.vector, self._pack.dimensions)
        if self._model:
            self._progress("Embedding the concepts’ descriptions")
            yield from _embedded("EMBEDD-ER, sentence", ranks, self._described, self._model.dimensions)
        yield Representation("Concept weights", _sparse(ranks))

    def coverage(self, samples: Sequence[Sample]) -> Coverage | None:
        if not self._pack:
            return None
        totals = Counter[str]()
        for ranks in self._ranks(samples) or ():
            totals.update(ranks)
        known = [rank for title, rank in totals.items() if self._pack.vector(title) is not None]
        return Coverage(len(totals), len(known), sum(known) / (totals.total() or 1))

    def _ranks(self, samples: Sequence[Sample]) -> list[Ranks] | None:
        if samples[0].recorded is not None:
            return [sample.recorded or {} for sample in samples]
        return [self._annotate(sample.text) for sample in samples] if self._annotate else None

    def _sentences(self, model: SentenceModel, samples: Sequence[Sample]) -> np.ndarray:
        parts = []
        for start in range(0, len(samples), _REPORTED_EVERY):
            self._progress(f"Embedding: {start:,} of {len(samples):,} texts")
            parts.append(model.embed([sample.text for sample in samples[start : start + _REPORTED_EVERY]]))
        return np.concatenate(parts)

    def _describe(self, title: str) -> np.ndarray | None:
        """The paper's “BERT concept vectors”: here, of the title and any first sentence in the pack."""
        summary = self._pack.summary(title) if self._pack else ""
        return self._model.embed([f"{title}. {summary}" if summary else title])[0] if self._model else None


def _embedded(
    name: str, ranks: Sequence[Ranks], vector_of: VectorOf, dimensions: int
) -> Iterator[Representation]:
    for weighted in (True, False):
        means = (embed(found, vector_of, weighted=weighted) for found in ranks)
        vectors = np.array([np.zeros(dimensions) if mean is None else mean for mean in means])
        yield Representation(name if weighted else f"{name}, unweighted", vectors, pictured=weighted)


def _damped_stems(text: str) -> dict[str, float]:
    counts = Counter(stem(word) for word in split_words(text) if is_telling(word))
    return dict(zip(counts, 1 + np.log(list(counts.values())), strict=True))


def _sparse(rows: Sequence[Mapping[str, float]]) -> Matrix:
    return csr_array(DictVectorizer().fit_transform(rows)) if any(rows) else np.zeros((len(rows), 1))
