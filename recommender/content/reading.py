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
from recommender.knowledge.naming import named_by
from recommender.knowledge.pack import Pack
from recommender.knowledge.wikifier import LocalWikifier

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
        self._article_meaning = lru_cache(maxsize=20_000)(self.meaning)

    @cached_property
    def graph(self) -> DBpedia | None:
        return None if self.pack is None else DBpedia(embedded(self.pack.store), self.pack.edition)

    @cached_property
    def _annotator(self) -> LocalWikifier | None:
        return None if self.pack is None else LocalWikifier(self.pack)

    def read(self, title: str, text: str = "") -> About:
        return self.about(self.concepts(title, text), self.meaning(title, text))

    def topic(self, words: str) -> About:
        """As `read`, but words that name a concept mean just that, in any letter case."""
        name, _, description = words.strip().partition("\n")
        named = [] if self.pack is None else named_by(self.pack, name)
        concepts = {} if named and not description else dict(self.concepts(words, ""))
        weight = max(concepts.values(), default=1)
        concepts |= {
            title: weight * (1 if at else 2) for at, title in enumerate(named[: 1 if description else None])
        }
        return self.about(best_first(concepts), self.meaning(words, ""), with_features=False)

    def article(self, title: str, summary: str) -> About:
        """A Wikipedia article is about its concept."""
        return self.about({title: 1}, self._article_meaning(title, summary))

    def vector_of(self, title: str) -> np.ndarray | None:
        return None if self.pack is None else self.pack.vector(title)

    def are_far_apart(self, concept: str, title: str, summary: str) -> bool:
        """Whether the sentence model sees nothing of the concept in that article."""
        ours = self._article_meaning(concept, "" if self.pack is None else self.pack.summary(concept))
        if ours is None or (theirs := self._article_meaning(title, summary)) is None:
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
