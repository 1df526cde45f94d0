"""The contract that every method meets. `tests/recommender/test_contract.py` holds each one to it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from recommender.corpus import Corpus, Kind
from recommender.sparse import Arrays, Floats


@dataclass(frozen=True)
class Query:
    """What to recommend for. Weights are relative to each other, and unknown ids are not errors."""

    viewer: int | None = None
    """Who will read the reasons. Their own saves are no news to them."""
    learner: int | None = None
    learner_weight: float = 1.0
    """The weight of everything that the learner has posted, taken together."""
    seeds: Mapping[int, float] = field(default_factory=dict)
    """Resources to find more like."""
    topic: str = ""
    tags: Collection[int] = ()
    """The tags that the topic names."""
    topic_weight: float = 1.0
    dislikes: Mapping[int, float] = field(default_factory=dict)
    """Resources to steer away from, each with a strength of up to 1."""

    def seed_nodes(self, corpus: Corpus) -> dict[int, float]:
        return nodes_of(corpus, self.seeds)


def nodes_of(corpus: Corpus, resources: Mapping[int, float]) -> dict[int, float]:
    nodes = ((corpus.node(Kind.RESOURCE, resource), weight) for resource, weight in resources.items())
    return {node: weight for node, weight in nodes if node is not None}


class Link(StrEnum):
    """How a recommended resource is tied to the query."""

    WORDS = "words"
    """It shares `words` with `anchor`, or without one with the topic."""
    TAG = "tag"
    """It has `tag`, and so has `anchor`."""
    OWN_TAG = "own_tag"
    """It has `tag`, which the learner uses."""
    TOPIC_TAG = "topic_tag"
    """It has `tag`, which the topic names."""
    SAVER = "saver"
    """`user` saved it, and also saved `anchor`."""
    TAGGER = "tagger"
    """`user` saved it, and uses `tag`, which the learner uses or the topic names."""


@dataclass(frozen=True)
class Evidence:
    link: str
    posts: tuple[int, ...]
    """The posts that make it true. It may be shown only to somebody who can still see them all."""
    anchor: int | None = None
    """A resource from the query: a seed, or one of the learner's."""
    words: tuple[str, ...] = ()
    tag: int | None = None
    user: int | None = None


@dataclass(frozen=True)
class Scores:
    values: Floats
    """By node: higher is better, and NaN means no evidence. Only resources' values count."""
    explain: Callable[[int], Evidence | None]
    """What did most for this node's score, or None if that is too indirect to state."""


class Scorer(Protocol):
    name: str

    @staticmethod
    def fit(corpus: Corpus) -> Arrays:
        """Do the slow work on the corpus's base. The result is stored in the snapshot."""

    def __init__(self, corpus: Corpus, fitted: Arrays) -> None:
        """Correct what was fitted for the corpus's added and removed posts."""

    def score(self, query: Query) -> Scores:
        """Deterministic, free of I/O, and safe to call from several threads."""
