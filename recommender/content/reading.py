"""Working out what a text is about, with whichever of the sentence model and the knowledge pack there is."""

from collections.abc import Collection
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from recommender.about import About, Space, compact
from recommender.content.embedder import embed
from recommender.content.sentences import SentenceModel
from recommender.directions import LENGTH, whole
from recommender.knowledge.annotation import Ranks, best_first
from recommender.knowledge.dbpedia import DBpedia, embedded
from recommender.knowledge.index import ArticleIndex, meaning_of
from recommender.knowledge.naming import named_in, subject_phrase
from recommender.knowledge.pack import Pack
from recommender.knowledge.wikifier import LocalWikifier
from recommender.rounds.questions import subject_words

MAX_CONCEPTS = 30
MAIN_CONCEPTS = 3
"""Those whose features stand for the text's."""
TITLE_WEIGHT = 0.8
"""In the meaning of a long text, where it would else be lost."""
FAR_APART = 0.2
LONGEST_READ = 200_000
_SHORT = 400


class Reader:
    def __init__(self, model: SentenceModel | None = None, pack: Pack | None = None) -> None:
        self.model, self.pack = model, pack
        self.index = None if pack is None else ArticleIndex(pack)
        self.article_meaning = lru_cache(maxsize=20_000)(self._article_meaning)

    @cached_property
    def graph(self) -> DBpedia | None:
        return None if self.pack is None else DBpedia(embedded(self.pack.store), self.pack.edition)

    @cached_property
    def _annotator(self) -> LocalWikifier | None:
        return None if self.pack is None else LocalWikifier(self.pack)

    def read(self, title: str, text: str = "") -> About:
        return self.about(self.concepts(title, text), self.meaning(title, text))

    def topic(self, words: str) -> About:
        """As `read`, but without a question's frame. Words that name a concept mean just that."""
        name, _, description = words.strip().partition("\n")
        named = [] if self.pack is None else named_in(self.pack, name)
        concepts = {} if named and not description else dict(self.concepts(subject_phrase(name), description))
        weight = max(concepts.values(), default=1)
        concepts |= {
            title: weight * (1 if at else 2) for at, title in enumerate(named[: 1 if description else None])
        }
        return self.about(best_first(concepts), self._topic_meaning(words, name), with_features=False)

    def _topic_meaning(self, words: str, name: str) -> np.ndarray | None:
        """Lean on the subject where an aspect is asked for: the model finds all "causes of" alike."""
        meaning, subject = self.meaning(words, ""), subject_phrase(name)
        has_aspect = len(subject_words(subject)) < len(subject_words(name))
        if meaning is None or not has_aspect or (bare := self.meaning(subject, "")) is None:
            return meaning
        return compact(whole(meaning.astype(float)) + whole(bare.astype(float)))

    def article(self, title: str, summary: str) -> About:
        """A Wikipedia article is about its concept."""
        return self.about({title: 1}, self.article_meaning(title, summary))

    def vector_of(self, title: str) -> np.ndarray | None:
        return None if self.pack is None else self.pack.vector(title)

    def concept_cosine(self, first: str, second: str) -> float | None:
        """Compare two concepts by the pack's vectors, if both have one."""
        a, b = self.vector_of(first), self.vector_of(second)
        return None if a is None or b is None else float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))

    def is_near(self, concept: str, other: str) -> bool | None:
        """Tell whether the other is among the concepts near this one, or None if the pack cannot say."""
        vector, cosine = self.vector_of(concept), self.concept_cosine(concept, other)
        if self.pack is None or vector is None or cosine is None:
            return None
        return cosine >= self.pack.near_cosine(vector)

    def opening_of(self, title: str, summary: str) -> str:
        """Give the text that an article is searched by: the pack's, or else this summary from elsewhere."""
        return ("" if self.pack is None else self.pack.opening(title)) or summary

    def summary_of(self, title: str) -> str:
        return "" if self.pack is None else self.pack.summary(title)

    def _article_meaning(self, title: str, summary: str) -> np.ndarray | None:
        """Take an article's vector from the index, or else make the same."""
        if self.model is None:
            return None
        stored = None if self.index is None else self.index.meaning(self.model, title)
        vector = meaning_of(self.model, title, self.opening_of(title, summary)) if stored is None else stored
        return vector if vector.any() else None

    def are_far_apart(self, concept: str, title: str, summary: str) -> bool:
        """Whether the sentence model sees nothing of the concept in that article."""
        ours = self.article_meaning(concept, self.summary_of(concept))
        if ours is None or (theirs := self.article_meaning(title, summary)) is None:
            return False
        return bool(whole(ours.astype(float)) @ whole(theirs.astype(float)) < FAR_APART * LENGTH**2)

    def concepts(self, title: str, text: str) -> Ranks:
        return self._annotator.annotate(f"{title}\n{text[:LONGEST_READ]}") if self._annotator else {}

    def meaning(self, title: str, text: str) -> np.ndarray | None:
        both = f"{title}\n{text}".strip()
        if self.model is None or not self.model.can_read(both):
            return None
        vectors = self.model.embed([both, title if len(text) > _SHORT else ""])
        return compact(vectors[0] + TITLE_WEIGHT * vectors[1])

    def about(
        self,
        ranks: Ranks,
        meaning: np.ndarray | None,
        *,
        without: Collection[str] = (),
        with_features: bool = True,
    ) -> About:
        """What follows from a text's concepts, which may be another annotator's."""
        concepts = dict(islice(((t, rank) for t, rank in ranks.items() if t not in without), MAX_CONCEPTS))
        vectors, features = {Space.MEANING.value: meaning}, set()
        if concepts and self.pack is not None and self.graph:
            for space, weighted in ((Space.EMBEDDER, True), (Space.UNWEIGHTED, False)):
                vector = embed(concepts, self.pack.vector, weighted=weighted)
                vectors[space.value] = None if vector is None else compact(vector)
            main = list(concepts)[:MAIN_CONCEPTS] if with_features else []
            features = {feature.key for found in self.graph.features(main).values() for feature in found}
        return About(concepts, sorted(features), {space: v for space, v in vectors.items() if v is not None})
