"""What to recommend for, in the site's ids, and the same as vectors over one viewer's nodes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recommender.about import NOTHING, About
from recommender.corpus import Kind
from recommender.sparse import Floats, Ints
from recommender.table import Table
from recommender.usage.relations import Relations
from recommender.view import View

HALVED_AFTER_POSTS = 10
HALVED_AFTER_DAYS, LEAST_FOR_AGE = 60, 0.4


class Filing(NamedTuple):
    post: int
    user: int | None
    resource: int
    activity: int


@dataclass(frozen=True)
class Activities:
    """The activities that a viewer may see. No snapshot holds them, since none is for everyone."""

    filings: Sequence[Filing] = ()
    parents: Mapping[int, int] = field(default_factory=dict)
    members: Collection[tuple[int, int]] = ()
    """Pairs of a user and an activity."""


@dataclass(frozen=True)
class Query:
    """Weights are relative to each other, and unknown ids are not errors."""

    viewer: int | None = None
    """Who will read the reasons. Their own saves are no news to them."""
    learner: int | None = None
    learner_weight: float = 1.0
    """The weight of everything that the learner has posted, taken together."""
    friends: Collection[int] = ()
    teammates: Collection[int] = ()
    seeds: Mapping[int, float] = field(default_factory=dict)
    """Resources to find more like. For an activity, those in it."""
    topic: str = ""
    """Its first line is a question or an activity's name, and the rest a description."""
    context: str = ""
    """The names of the activities that it is part of."""
    tags: Collection[int] = ()
    """The tags that the topic names, or that are asked for."""
    about: About = NOTHING
    """The topic's concepts and vectors."""
    topic_weight: float = 1.0
    dislikes: Mapping[int, float] = field(default_factory=dict)
    """Resources to steer away from, each with a strength of up to 1."""
    ratings: Mapping[int, int] = field(default_factory=dict)
    """The stars given in this exploration. They are among the seeds and the dislikes too."""
    activity: int | None = None
    activities: Activities = field(default_factory=Activities)
    """Only the methods that are about activities read these two."""
    usage: Sequence[Relations] = ()
    """Those of the viewer's classes, then the site's."""
    sitting: Sequence[int] = ()
    """The resources opened in the current sitting, oldest first."""

    @property
    def examples(self) -> Collection[int]:
        """The seeds that it began with."""
        return self.seeds.keys() - self.ratings.keys()

    @property
    def is_question(self) -> bool:
        """Whether only its topic, and the ratings since, say what is wanted."""
        return bool(self.topic) and self.learner is None and not self.examples


class Interest:
    """A query, worked out once for all scorers."""

    def __init__(self, view: View, query: Query) -> None:
        self.view, self.query = view, query
        corpus = view.corpus
        self.viewer = corpus.node(Kind.USER, query.viewer)
        self.learner = corpus.node(Kind.USER, query.learner)
        self.posts: Table = corpus.posts_of(self.learner)
        self.seeds = self.by_node(query.seeds)
        self.topic_tags = [node for node in corpus.nodes_of(Kind.TAG, query.tags) if view.ties.spread[node]]

        weights = [
            query.learner_weight * bool(len(self.posts.ids)),
            float(self.seeds.sum()),
            query.topic_weight * bool(query.topic or query.tags),
        ]
        self.learner_share, self.seed_share, self.topic_share = (w / (sum(weights) or 1) for w in weights)

    def without_topic(self) -> "Interest":
        return Interest(self.view, replace(self.query, topic="", tags=(), about=NOTHING))

    def by_node(self, resources: Mapping[int, float]) -> Floats:
        """Leaves out those of which the viewer sees no post."""
        vector = np.zeros(self.view.size)
        for resource, weight in resources.items():
            if (node := self.view.corpus.node(Kind.RESOURCE, resource)) is not None:
                vector[node] = weight
        return vector * self.view.corpus.is_posted

    @cached_property
    def recency(self) -> Floats:
        """For each of the learner's posts, its share of them. It falls with each later post, and with age."""
        days = self.posts.days
        later = len(days) - np.searchsorted(np.sort(days), days, side="right")
        age = (days.max(initial=0) - days) / HALVED_AFTER_DAYS
        weights = (LEAST_FOR_AGE + (1 - LEAST_FOR_AGE) / (1 + age)) / (1 + later / HALVED_AFTER_POSTS)
        return weights / (weights.sum() or 1)

    @cached_property
    def resources(self) -> Floats:
        """By node, the weight of the seeds and of the learner's resources."""
        own = np.bincount(self.posts.resources, self.recency, self.view.size)
        return self.seeds + self.query.learner_weight * own

    @cached_property
    def anchors(self) -> Ints:
        """The nodes that have such a weight, in an order that is the same for every viewer."""
        nodes = np.flatnonzero(self.resources)
        return nodes[np.argsort(self.view.corpus.node_keys[nodes])]

    @cached_property
    def tag_shares(self) -> Floats:
        """Each tag's share of the learner's assignments, of the seeds' and of the topic."""
        view, shares = self.view, np.zeros(self.view.size)
        own = np.bincount(self.posts.tags.indices, minlength=view.size)
        seeded = view.ties.raw.transposed @ self.seeds * view.is_tag
        for counts, share in ((own, self.learner_share), (seeded, self.seed_share)):
            shares += share * counts / (counts.sum() or 1)
        shares[self.topic_tags] += self.topic_share / max(1, len(self.topic_tags))
        return shares
