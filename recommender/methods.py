"""The scorers by name, and the weights with which the default blends them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from recommender.collaborative.ease import Ease
from recommender.collaborative.own_tags import OwnTags
from recommender.collaborative.people import Friends, Teammates
from recommender.collaborative.popularity import Popularity, Trend
from recommender.collaborative.rp3beta import RP3Beta
from recommender.collaborative.rules import Rules
from recommender.content.mix import Content
from recommender.content.tfidf import Concepts, TfIdf
from recommender.content.vectors import Embedder, Meaning, UnweightedEmbedder
from recommender.graph.ascore import AScore, GFolkRank
from recommender.graph.folkrank import FolkRank
from recommender.graph.grank import AInheritScore, GRank
from recommender.scoring import Scorer
from recommender.usage.scorer import Usage

_BLENDED: list[type[Scorer]] = [Content, Ease, RP3Beta, OwnTags, FolkRank, Friends, Teammates, Trend]
_OTHERS: list[type[Scorer]] = [Popularity, GFolkRank, AScore, GRank, AInheritScore, Rules]
_LIKENESSES: list[type[Scorer]] = [TfIdf, Meaning, Concepts, Embedder, UnweightedEmbedder]
_ALL: list[type[Scorer]] = [*_BLENDED, *_OTHERS, *_LIKENESSES, Usage]
SCORERS = {scorer.name: scorer for scorer in _ALL}
BLENDED = [scorer.name for scorer in _BLENDED]
USAGE = Usage.name
"""It is blended too, but only where there is usage, and posts cannot teach its weight."""

Weights = Mapping[str, float]

# docs/methods.md says how these were found.
IN_A_CROWD: Weights = {
    "content": 0.5,
    "ease": 1.9,
    "rp3beta": 1.5,
    "tags": 0.2,
    "folkrank": 0.4,
    "friends": 0.7,
    "teammates": 0.4,
    "trend": 0.3,
}
IN_A_CLASS: Weights = {
    "content": 1.2,
    "ease": 2.0,
    "rp3beta": 0.8,
    "tags": 0.1,
    "folkrank": 0.25,
    "friends": 0.4,
    "teammates": 1.0,
    "trend": 0.05,
}
FOR_A_SUBJECT: Weights = {"content": 8.0, "ease": 0.7, "rp3beta": 0.05, "tags": 0.5, "folkrank": 0.05}
USAGE_WEIGHT = 4.0
"""With a sitting; the scorer's coverage lowers it without one. See docs/relations.md."""
CLASS, CROWD = 50, 500
"""Between so many people, the weights for a learner go over from those of a class to those of a crowd."""


@dataclass(frozen=True)
class Recipe:
    """What a site has changed about the blend."""

    learned: Weights | None = None
    """In place of `IN_A_CROWD`."""
    switched_off: Collection[str] = ()

    def weights(self, *, is_for_learner: bool, people: int, has_usage: bool = False) -> Weights:
        weights = FOR_A_SUBJECT
        if is_for_learner:
            crowd = self.learned or IN_A_CROWD
            share = min(1.0, math.log(max(people, CLASS) / CLASS, CROWD / CLASS))
            weights = {
                name: share * crowd.get(name, 0) + (1 - share) * IN_A_CLASS.get(name, 0) for name in BLENDED
            }
        if has_usage:
            weights = {**weights, USAGE: USAGE_WEIGHT}
        return {name: weight for name, weight in weights.items() if weight and name not in self.switched_off}


SHIPPED = Recipe()
