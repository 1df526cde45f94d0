"""What somebody can restore, with each undone import folded into one entry."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404

from crokodil.accounts.models import Group, User
from crokodil.core.text import caseless
from crokodil.exchange.models import Import
from crokodil.library.activities import restorable_by, restore_branch
from crokodil.library.groups import restorable_groups
from crokodil.library.models import Activity
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import matching

Named = TypeVar("Named", Activity, Group)
Things = TypeVar("Things", bound=QuerySet)


class UndoneImport(NamedTuple):
    job: Import
    posts: int
    """How many of the posts that the undo deleted are still deleted."""


@dataclass(frozen=True)
class Deleted:
    """What a user has deleted, or what undoing one import has. A search looks inside undone imports too."""

    user: User
    words: str = ""
    undone: Import | None = None

    @classmethod
    def of(cls, user: User, q: str = "", undone: int | None = None) -> "Deleted":
        """Take the filters as pages and the API name them. Anything but an undone import of theirs is 404."""
        imports = user.imports.exclude(undone_at=None)
        return cls(user, q, get_object_or_404(imports, pk=undone) if undone else None)

    @cached_property
    def posts(self) -> PostQuerySet:
        """The latest first."""
        posts = self._narrowed(self.user.posts.deleted())
        return matching(self.user, posts, self.words).order_by("-deleted_at", "-pk")

    @cached_property
    def activities(self) -> list[Activity]:
        return self._named(self._narrowed(restorable_by(self.user)))

    @cached_property
    def groups(self) -> list[Group]:
        return [] if self.undone else self._named(restorable_groups(self.user))

    @cached_property
    def imports(self) -> list[UndoneImport]:
        """The folded ones, as long as they hold anything."""
        if not self._folded:
            return []
        posts = self.user.posts.filter(deleted_at__in=self._folded).order_by().values_list("deleted_at")
        counts = dict(posts.annotate(Count("pk")))
        held = {*counts, *restorable_by(self.user).values_list("deleted_at", flat=True)}
        return [UndoneImport(job, counts.get(at, 0)) for at, job in self._folded.items() if at in held]

    def restore_activities(self) -> tuple[int, list[str]]:
        """Restore the activities of an undone import. Return how many, and why the others stay deleted."""
        restored, refusals = 0, []
        for activity in self.activities if self.undone else ():
            try:
                restore_branch(activity)
                restored += 1
            except ValidationError as error:
                refusals += error.messages
        return restored, refusals

    @cached_property
    def _folded(self) -> dict[datetime, Import]:
        """All that an undo deletes has one time of deletion, which nothing else has."""
        if self.undone or self.words:
            return {}
        undone = self.user.imports.exclude(undone_at=None).order_by("-undone_at")
        return {job.undone_at: job for job in undone.only("owner", "name", "undone_at") if job.undone_at}

    def _narrowed(self, things: Things) -> Things:
        if self.undone:
            return things.filter(deleted_at=self.undone.undone_at)
        return things.exclude(deleted_at__in=self._folded)

    def _named(self, things: QuerySet[Named]) -> list[Named]:
        words = caseless(self.words).split()
        latest = things.order_by("-deleted_at", "pk")
        return [thing for thing in latest if all(word in caseless(thing.name) for word in words)]
