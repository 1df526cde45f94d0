"""All the data of an experiment, and the queries that the site would make of it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from recommender import explore
from recommender.about import NOTHING, About
from recommender.corpus import Post
from recommender.query import Activities, Query


@dataclass(frozen=True)
class Folksonomy:
    posts: Sequence[Post]
    friends: Mapping[int, Collection[int]] = field(default_factory=dict)
    teammates: Mapping[int, Collection[int]] = field(default_factory=dict)
    activities: Activities = field(default_factory=Activities)
    """Its filings are oldest first."""
    topics: Mapping[int, tuple[str, Sequence[int], About]] = field(default_factory=dict)
    """Each activity's words, the tags that they name, and what they are about."""

    @cached_property
    def posts_of(self) -> Mapping[int, Sequence[Post]]:
        """By user, in the order of their ids."""
        posts = defaultdict(list)
        for post in self.posts:
            if post.user is not None:
                posts[post.user].append(post)
        return dict(sorted(posts.items()))

    def owned(self, user: int) -> set[int]:
        return {post.resource for post in self.posts_of.get(user, ())}

    def user_query(self, user: int) -> Query:
        query = explore.profile_query(user, len(self.posts_of.get(user, ())), {})
        people = {"friends": self.friends.get(user, ()), "teammates": self.teammates.get(user, ())}
        return replace(query, viewer=user, activities=self.activities, **people)  # type: ignore[arg-type]

    def tag_query(self, tag: int, label: str = "") -> Query:
        return Query(topic=label, tags=[tag], activities=self.activities)

    def filed_in(self, activity: int) -> list[int]:
        """In it and its parts, the latest first."""
        return list(dict.fromkeys(reversed(self._filed.get(activity, []))))

    def activity_query(self, activity: int) -> Query:
        query = explore.subject_query(self.filed_in(activity), *self.topics.get(activity, ("", (), NOTHING)))
        return replace(query, activity=activity, activities=self.activities)

    @cached_property
    def _filed(self) -> Mapping[int, list[int]]:
        filed = defaultdict(list)
        for filing in self.activities.filings:
            above: int | None = filing.activity
            while above is not None:
                filed[above].append(filing.resource)
                above = self.activities.parents.get(above)
        return filed

    @cached_property
    def most_saved(self) -> list[int]:
        """Resources, as the site offers them where a profile finds too few."""
        counts = Counter(post.resource for post in self.posts)
        return sorted(counts, key=lambda resource: (-counts[resource], resource))
