"""Working out what a text is about, with whichever of the sentence model and the knowledge pack there is."""

from collections.abc import Collection
from functools import cached_property
from itertools import islice

import numpy as np

from recommender.about import About, Space, compact
from recommender.content.embedder import embed
from recommender.content.sentences import SentenceModel
from recommender.knowledge.annotation import Ranks, best_first
from recommender.knowledge.dbpedia import DBpedia, embedded
from recommender.knowledge.pack import Pack
from recommender.knowledge.wikifier import LocalWikifier

MAX_CONCEPTS = 30
MAIN_CONCEPTS = 3
"""Those whose features stand for the text's."""
TITLE_WEIGHT = 0.8
"""In the meaning of a long text, where it would else be lost."""
_SHORT, _LONGEST = 400, 200_000


class Reader:
    def __init__(self, model: SentenceModel | None = None, pack: Pack | None = None) -> None:
        self.model, self.pack = model, pack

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
        named = [] if self.pack is None else self.pack.senses(words.partition("\n")[0])[:1]
        concepts = dict(self.concepts(words, ""))
        if named and "\n" not in words.strip():
            concepts = {}
        concepts |= dict.fromkeys(named, 2 * max(concepts.values(), default=0.5))
        return self.about(best_first(concepts), self.meaning(words, ""), with_features=False)

    def concepts(self, title: str, text: str) -> Ranks:
        return self._annotator.annotate(f"{title}\n{text[:_LONGEST]}") if self._annotator else {}

    def meaning(self, title: str, text: str) -> np.ndarray | None:
        whole = f"{title}\n{text}".strip()
        if self.model is None or not self.model.can_read(whole):
            return None
        vectors = self.model.embed([whole, title if len(text) > _SHORT else ""])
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
            main = list(concepts)[: MAIN_CONCEPTS * with_features]
            features = {feature.key for found in self.graph.features(main).values() for feature in found}
        return About(concepts, sorted(features), {space: v for space, v in vectors.items() if v is not None})
