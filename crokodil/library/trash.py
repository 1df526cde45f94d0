"""Deleted posts, activities and groups can be restored for a while, and are then removed for good."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group
from crokodil.library.changes import Change
from crokodil.library.models import Activity, Post
from crokodil.library.posts import changing

KEPT_FOR = timedelta(days=30)


def restore_post(post: Post) -> None:
    with changing(post) as change:
        restore([change] if change.post.deleted_at else [])


def restore(changes: Sequence[Change]) -> None:
    """Undelete some posts of one owner."""
    resources = [change.post.resource_id for change in changes]
    again = Post.objects.live().filter(resource__in=resources, owner__in={c.post.owner_id for c in changes})
    if len(set(resources)) < len(resources) or again.exists():
        raise ValidationError(_("You have saved that link again. Delete the newer post to restore this one."))
    for change in changes:
        change.post.deleted_at = None
        change.post.unread = not change.post.description  # A deleted post is not fetched.


def remove_expired() -> None:
    cutoff = timezone.now() - KEPT_FOR
    Post.objects.filter(deleted_at__lt=cutoff).delete()
    Activity.objects.filter(deleted_at__lt=cutoff).delete()
    Group.objects.filter(deleted_at__lt=cutoff).delete()
