"""FolkRank (Hotho, Jäschke, Schmitz and Stumme 2006).

Each tag assignment adds 1 to the edges user–tag, tag–resource and user–resource. With P the
adjacency matrix with rows scaled to sum 1, w(p) is the fixed point of

    w = d·Pᵀw + (1 − d)·p

and the score is w(p) − w(uniform): how much more of the walk a node gets than it would for anybody.
Negative scores are normal. Nodes that the walk does not reach have none.

We depart from the paper twice. A post without tags adds 1 to user–resource, since learners often
save without tagging. A catalogue entry has no user, so it adds only tag–resource.
"""

from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from recommender.corpus import Corpus, Kind, Table
from recommender.scoring import Evidence, Link, Query, Scores
from recommender.sparse import (
    ABSENT,
    Arrays,
    Floats,
    Ints,
    Patched,
    from_arrays,
    reciprocal,
    summed,
    to_arrays,
)

DAMPING = 0.7
TOLERANCE = 1e-6
"""The walk stops when a step changes w by less than this, in the L1 norm."""
_NEIGHBOURS_TRIED = 8


class FolkRank:
    name = "folkrank"

    @staticmethod
    def fit(corpus: Corpus) -> Arrays:
        return to_arrays("edges", _edges(corpus.base, len(corpus.nodes)))

    def __init__(self, corpus: Corpus, fitted: Arrays) -> None:
        size = len(corpus.nodes)
        patch = _edges(corpus.added, size) - _edges(corpus.removed, size)
        self.corpus = corpus
        self.edges = Patched(from_arrays("edges", fitted), patch)
        self.per_edge = reciprocal(self.edges @ np.ones(size))
        self.connected = self.per_edge > 0

    def walk(self, preference: Floats) -> Floats:
        """w(p), for p in proportion to the preference of the nodes that have edges."""
        preference = preference * self.connected
        if not preference.any():
            return preference
        weights: Floats = preference / preference.sum()
        restart = (1 - DAMPING) * weights
        while True:
            previous, weights = weights, DAMPING * (self.edges @ (weights * self.per_edge)) + restart
            if np.abs(weights - previous).sum() < TOLERANCE:
                return weights

    @cached_property
    def baseline(self) -> Floats:
        return self.walk(np.ones(len(self.connected)))

    def score(self, query: Query) -> Scores:
        start = _Start(self, query)
        weights = self.walk(start.preference)
        gain = weights - self.baseline if weights.any() else weights
        values = np.where((weights > 0) & self.connected, gain, np.nan)
        return Scores(values, partial(self._explain, start, gain * self.per_edge))

    def _explain(self, start: "_Start", outflow: Floats, resource: int) -> Evidence | None:
        """Trace the score back along the edges that carried most of it, for at most two steps."""
        for neighbour in self._sources(resource, outflow)[:_NEIGHBOURS_TRIED].tolist():
            behind = self._sources(neighbour, outflow)
            anchors = behind[start.is_anchor[behind] & (behind != resource)]
            anchor = int(anchors[0]) if len(anchors) else None
            if self.corpus.kinds[neighbour] == Kind.TAG:
                evidence = self._through_tag(start, resource, neighbour, anchor)
            else:
                evidence = self._through_user(start, resource, neighbour, anchor)
            if evidence:
                return evidence
        return None

    def _sources(self, node: int, outflow: Floats) -> Ints:
        """A node's neighbours, those that passed it most first."""
        neighbours, weights = self.edges.row(node)
        return neighbours[
            np.lexsort((self.corpus.node_keys[neighbours], -np.round(weights * outflow[neighbours], 12)))
        ]

    def _through_tag(self, start: "_Start", resource: int, tag: int, anchor: int | None) -> Evidence | None:
        corpus = self.corpus
        if anchor is None and not start.is_anchor[tag]:
            return None
        post, tag_id = corpus.post_with(resource=resource, tag=tag), corpus.id_of(tag)
        if tag in start.topic_tags:
            return Evidence(Link.TOPIC_TAG, (post,), tag=tag_id)
        if anchor is None or (start.is_anchor[tag] and not start.preference[anchor]):
            return Evidence(Link.OWN_TAG, (post, corpus.post_with(user=start.learner, tag=tag)), tag=tag_id)
        posts = (post, corpus.post_with(resource=anchor, tag=tag))
        return Evidence(Link.TAG, posts, tag=tag_id, anchor=corpus.id_of(anchor))

    def _through_user(self, start: "_Start", resource: int, user: int, anchor: int | None) -> Evidence | None:
        corpus = self.corpus
        if anchor is None or user == start.viewer:
            return None
        post, user_id = corpus.post_with(user=user, resource=resource), corpus.id_of(user)
        if corpus.kinds[anchor] == Kind.TAG:
            posts = (post, corpus.post_with(user=user, tag=anchor))
            return Evidence(Link.TAGGER, posts, user=user_id, tag=corpus.id_of(anchor))
        posts = (post, corpus.post_with(user=user, resource=anchor))
        return Evidence(Link.SAVER, posts, user=user_id, anchor=corpus.id_of(anchor))


class _Start:
    """Where a query's walk begins, and the tags and resources that the learner would recognise as theirs."""

    def __init__(self, scorer: FolkRank, query: Query) -> None:
        corpus = scorer.corpus
        self.viewer = corpus.node(Kind.USER, query.viewer)
        self.learner = corpus.node(Kind.USER, query.learner)
        tags = (corpus.node(Kind.TAG, tag) for tag in query.tags)
        self.topic_tags = {node for node in tags if node is not None and scorer.connected[node]}

        self.preference = np.zeros(len(corpus.nodes))
        for node, weight in query.seed_nodes(corpus).items():
            self.preference[node] = weight
        for node in self.topic_tags:
            self.preference[node] = query.topic_weight / len(self.topic_tags)
        self.is_anchor = self.preference > 0
        if self.learner is not None:
            self.preference[self.learner] = query.learner_weight
            self.is_anchor[scorer.edges.row(self.learner)[0]] = True


def _edges(posts: Table, size: int) -> csr_array:
    tags_per_post = np.diff(posts.tags.indptr)
    tags = posts.tags.indices
    taggers, tagged = np.repeat(posts.users, tags_per_post), np.repeat(posts.resources, tags_per_post)
    sources = np.concatenate([taggers, tags, posts.users])
    targets = np.concatenate([tags, tagged, posts.resources])
    weights = np.concatenate([np.ones(2 * len(tags)), np.maximum(tags_per_post, 1)])
    known = sources != ABSENT
    one_way = summed(sources[known], targets[known], weights[known], (size, size))
    return (one_way + one_way.T).tocsr()
