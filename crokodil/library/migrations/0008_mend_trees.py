"""Mends the trees that changes at the same moment, and moves out of a group, have left behind."""

from collections.abc import Iterator
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q


def _line(activity: Any) -> Iterator[Any]:
    while activity:
        yield activity
        activity = activity.parent


def rescue_live_parts(apps: Any, schema_editor: Any) -> None:
    """Take live activities out from under deleted ones, with which the purge would destroy them.

    Each goes to the nearest live activity above, and keeps the shares that it had through the deleted ones.
    """
    Activity, Share = apps.get_model("library", "Activity"), apps.get_model("library", "Share")
    for orphan in Activity.objects.filter(deleted_at=None, parent__deleted_at__isnull=False).order_by("pk"):
        above = list(_line(orphan.parent))
        root = above[-1]
        if root.group_id and root.deleted_at:  # It is restored with its group.
            level = [orphan.pk]
            while level:
                Activity.objects.filter(pk__in=level, deleted_at=None).update(deleted_at=root.deleted_at)
                level = list(Activity.objects.filter(parent__in=level).values_list("pk", flat=True))
            continue
        parent = next((each for each in above if not each.deleted_at), None)
        for share in Share.objects.filter(activity__in=above[: above.index(parent) if parent else None]):
            Share.objects.get_or_create(activity=orphan, user_id=share.user_id, group_id=share.group_id)
        Activity.objects.filter(pk=orphan.pk).update(parent=parent, owner=None if parent else root.owner_id)


def unfile_posts_moved_out(apps: Any, schema_editor: Any) -> None:
    """Take a member's posts out of a branch that a manager of their group has moved away and shared.

    No move was recorded. Its sign is a post in the manager's own tree, where its owner cannot see it.
    One that was filed for a class which still has the tree stays, also if that class is in the trash.
    """
    Activity, Share = apps.get_model("library", "Activity"), apps.get_model("library", "Share")
    Filing, Membership = apps.get_model("library", "Filing"), apps.get_model("accounts", "Membership")
    members, saves = Membership.objects.all(), apps.get_model("usage", "Event").objects.filter(action="save")
    waiting = list(Activity.objects.filter(shares__isnull=False).distinct())
    done: set[int] = set()
    while waiting:
        if (activity := waiting.pop()).pk in done:
            continue
        done.add(activity.pk)
        line = list(_line(activity))
        if not (holder := line[-1].owner_id):
            continue
        waiting += activity.children.all()
        shares = Share.objects.filter(activity__in=line)
        managed = members.filter(user=holder, role__in=["manager", "teacher"], group__deleted_at=None)
        is_led = Q(owner__in=members.filter(group__in=managed.values("group")).values("user"))
        sees_it = (
            Q(owner=holder)
            | Q(owner__in=shares.exclude(user=None).values("user"))
            | Q(owner__in=members.filter(group__in=shares.values("group")).values("user"))
        )
        for_class = saves.filter(post=OuterRef("post"), activity=activity, group__in=shares.values("group"))
        Filing.objects.filter(is_led, activity=activity).exclude(sees_it | Exists(for_class)).delete()


class Migration(migrations.Migration):
    dependencies = [("library", "0007_withdrawals"), ("accounts", "0003_school"), ("usage", "0003_withdrawals")]

    operations = [
        migrations.RunPython(rescue_live_parts, migrations.RunPython.noop),
        migrations.RunPython(unfile_posts_moved_out, migrations.RunPython.noop),
    ]
