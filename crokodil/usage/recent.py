"""Where a learner left off."""

from django.db.models import Max

from crokodil.accounts.models import User
from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.usage.models import Event


def activities_to_continue(user: User) -> list[Activity]:
    """Those not done, latest worked in first. Of the rest, shared goals come before imported folders."""
    last_event = dict(user.events.exclude(activity=None).values_list("activity").annotate(Max("pk")))
    forest = Forest.visible_to(user)
    candidates = []
    for activity, _depth in forest.walk():
        lineage = forest.lineage(activity.pk)
        if not any(step.done for step in lineage):
            is_shared = lineage[0].owner_id != user.pk
            candidates.append(
                ((last_event.get(activity.pk, 0), is_shared, bool(activity.description)), activity)
            )
    return [activity for _rank, activity in sorted(candidates, key=lambda pair: pair[0], reverse=True)]


def last_activity(user: User) -> Activity | None:
    """Where the learner filed their latest save, if they did and can still go on there."""
    pk = (
        user.events.filter(action=Event.Action.SAVE)
        .order_by("-at", "-pk")
        .values_list("activity", flat=True)
        .first()
    )
    return Activity.objects.visible_to(user).filter(pk=pk, done=False).first() if pk else None
