"""Classes of thirty, drawn from a larger data set."""

import random
from dataclasses import replace

from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.splits import LEAST_POSTS

SIZE = 30


def draw_class(data: Folksonomy, seed: int) -> list[int]:
    """Strangers for an odd seed, and for an even one a circle of friends, as far as that goes."""
    rng = random.Random(seed)
    active = [user for user, posts in data.posts_of.items() if len(posts) >= LEAST_POSTS]
    members: list[int] = []
    while len(members) < SIZE:
        known = (
            {friend for member in members for friend in data.friends.get(member, ())} if seed % 2 == 0 else ()
        )
        free = [user for user in active if user not in members]
        members.append(rng.choice([user for user in free if user in known] or free))
    return sorted(members)


def alone(data: Folksonomy, members: list[int]) -> Folksonomy:
    """What these people see if they share with nobody else."""
    teammates = {user: [other for other in members if other != user] for user in members}
    return replace(data, posts=[post for post in data.posts if post.user in teammates], teammates=teammates)
