"""The peers of a round: BM25, Rocchio's relevance feedback, and ASReview's default model."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from Stemmer import Stemmer

from benchmarks.judged import Collection, Rounds

Scorer = Callable[[str, list[int], np.ndarray], np.ndarray]
"""From a question, the rows that were rated and whether each was liked, to a score for each row."""


class Peers:
    def __init__(self, collection: Collection) -> None:
        self._texts = collection.texts
        split, stemmer = CountVectorizer(stop_words="english").build_analyzer(), Stemmer("english")
        documents = [f"{text['title']} {text['text']}" for text in self._texts]
        self._tfidf = TfidfVectorizer(analyzer=lambda text: stemmer.stemWords(split(text)), sublinear_tf=True)
        self._vectors = self._tfidf.fit_transform(documents)
        counts = CountVectorizer.transform(self._tfidf, documents).tocsr()
        lengths, spread = np.ravel(counts.sum(axis=1)), np.bincount(counts.indices)
        counts.data /= counts.data + np.repeat(0.3 + 0.9 * lengths / lengths.mean(), np.diff(counts.indptr))
        self._bm25 = counts.multiply(np.log1p((len(documents) - spread + 0.5) / (spread + 0.5))).tocsr()

    def rounds(self, scorer: Scorer, question: str) -> Rounds:
        """Each begins with BM25's round."""
        rated, liked = list[int](), list[bool]()
        while True:
            scores = (scorer if rated else self.bm25)(question, rated, np.array(liked))
            scores[rated] = -np.inf
            best = np.argsort(-scores, kind="stable")[:10].tolist()
            rated += best
            liked += yield [self._texts[row]["url"] for row in best]

    def bm25(self, question: str, rated: list[int], liked: np.ndarray) -> np.ndarray:
        scores: np.ndarray = self._bm25 @ (self._tfidf.transform([question]).toarray()[0] > 0)
        return scores

    def rocchio(self, question: str, rated: list[int], liked: np.ndarray) -> np.ndarray:
        weights = np.where(liked, 0.75 / liked.sum(), -0.15 / max(1, (~liked).sum()))
        wanted = self._tfidf.transform([question]).toarray()[0] + weights @ self._vectors[rated]
        scores: np.ndarray = self._vectors @ np.maximum(wanted, 0)
        return scores

    def asreview(self, question: str, rated: list[int], liked: np.ndarray) -> np.ndarray:
        """It needs both kinds of rating, so Rocchio stands in until there are."""
        if liked.all():
            return self.rocchio(question, rated, liked)
        cycle, features = self._asreview
        cycle.fit(features[rated], liked.astype(int))
        return -np.argsort(cycle.rank(features)).astype(float)

    @cached_property
    def _asreview(self) -> tuple[Any, Any]:
        import pandas
        from asreview.learner import ActiveLearningCycle
        from asreview.models.models import get_ai_config

        cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
        return cycle, cycle.transform(pandas.DataFrame(self._texts).rename(columns={"text": "abstract"}))
