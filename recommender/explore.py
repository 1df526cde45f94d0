"""How ratings steer queries: the loop of Beldjoudi and Seridi (2018).

The paper seeds a round from the latest likes and also from the profile. We add the likes to where the
exploration began. One like weighs about as much as a save: in simulation, more than that found less. But
each of the n likes of the latest round weighs n-fold, so that a learner who likes much is followed.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from recommender.about import NOTHING, About
from recommender.query import Query

ROUND_SIZE = 10
LIKED_FROM = 3
SURPRISE = 0.2
"""Unless the learner asks for more or less."""
PROFILE_POSTS = 100
"""A library weighs as much as this many posts at most, so that ratings still move a large one."""
TITLE_POSTS = 1
ACTIVITY_POSTS = 200
"""How many of an activity's latest posts are used."""

Stars = Mapping[int, int]
"""From resource to a rating of 1 to 5. Unrated is not disliked."""


def likes(stars: Stars) -> dict[int, float]:
    return {resource: given - LIKED_FROM + 1 for resource, given in stars.items() if given >= LIKED_FROM}


def dislikes(stars: Stars) -> dict[int, float]:
    return {resource: 1 / given for resource, given in stars.items() if given < LIKED_FROM}


def profile_query(learner: int, posts: int, stars: Stars) -> Query:
    """A learner's saves and likes. A save weighs as much as a rating of 4."""
    return Query(learner=learner, learner_weight=2 * min(max(posts, 1), PROFILE_POSTS), seeds=likes(stars))


def subject_query(
    resources: Sequence[int], topic: str, tags: Collection[int], about: About = NOTHING
) -> Query:
    """An activity's resources, latest first, which weigh as a library does, and its name, as one of them."""
    resources = resources[:ACTIVITY_POSTS]
    each = 2 * min(1, PROFILE_POSTS / max(1, len(resources)))
    seeds = dict.fromkeys(resources, each)
    return Query(seeds=seeds, topic=topic, tags=tags, about=about, topic_weight=2 * TITLE_POSTS)


def next_query(origin: Query, rounds: Sequence[Stars]) -> Query:
    """The query for the round after these, which are in the order of their rating."""
    seeds, disliked = dict(origin.seeds), dict(origin.dislikes)
    for number, stars in enumerate(rounds, 1):
        factor = len(likes(stars)) if number == len(rounds) else 1
        seeds |= {resource: factor * weight for resource, weight in likes(stars).items()}
        disliked |= dislikes(stars)
    ratings = {resource: given for stars in rounds for resource, given in stars.items()}
    return replace(origin, seeds=seeds, dislikes=disliked, ratings=ratings)
