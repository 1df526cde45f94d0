"""Changing and deleting many of one's posts at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.wording import grouped
from crokodil.library.bulk_edits import MAX_POSTS, change_many
from crokodil.library.changes import Change
from crokodil.library.models import Activity, Post
from crokodil.library.tags import TypedTag, distinct, identities_named
from crokodil.usage.actions import MAX_AT_ONCE, growth
from crokodil.usage.scopes import record


@dataclass(frozen=True)
class Amendment:
    tags: Sequence[TypedTag] = ()
    remove_tags: Sequence[str] = ()
    """As typed into the filter: one without a type stands for every type."""
    activity: Activity | None = None
    take_out_of: Activity | None = None
    """With its parts."""
    audience: str = ""

    @cached_property
    def _unwanted(self) -> set[tuple[str, str]]:
        named = {identity for typed in self.remove_tags for identity in identities_named(typed)}
        return named - {tag.identity for tag in self.tags}

    @cached_property
    def _left(self) -> set[int]:
        if not self.take_out_of:
            return set()
        return set(Activity.objects.at_or_below(self.take_out_of).live().values_list("pk", flat=True))

    def apply(self, change: Change) -> bool:
        """Return False, and change nothing, if the post has no room for the tags."""
        tags = distinct([*(tag for tag in change.tags if tag.identity not in self._unwanted), *self.tags])
        if len(tags) > Post.MAX_TAGS:
            return False
        change.tags = tags
        change.activities -= self._left
        if self.activity:
            change.activities.add(self.activity.pk)
        change.post.audience = self.audience or change.post.audience
        return True


class Amended(NamedTuple):
    changed: int
    unchanged: int
    """How many were like that already."""
    refused: int
    """How many had no room for the tags."""


def amend_posts(owner: User, ids: Sequence[int], amendment: Amendment) -> Amended:
    """Change those of these posts that are the owner's. A great many leave no events, like an import."""
    outcomes: Counter[str] = Counter()

    def amend(changes: list[Change]) -> None:
        for change in changes:
            if amendment.apply(change):
                outcomes["changed" if change.is_edited else "unchanged"] += 1
            else:
                outcomes["refused"] += 1
        if len(ids) <= MAX_AT_ONCE:
            record(event for change in changes for event in growth(change))

    change_many(owner, owner.posts.live(), bounded(ids), amend)
    return Amended(outcomes["changed"], outcomes["unchanged"], outcomes["refused"])


def delete_posts(owner: User, ids: Sequence[int]) -> tuple[int, datetime]:
    """Return how many that deleted, and the time of deletion, which they alone have."""
    now = timezone.now()

    def delete(changes: list[Change]) -> None:
        for change in changes:
            change.post.deleted_at = now

    return change_many(owner, owner.posts.live(), bounded(ids), delete), now


def bounded(ids: Sequence[int]) -> Sequence[int]:
    if len(ids) > MAX_POSTS:
        raise ValidationError(
            _("At most %s posts can be changed at once. Narrow the list.") % grouped(MAX_POSTS)
        )
    return ids
