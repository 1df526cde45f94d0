"""Evidence for the methods whose scores reach a resource through its savers and tags."""

from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from recommender.query import Interest
from recommender.scoring import Evidence, Link
from recommender.sparse import Floats, Ints

_TRIED = 8


class Tracer:
    """`flow` is what each user or tag passes to a resource for each unit of their tie."""

    def __init__(self, interest: Interest, flow: Floats) -> None:
        self._interest, self._flow = interest, flow
        self._view, self._corpus = interest.view, interest.view.corpus

    def strongest(self, resource: int) -> Ints:
        """Its ties that passed it anything, most first."""
        ties, weights = self._view.ties.damped.row(resource)
        passed = np.round(weights * self._flow[ties], 12)
        order = np.lexsort((self._corpus.node_keys[ties], -passed))
        return ties[order[passed[order] > 0]]

    def __call__(self, resource: int) -> Evidence | None:
        """The strongest tie that the query shares."""
        found = (self._through(resource, tie) for tie in self.strongest(resource)[:_TRIED].tolist())
        return next(filter(None, found), None)

    @cached_property
    def _anchor_ties(self) -> csc_array:
        return self._view.ties.damped.rows(self._interest.anchors).tocsc()

    def _anchor(self, resource: int, tie: int) -> int | None:
        """Of the query's other resources with this tie, the one that weighs most."""
        ties = self._anchor_ties
        span = slice(*ties.indptr[tie : tie + 2])
        anchors = self._interest.anchors[ties.indices[span]]
        weights = np.round(self._interest.resources[anchors] * ties.data[span] * (anchors != resource), 12)
        return int(anchors[weights.argmax()]) if weights.any() else None

    def _through(self, resource: int, tie: int) -> Evidence | None:
        corpus, interest = self._corpus, self._interest
        if tie in interest.topic_tags:
            return Evidence(
                Link.TOPIC_TAG, (corpus.post_with(resource=resource, tag=tie),), tag=corpus.id_of(tie)
            )
        if tie == interest.viewer or (anchor := self._anchor(resource, tie)) is None:
            return None
        if self._view.is_user[tie]:
            posts = tuple(corpus.post_with(user=tie, resource=node) for node in (resource, anchor))
            return Evidence(Link.SAVER, posts, anchor=corpus.id_of(anchor), user=corpus.id_of(tie))
        posts = tuple(corpus.post_with(resource=node, tag=tie) for node in (resource, anchor))
        return Evidence(Link.TAG, posts, anchor=corpus.id_of(anchor), tag=corpus.id_of(tie))


def own_tag(interest: Interest, resource: int, tag: int) -> Evidence:
    corpus = interest.view.corpus
    posts = corpus.post_with(resource=resource, tag=tag), interest.posts.first_with(tag)
    return Evidence(Link.OWN_TAG, posts, tag=corpus.id_of(tag))


def through_tags(interest: Interest, flow: Floats, resource: int) -> Evidence | None:
    """As `Tracer`, but a tag that the learner uses is evidence by itself."""
    tracer = Tracer(interest, flow)
    for tag in tracer.strongest(resource)[:1].tolist():
        if tag not in interest.topic_tags and tag in interest.posts.tags.indices:
            return own_tag(interest, resource, tag)
    return tracer(resource)
