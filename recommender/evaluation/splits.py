"""Hiding the later posts, to see whether the earlier ones foretell them."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from recommender.corpus import Post
from recommender.evaluation.folksonomy import Folksonomy

HIDDEN_SHARE = 0.2
LEAST_POSTS = 5


@dataclass(frozen=True)
class Split:
    train: Folksonomy
    hidden: Mapping[int, set[int]]
    """By user, the resources that they go on to save. Both are known to `train`."""

    @classmethod
    def hiding(cls, data: Folksonomy, posts: Collection[Post]) -> "Split":
        """Their filings go with them."""
        ids = {post.id for post in posts}
        filings = [filing for filing in data.activities.filings if filing.post not in ids]
        kept = [post for post in data.posts if post.id not in ids]
        return cls.of(replace(data, posts=kept, activities=replace(data.activities, filings=filings)), posts)

    @classmethod
    def of(cls, train: Folksonomy, later: Collection[Post]) -> "Split":
        known, hidden = {post.resource for post in train.posts}, defaultdict(set)
        for post in later:
            if post.user is not None and post.user in train.posts_of and post.resource in known:
                hidden[post.user].add(post.resource)
        return cls(train, dict(sorted(hidden.items())))


def by_user(data: Folksonomy) -> Split:
    """Each user with five posts or more loses the latest fifth. One day's go in a fixed random order."""
    hidden: list[Post] = []
    for number, posts in enumerate(data.posts_of.values()):
        if len(posts) >= LEAST_POSTS:
            ordered = sorted(posts, key=lambda post: (post.day, _lot(number, post.resource)))
            hidden += ordered[-math.ceil(HIDDEN_SHARE * len(posts)) :]
    return Split.hiding(data, hidden)


def by_time(data: Folksonomy) -> Split:
    """One cut for everybody: the latest fifth of the posts, and all of the day on which it begins."""
    saves = [post for post in data.posts if post.user is not None]
    days = sorted(post.day for post in saves)
    cut = days[int((1 - HIDDEN_SHARE) * len(days))] if days else 0
    return Split.hiding(data, [post for post in saves if post.day >= cut])


def _lot(*numbers: int) -> bytes:
    return hashlib.sha256(repr(numbers).encode()).digest()
