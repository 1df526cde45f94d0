"""Deleted posts, activities and groups can be restored for a while, and are then removed for good."""

from datetime import timedelta

from django.utils import timezone

from crokodil.accounts.models import Group
from crokodil.library.models import Activity, Post

KEPT_FOR = timedelta(days=30)


def remove_expired() -> None:
    cutoff = timezone.now() - KEPT_FOR
    Post.objects.filter(deleted_at__lt=cutoff).delete()
    Activity.objects.filter(deleted_at__lt=cutoff).delete()
    Group.objects.filter(deleted_at__lt=cutoff).delete()
