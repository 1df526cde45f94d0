"""The built-in concept vectors: latent semantic analysis (Deerwester et al. 1990) of what describes them."""

from pathlib import Path

import numpy as np
from scipy import sparse

from recommender.knowledge.building.catalogue import Catalogue
from recommender.knowledge.building.pulse import Pulse
from recommender.knowledge.columns import starts_of
from recommender.knowledge.phrases import encode
from recommender.words import STOP_WORDS

DIMENSIONS = 256
BUCKETS = 1 << 20
TERMS_PER_CONCEPT = 200
FITTED_CONCEPTS = 20_000
FITTED_TERMS = 50_000
BATCH = 5_000


class Descriptions:
    """Each concept's word counts, on disk. Words are hashed into buckets, so no vocabulary grows."""

    def __init__(self, path: Path, catalogue: Catalogue) -> None:
        self._file = path.open("w+b")
        self._concepts = catalogue.concepts
        self._places = np.zeros((len(self._concepts), 2), dtype=np.int64)
        self._frequencies = np.zeros(BUCKETS, dtype=np.int32)

    def close(self) -> None:
        self._file.close()

    def add(self, number: int, words: np.ndarray) -> None:
        concept = self._concepts[number]
        named, _ = encode(" ".join([concept.title, concept.title, concept.summary, *concept.categories]))
        terms, counts = np.unique(np.concatenate([words, named]) % np.uint64(BUCKETS), return_counts=True)
        self._frequencies[terms] += 1
        self._places[number] = self._file.tell(), len(terms)
        self._file.write(np.array([terms, counts], dtype=np.int32).tobytes())

    def idf(self) -> np.ndarray:
        """0 for what cannot relate two concepts: stop words, punctuation, and words that only one has."""
        idf = np.log((len(self._concepts) + 1) / np.maximum(self._frequencies, 1), dtype=np.float32)
        idf[self._frequencies < 2] = 0
        idf[encode(" ".join([*STOP_WORDS, *'.,;:()"!?/¶sai']))[0] % np.uint64(BUCKETS)] = 0
        return idf

    def rows(self, numbers: np.ndarray, idf: np.ndarray) -> sparse.csr_array:
        """The concepts' weightiest terms, as sublinear TF-IDF of length 1."""
        terms, weights = zip(*(self._row(number, idf) for number in numbers), strict=True)
        starts = starts_of(np.array([len(each) for each in terms]))
        return sparse.csr_array(
            (np.concatenate(weights), np.concatenate(terms), starts), (len(numbers), BUCKETS)
        )

    def _row(self, number: int, idf: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        place, length = self._places[number]
        self._file.seek(place)
        terms, counts = np.frombuffer(self._file.read(8 * length), dtype=np.int32).reshape(2, -1)
        weights = (1 + np.log(counts, dtype=np.float32)) * idf[terms]
        best = np.argsort(-weights, kind="stable")[: min(TERMS_PER_CONCEPT, np.count_nonzero(weights))]
        return terms[best], weights[best] / np.linalg.norm(weights[best])


def lsa_vectors(
    catalogue: Catalogue, descriptions: Descriptions, in_links: np.ndarray, pulse: Pulse
) -> np.ndarray:
    """Of length 1, or 0 where nothing describes a concept."""
    idf = descriptions.idf()
    is_described = np.array(
        [each.is_article or bool(each.categories or each.summary) for each in catalogue.concepts]
    )
    [described] = is_described.nonzero()
    sample = np.sort(described[np.argsort(-in_links[described], kind="stable")[:FITTED_CONCEPTS]])
    terms, axes = pulse.during(lambda: _fit(descriptions.rows(sample, idf)), "Finding the topics")
    vectors = np.zeros((len(catalogue.concepts), axes.shape[1]), dtype=np.float32)
    batches = np.array_split(described, len(described) // BATCH + 1)
    for batch in pulse.over(batches, "Computing vectors, in batches", len(batches)):
        vectors[batch] = unit(descriptions.rows(batch, idf)[:, terms] @ axes)
    return vectors


def _fit(rows: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The terms that are used, and terms × dimensions."""
    from sklearn.utils.extmath import randomized_svd

    uses = np.bincount(rows.indices, minlength=BUCKETS)
    [terms] = uses.nonzero()
    terms = np.sort(terms[np.argsort(-uses[terms], kind="stable")[:FITTED_TERMS]])
    if not len(terms):
        return terms, np.zeros((0, 1), dtype=np.float32)
    dimensions = min(DIMENSIONS, max(rows.shape[0] // 3, 16), rows.shape[0], len(terms))
    # A stub or a bare title has less say in the topics than an article.
    say = np.sqrt(np.diff(rows.indptr) / TERMS_PER_CONCEPT, dtype=np.float32)
    weighted = rows[:, terms].multiply(say[:, None]).tocsr()
    _, strengths, axes = randomized_svd(weighted, dimensions, n_iter=3, random_state=0)
    # Damping the strongest topics, which are the broadest, tells neighbours within a subject apart.
    used = strengths > 1e-3 * strengths[0]
    return terms, np.ascontiguousarray(axes[used].T / np.sqrt(strengths[used]), dtype=np.float32)


def unit(rows: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 1e-6)
