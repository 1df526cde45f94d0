"""Deleted posts, activities and groups can be restored for a while, and are then removed for good."""

from collections.abc import Sequence
from datetime import timedelta
from operator import attrgetter
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, User
from crokodil.library import merging, writer
from crokodil.library.bulk_edits import MAX_POSTS, change_many
from crokodil.library.changes import Change
from crokodil.library.models import Activity, Audience, Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.posts import changing
from crokodil.library.tags import tags_of

KEPT_FOR = timedelta(days=30)


class Restoration(NamedTuple):
    restored: int
    saved_again: int
    """How many stay deleted, because their owner has a newer post of the link."""
    left: int
    """How many more could be restored than one request may change."""


class DeletedPost(NamedTuple):
    post: Post
    newer: Post | None
    """Its owner's live post of the same link, which keeps it from being restored."""

    @property
    def says_more(self) -> bool:
        """Whether it has a note or tags that the newer post lacks."""
        if not self.newer:
            return False
        old, new = ({tag.identity for tag in tags_of(post)} for post in (self.post, self.newer))
        return self.post.note not in self.newer.note or not old <= new


def with_newer_posts(owner: User, deleted: PostQuerySet) -> list[DeletedPost]:
    """Read some of the owner's deleted posts for display."""
    posts = list(deleted.for_display(owner))
    again = owner.posts.live().filter(resource__id__among=[post.resource_id for post in posts])
    newer = {post.resource_id: post for post in again.for_display(owner)}
    return [DeletedPost(post, newer.get(post.resource_id)) for post in posts]


def restore_post(post: Post) -> bool:
    """Restore the post, and return whether it had been deleted."""
    with changing(post) as change:
        if was_deleted := bool(change.post.deleted_at):
            _restore([change])
        if change.post.deleted_at:
            raise ValidationError(
                _("You have saved that link again. Under Deleted, you can add the old note and tags to it.")
            )
    return was_deleted


def restore_posts(owner: User, posts: PostQuerySet) -> Restoration:
    """Restore those of these posts that can be. Of several posts of one link, the last deleted comes back."""
    deleted = posts.deleted().filter(owner=owner)
    has_newer = Exists(owner.posts.live().filter(resource=OuterRef("resource")))
    ids = deleted.exclude(has_newer).order_by("-deleted_at", "-pk").values_list("pk", flat=True)
    restored = change_many(owner, owner.posts.deleted(), list(ids[:MAX_POSTS]), _restore)
    return Restoration(restored, deleted.filter(has_newer).count(), ids.count())


def _restore(changes: Sequence[Change]) -> None:
    """Undelete some posts of one owner, who can have only one live post of a link."""
    posts = [change.post for change in changes]
    live = Post.objects.live().filter(
        resource__id__among=[post.resource_id for post in posts], owner__in={post.owner_id for post in posts}
    )
    taken = set(live.values_list("resource", flat=True))
    for post in sorted(posts, key=attrgetter("deleted_at", "pk"), reverse=True):
        if post.resource_id not in taken:
            taken.add(post.resource_id)
            post.deleted_at = None
            post.unread = not post.description  # A deleted post is not fetched.


@transaction.atomic
def restore_words(deleted: Post) -> tuple[bool, Audience | None]:
    """Add a deleted post's note and tags to its owner's newer post of the link.

    Return whether that added anything, and the post's audience if it had to be narrowed.
    """
    writer.lock(deleted.owner)
    if not (newer := deleted.owner.posts.live().filter(resource=deleted.resource_id).first()):
        raise ValidationError(_("You have no newer post of that link, so this one can be restored."))
    with changing(newer) as change:
        chosen, added = change.post.audience, merging.add_discreetly(change, Change.of(deleted))
    return added, None if newer.chosen_audience == chosen else Audience(newer.chosen_audience)


def remove_expired() -> None:
    cutoff = timezone.now() - KEPT_FOR
    Post.objects.filter(deleted_at__lt=cutoff).delete()
    Activity.objects.filter(deleted_at__lt=cutoff).delete()
    Group.objects.filter(deleted_at__lt=cutoff).delete()
