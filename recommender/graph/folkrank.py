"""FolkRank (Hotho, Jäschke, Schmitz and Stumme 2006).

A `Walk` over the `folksonomy` restarts at the query's user, tags and resources. The score is
w(p) − w(uniform): how much more of the walk a node gets than it would for anybody. Negative scores
are normal. Nodes that the walk does not reach have none.
"""

from functools import partial

import numpy as np

from recommender.explain import own_tag
from recommender.graph.walk import Walk
from recommender.query import Interest
from recommender.scoring import Evidence, Link, Scorer, Scores
from recommender.sparse import Floats, Ints

_NEIGHBOURS_TRIED = 8


class FolkRank(Scorer):
    name = "folkrank"

    def score(self, interest: Interest) -> Scores:
        gains = self.view.walk.gains(preference_of(interest))
        return Scores(gains, partial(trace_back, interest, gains))


def preference_of(interest: Interest) -> Floats:
    preference = interest.seeds.copy()
    preference[interest.topic_tags] = interest.query.topic_weight / max(1, len(interest.topic_tags))
    if interest.learner is not None:
        preference[interest.learner] = interest.query.learner_weight
    return preference


def trace_back(interest: Interest, gains: Floats, resource: int) -> Evidence | None:
    """Follow the edges that carried most of a score, for at most two steps, to what the learner knows."""
    walk = interest.view.walk
    own_tags = interest.posts.tags.indices
    known = np.concatenate([interest.anchors, own_tags, interest.topic_tags])
    sources = partial(_sources, walk, interest.view.corpus.node_keys, gains)
    for neighbour in sources(resource)[:_NEIGHBOURS_TRIED].tolist():
        anchors = sources(neighbour, among=known[known != resource])
        anchor = int(anchors[0]) if len(anchors) else None
        if interest.view.is_user[neighbour]:
            evidence = _through_user(interest, resource, neighbour, anchor)
        elif (
            neighbour in own_tags
            and neighbour not in interest.topic_tags
            and (anchor is None or not interest.seeds[anchor])
        ):
            evidence = own_tag(interest, resource, neighbour)
        else:
            evidence = _through_tag(interest, resource, neighbour, anchor)
        if evidence:
            return evidence
    return None


def _sources(walk: Walk, keys: Ints, gains: Floats, node: int, among: Ints | None = None) -> Ints:
    """A node's neighbours, those that passed it most first."""
    neighbours, weights = walk.edges.row(node)
    if among is not None:
        kept = np.isin(neighbours, among)
        neighbours, weights = neighbours[kept], weights[kept]
    passed = weights * np.nan_to_num(gains[neighbours]) * walk.per_edge[neighbours]
    return neighbours[np.lexsort((keys[neighbours], -np.round(passed, 10)))]


def _through_tag(interest: Interest, resource: int, tag: int, anchor: int | None) -> Evidence | None:
    corpus = interest.view.corpus
    if tag in interest.topic_tags:
        return Evidence(
            Link.TOPIC_TAG, (corpus.post_with(resource=resource, tag=tag),), tag=corpus.id_of(tag)
        )
    if anchor is None:
        return None
    posts = tuple(corpus.post_with(resource=node, tag=tag) for node in (resource, anchor))
    return Evidence(Link.TAG, posts, tag=corpus.id_of(tag), anchor=corpus.id_of(anchor))


def _through_user(interest: Interest, resource: int, user: int, anchor: int | None) -> Evidence | None:
    corpus = interest.view.corpus
    if anchor is None or user == interest.viewer:
        return None
    post, user_id = corpus.post_with(user=user, resource=resource), corpus.id_of(user)
    if interest.view.is_tag[anchor]:
        posts = (post, corpus.post_with(user=user, tag=anchor))
        return Evidence(Link.TAGGER, posts, user=user_id, tag=corpus.id_of(anchor))
    posts = (post, corpus.post_with(user=user, resource=anchor))
    return Evidence(Link.SAVER, posts, user=user_id, anchor=corpus.id_of(anchor))
