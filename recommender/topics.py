"""A map of some resources, on which those that are alike lie together, in groups that have a name.

Groups come from average-link clustering, and places from t-SNE (van der Maaten and Hinton 2008), both on the
default likeness of texts.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from recommender.blend import Recommender
from recommender.corpus import Kind
from recommender.sparse import Floats, Ints
from recommender.words import without_parts

MOST_RESOURCES, MOST_TOPICS = 120, 12
SPACING = 0.068
"""The least distance between two places, on a map of 1 by 1."""
_NAMES, _TOGETHER = 2, 0.4
_NAMED_SHARE = 0.45
"""Of a group's resources must have what it is named after."""


class Place(NamedTuple):
    resource: int
    x: float
    y: float


class Topic(NamedTuple):
    names: list[str]
    """What its resources have in common more than the others: concepts or, failing those, words."""
    are_concepts: bool
    places: list[Place]


def topics_of(
    recommender: Recommender, resources: Sequence[int], without: Collection[str] = ()
) -> list[Topic]:
    """The largest first. The same resources always give the same map."""
    corpus = recommender.corpus
    nodes = np.array(corpus.nodes_of(Kind.RESOURCE, sorted(resources)), dtype=np.int64)
    if not len(nodes):
        return []
    points = _as_points(np.round(recommender.content.among(nodes), 6))
    groups = _groups(points)
    # A group is drawn in one piece if belonging to it counts as a likeness too.
    places = _spaced(_flattened(_as_points(points @ points.T + _TOGETHER * (groups == groups[:, None]))))
    topics = [
        Topic(
            *_names(recommender, nodes, groups == group, without),
            [Place(corpus.id_of(nodes[at]), *places[at].tolist()) for at in np.flatnonzero(groups == group)],
        )
        for group in np.unique(groups)
    ]
    return sorted(topics, key=lambda topic: -len(topic.places))


def _as_points(cosines: Floats) -> Floats:
    """Points that have these cosines, along their principal axes (classical scaling)."""
    lengths = np.sqrt(np.maximum(cosines.diagonal(), 1e-9))
    cosines = cosines / lengths / lengths[:, None]
    np.fill_diagonal(cosines, 1)
    sizes, axes = np.linalg.eigh(
        cosines - cosines.mean(axis=0) - cosines.mean(axis=1, keepdims=True) + cosines.mean()
    )
    return np.pad((axes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1], ((0, 0), (0, 1)))


def _groups(points: Floats) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage

    count = min(MOST_TOPICS, round(len(points) ** 0.6 / 1.1), len(points) // 3)
    return (
        fcluster(linkage(points, "average", "sqeuclidean"), count, "maxclust")
        if count > 1
        else np.ones(len(points), np.int64)
    )


def _flattened(points: Floats) -> Floats:
    """Within the map's edges. t-SNE says little about a handful of points."""
    flat = points[:, :2]
    if len(points) > 12 and flat.std() > 1e-6:
        from sklearn.manifold import TSNE

        options = {
            "perplexity": min(15, len(points) / 4),
            "max_iter": 600,
            "learning_rate": 20,
            "method": "exact",
        }
        flat = TSNE(init=flat / flat.std() * 1e-2, **options).fit_transform(points).astype(float)
    spread = np.ptp(flat, axis=0)
    return 0.5 + 0.8 * (flat - flat.min(axis=0) - spread / 2) / np.where(spread > 1e-6, spread, 1)


def _spaced(places: Floats) -> Floats:
    """Push apart those that would hide each other."""
    turns = np.arange(len(places)) * 2.4
    nudges = 1e-4 * np.column_stack([np.cos(turns), np.sin(turns)])  # Equals need a direction.
    for _ in range(400):
        offsets = (places + nudges)[:, None] - (places + nudges)
        distances = np.linalg.norm(offsets, axis=2) + np.eye(len(places))
        if distances.min() >= SPACING:
            break
        overlaps = np.maximum(1.05 * SPACING - distances, 0) / np.maximum(distances, 1e-9)
        steps = 0.4 * (offsets * overlaps[..., None]).sum(axis=1)
        steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True) / (SPACING / 4), 1)
        places = np.clip(places + steps, SPACING / 2, 1 - SPACING / 2)
    return places


def _names(
    recommender: Recommender, nodes: Ints, is_member: np.ndarray, without: Collection[str]
) -> tuple[list[str], bool]:
    corpus, content = recommender.corpus, recommender.content
    for likeness in (content.concepts, content.words):
        vectors = likeness.vectors(nodes)
        having = (vectors[is_member] > 0).sum(axis=0)
        lead = np.round(is_member @ vectors * having - 0.5 * (~is_member @ vectors), 9)
        shared = np.flatnonzero(
            (lead > 0) & (having >= max(min(2, is_member.sum()), _NAMED_SHARE * is_member.sum()))
        )
        terms = sorted(shared.tolist(), key=lambda at: (-lead[at], likeness.names[at]))
        if likeness is content.words:
            best = terms[: 2 * _NAMES]
            holders = [int(nodes[is_member][vectors[is_member][:, [at]].argmax()]) for at in best]
            words = [corpus.uses_of([at], node)[at][1] for at, node in zip(best, holders, strict=True)]
            return without_parts(words)[:_NAMES], False
        if titles := [corpus.terms[at] for at in terms if corpus.terms[at] not in without]:
            return titles[:_NAMES], True
    return [], False
