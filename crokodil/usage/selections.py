"""Changing, deleting and restoring many of one's posts at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.wording import grouped
from crokodil.library import trash
from crokodil.library.bulk_edits import change_many
from crokodil.library.changes import Change
from crokodil.library.models import Activity, Post
from crokodil.library.tags import TypedTag, distinct
from crokodil.usage.actions import MAX_AT_ONCE, growth
from crokodil.usage.scopes import record

MAX_POSTS = 20_000


@dataclass(frozen=True)
class Amendment:
    tags: Sequence[TypedTag] = ()
    remove_tags: Sequence[TypedTag] = ()
    activity: Activity | None = None
    take_out_of: Activity | None = None
    audience: str = ""

    def apply(self, change: Change) -> None:
        unwanted = {tag.identity for tag in self.remove_tags}
        change.tags = distinct([*(tag for tag in change.tags if tag.identity not in unwanted), *self.tags])
        if len(change.tags) > Post.MAX_TAGS:
            raise ValidationError(_("A post can have at most %d tags.") % Post.MAX_TAGS)
        if self.take_out_of:
            change.activities.discard(self.take_out_of.pk)
        if self.activity:
            change.activities.add(self.activity.pk)
        change.post.audience = self.audience or change.post.audience


def amend_posts(owner: User, ids: Sequence[int], amendment: Amendment) -> int:
    """Return how many there were. A great many leave no events, as an import leaves none."""

    def amend(changes: list[Change]) -> None:
        for change in changes:
            amendment.apply(change)
        if len(ids) <= MAX_AT_ONCE:
            record(event for change in changes for event in growth(change))

    return change_many(owner, owner.posts.live(), _bounded(ids), amend)


def delete_posts(owner: User, ids: Sequence[int]) -> tuple[int, datetime]:
    """Return how many there were, and the time of deletion, which they alone have."""
    now = timezone.now()

    def delete(changes: list[Change]) -> None:
        for change in changes:
            change.post.deleted_at = now

    return change_many(owner, owner.posts.live(), _bounded(ids), delete), now


def restore_posts(owner: User, ids: Sequence[int]) -> int:
    return change_many(owner, owner.posts.exclude(deleted_at=None), ids, trash.restore)


def _bounded(ids: Sequence[int]) -> Sequence[int]:
    if len(ids) > MAX_POSTS:
        raise ValidationError(
            _("At most %s posts can be changed at once. Narrow the list.") % grouped(MAX_POSTS)
        )
    return ids
