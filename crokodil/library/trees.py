"""The lock under which the names and the shape of an activity tree change."""

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.library.models import Activity
from crokodil.library.models.activities import ActivityQuerySet


def lock_trees(activities: ActivityQuerySet) -> None:
    """Lock the roots of these activities until the transaction ends.

    Top-level activities have no common root, so their names are guarded by their owner's lock.
    Take that one first.
    """
    roots = Activity.objects.at_or_above(activities).filter(parent=None).values_list("pk", flat=True)
    locked: set[int] = set()
    while waiting := set(roots.all()) - locked:  # Whoever had the lock may have moved them.
        list(Activity.objects.filter(id__among=waiting).select_for_update(no_key=True).order_by("pk"))
        locked |= waiting


def lock_for(user: User, *activities: Activity | None) -> None:
    """Lock the trees that the user is about to change, and read these activities afresh."""
    given = [activity for activity in activities if activity]
    ids = {activity.pk for activity in given}
    lock_trees(Activity.objects.filter(pk__in=ids))
    if Activity.objects.visible_to(user).filter(pk__in=ids).count() < len(ids):
        raise PermissionDenied(_("That activity was deleted, or is no longer shared with you."))
    for activity in given:
        activity.refresh_from_db()
