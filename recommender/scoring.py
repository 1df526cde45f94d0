"""The contract that every method meets. `tests/recommender/test_contract.py` holds each one to it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

import numpy as np

from recommender.knowledge.neighbours import Step
from recommender.query import Interest
from recommender.sparse import Floats
from recommender.view import View


class Link(StrEnum):
    """How a recommended resource is tied to the query."""

    WORDS = "words"
    """It shares `words` with `anchor`, or without one with the topic."""
    CONCEPTS = "concepts"
    """It shares `concepts` with `anchor`, or without one with the topic."""
    MEANING = "meaning"
    NEAR_CONCEPTS = "near_concepts"
    """Its vector, the sentence model's or EMBEDD-ER's, is near that of `anchor` or of the topic."""
    PATH = "path"
    """It is about the last concept of `path`, and `anchor` or the topic is about the first."""
    TAG = "tag"
    """It has `tag`, and so has `anchor`."""
    OWN_TAG = "own_tag"
    """It has `tag`, which the learner uses."""
    TOPIC_TAG = "topic_tag"
    """It has `tag`, which the topic names."""
    RULE = "rule"
    """It has `tag`, which most people use who use the tags `causes`, as the learner does."""
    SAVER = "saver"
    """`user` saved it, and also saved `anchor`."""
    TAGGER = "tagger"
    """`user` saved it, and uses `tag`, which the learner uses or the topic names."""
    FRIEND = "friend"
    TEAMMATE = "teammate"
    """`user` saved it, and is the learner's friend, or in a group with them."""
    FILED = "filed"
    """`user` filed it in `activity`."""
    USED_WITH = "used_with"
    """Learners open it in the same sittings as `anchor`, or among the same resources."""
    OPENED_NEXT = "opened_next"
    """Learners went straight from `anchor`, which is in the current sitting, to it."""
    POPULAR = "popular"
    """It is saved often."""
    FEATURED = "featured"
    """The site's admins feature it, or its domain."""


@dataclass(frozen=True)
class Evidence:
    link: str
    posts: tuple[int, ...]
    """The posts that make it true. It may be shown only to somebody who can still see them all."""
    anchor: int | None = None
    """A resource from the query: a seed, one of the learner's, or one of the sitting."""
    words: tuple[str, ...] = ()
    tag: int | None = None
    user: int | None = None
    causes: tuple[int, ...] = ()
    activity: int | None = None
    concepts: tuple[str, ...] = ()
    path: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Scores:
    values: Floats
    """By node: higher is better, and NaN means no evidence. Only resources' values count."""
    explain: Callable[[int], Evidence | None]
    """What did most for this node's score, or None if that is too indirect to state."""
    coverage: float = 1.0
    """The share of the query's weight that the method can use. A blend trusts it that far."""
    is_shown: np.ndarray | None = None
    """By node, whether it is above the floor. A blend shows nothing else, whatever other methods say."""


class Scorer(ABC):
    name: ClassVar[str]
    only_supports: ClassVar[bool] = False
    """In a blend it adds only to what another method found."""

    def __init__(self, view: View) -> None:
        self.view, self.corpus = view, view.corpus

    @abstractmethod
    def score(self, interest: Interest) -> Scores:
        """Deterministic, free of I/O, and safe to call from several threads."""
