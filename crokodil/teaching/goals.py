"""Goals and due dates."""

from datetime import date, timedelta
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, User
from crokodil.core.text import one_line
from crokodil.library import classes
from crokodil.library.faces import faces
from crokodil.library.filters import narrow
from crokodil.library.links import with_anonymous_links
from crokodil.library.models import Activity, Audience, Post
from crokodil.teaching import alerts
from crokodil.teaching.models import Goal

SOON = timedelta(days=14)


class Progress(NamedTuple):
    goal: Goal
    filed: int
    """By the viewer, where the class can see it."""
    target: Post | None


def set_goal(
    *,
    teacher: User,
    group: Group,
    activity: Activity,
    statement: str = "",
    due_on: date | None = None,
    links_each: int | None = None,
    target: int | None = None,
) -> None:
    """With nothing given, the activity has no goal any more."""
    require_teacher(teacher, group)
    if not classes.activities_of(group).filter(pk=activity.pk).exists():
        raise PermissionDenied(_("That is not an activity of this class."))
    parts = {
        "statement": with_anonymous_links(one_line(statement)),
        "due_on": due_on,
        "links_each": links_each,
        "target_id": target,
    }
    if any(parts.values()):
        group.goals.update_or_create(activity=activity, defaults=parts)
    else:
        group.goals.filter(activity=activity).delete()
    alerts.check_soon(group)


def progress_in(viewer: User, activity: Activity, groups: list[Group]) -> list[Progress]:
    """Towards the goals that these classes have in an activity."""
    if not (goals := list(activity.goals.filter(group__in=groups).select_related("group").order_by("group"))):
        return []
    filed = narrow(viewer.posts.live().exclude(audience=Audience.PRIVATE), activity=activity)
    seen = faces(viewer, [goal.target_id for goal in goals if goal.target_id])
    return [
        Progress(
            goal,
            filed.exclude(pk__in=classes.hidden_posts(goal.group)).count(),
            seen[goal.target_id].post if goal.target_id in seen else None,
        )
        for goal in goals
    ]


def due_soon(viewer: User) -> list[Goal]:
    """In the viewer's classes, also what was due in the last few days. The earliest first."""
    today = timezone.localdate()
    goals = Goal.objects.filter(
        group__in=Group.objects.of(viewer),
        due_on__range=(today - timedelta(days=3), today + SOON),
        activity__done=False,
    )
    seen = goals.filter(activity__in=Activity.objects.visible_to(viewer))
    return list(seen.select_related("activity").order_by("due_on", "pk"))
