"""How ratings steer queries: the loop of Beldjoudi and Seridi (2018).

The paper seeds a round from the latest likes and also from the profile. We give the latest likes
most of the weight, and leave the rest to earlier likes and to where the exploration began.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from recommender.scoring import Query

ROUND_SIZE = 10
LIKED_FROM = 3
LATEST, EARLIER, ORIGIN = 0.75, 0.125, 0.125
PROFILE_POSTS = 20
"""A library weighs as much as this many posts at most, so that ratings still move a large one."""

Stars = Mapping[int, int]
"""From resource to a rating of 1 to 5. Unrated is not disliked."""


def likes(stars: Stars) -> dict[int, float]:
    return {resource: given - LIKED_FROM + 1 for resource, given in stars.items() if given >= LIKED_FROM}


def dislikes(stars: Stars) -> dict[int, float]:
    return {resource: 1 / given for resource, given in stars.items() if given < LIKED_FROM}


def profile_query(learner: int, posts: int, stars: Stars) -> Query:
    """A learner's saves and likes. A save weighs as much as a rating of 4."""
    return Query(learner=learner, learner_weight=2 * min(posts, PROFILE_POSTS), seeds=likes(stars))


def next_query(origin: Query, rounds: Sequence[Stars]) -> Query:
    """The query for the round after these, which are in the order of their rating."""
    if not rounds:
        return origin
    earlier = {resource: given for stars in rounds[:-1] for resource, given in stars.items()}
    total = sum(origin.seeds.values())
    total += origin.learner_weight if origin.learner is not None else 0
    total += origin.topic_weight if origin.topic else 0
    scale = ORIGIN / (total or 1)
    seeds = {resource: weight * scale for resource, weight in origin.seeds.items()}
    seeds |= _sharing(EARLIER, likes(earlier)) | _sharing(LATEST, likes(rounds[-1]))
    return replace(
        origin,
        seeds=seeds,
        learner_weight=origin.learner_weight * scale,
        topic_weight=origin.topic_weight * scale,
        dislikes={**origin.dislikes, **dislikes(earlier), **dislikes(rounds[-1])},
    )


def _sharing(share: float, weights: Mapping[int, float]) -> dict[int, float]:
    total = sum(weights.values())
    return {resource: share * weight / total for resource, weight in weights.items()}
