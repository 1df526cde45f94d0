"""What somebody can restore."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from django.db.models import QuerySet

from crokodil.accounts.models import Group, User
from crokodil.core.text import caseless
from crokodil.library.activities import restorable_by
from crokodil.library.groups import restorable_groups
from crokodil.library.models import Activity
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import matching

Named = TypeVar("Named", Activity, Group)


@dataclass(frozen=True)
class Deleted:
    """What a user has deleted."""

    user: User
    words: str = ""

    @classmethod
    def of(cls, user: User, q: str = "") -> "Deleted":
        """Take the filter as pages and the API name it."""
        return cls(user, q)

    @cached_property
    def posts(self) -> PostQuerySet:
        """The latest first."""
        posts = self.user.posts.deleted()
        return matching(self.user, posts, self.words).order_by("-deleted_at", "-pk")

    @cached_property
    def activities(self) -> list[Activity]:
        return self._named(restorable_by(self.user))

    @cached_property
    def groups(self) -> list[Group]:
        return self._named(restorable_groups(self.user))

    def _named(self, things: QuerySet[Named]) -> list[Named]:
        words = caseless(self.words).split()
        latest = things.order_by("-deleted_at", "pk")
        return [thing for thing in latest if all(word in caseless(thing.name) for word in words)]
