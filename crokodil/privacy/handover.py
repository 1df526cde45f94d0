"""What somebody shared passes to those who had it, in such a way that nobody new sees it."""

from itertools import count

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import caseless
from crokodil.library import classes, trash
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Filing, Share
from crokodil.library.trees import lock_trees
from crokodil.lms.models import Course
from crokodil.teaching.models import Goal


def leave(user: User) -> None:
    for group in Group.objects.taught_by(user):  # A teacher's activities stay a teacher's.
        if successor := _managers(group).exclude(user=user).first():
            made = classes.activities_of(group).filter(created_by=user)
            Activity.objects.filter(id__among=[each.pk for each in made]).update(created_by=successor.user)
    _remove_unused_parts(user)
    groups = list(Group.objects.filter(memberships__user=user, part_of=None))
    user.memberships.all().delete()
    ended = [group.pk for group in groups if not _goes_on(group)]
    # As if long ago, so that they leave the trash with the account.
    Group.objects.filter(Q(pk__in=ended) | Q(part_of__in=ended)).update(
        deleted_at=timezone.now() - trash.KEPT_FOR
    )
    _hand_over(user, Activity.objects.filter(Q(owner=user) | Q(group__in=ended)))


def _remove_unused_parts(user: User) -> None:
    """Delete the activities that they made in which, and below which, nobody else has done anything."""
    made = Activity.objects.filter(created_by=user, group=None)
    lock_trees(made)
    ids = list(made.select_for_update().values_list("pk", flat=True))
    is_used = (
        ~Q(id__among=ids)
        | Exists(Filing.objects.filter(activity=OuterRef("pk")).exclude(owner=user.pk))
        | Exists(Goal.objects.filter(activity=OuterRef("pk")))
        | Exists(Course.objects.filter(activity=OuterRef("pk")))
    )
    needed = Activity.objects.at_or_above(Activity.objects.at_or_below(made).filter(is_used))
    made.exclude(pk__in=needed).delete()


def _managers(group: Group) -> QuerySet[Membership]:
    return group.members().filter(role__in=Membership.MANAGING).order_by("pk")


def _goes_on(group: Group) -> bool:
    """Without a manager, its longest-standing member becomes one, unless it is deleted already."""
    if _managers(group).exists():
        return True
    if eldest := None if group.deleted_at else group.members().order_by("pk").first():
        group.memberships.filter(pk=eldest.pk).update(role=Membership.Role.MANAGER)
    return eldest is not None


def _hand_over(user: User, roots: QuerySet[Activity]) -> None:
    """Each shared branch goes to a group that has it, or else to the person who had it first."""
    own = Activity.objects.at_or_below(roots).live()
    shares = Share.objects.filter(activity__in=own, group__deleted_at=None).exclude(user=user)
    heirs = {each.activity_id: each for each in sorted(shares, key=lambda one: (bool(one.group_id), -one.pk))}
    forest = Forest(own)
    for pk, share in heirs.items():
        if not any(above.pk in heirs for above in forest.lineage(pk)[:-1]):
            _give(forest[pk], share)


def _give(activity: Activity, share: Share) -> None:
    activity.group = activity.parent = None
    activity.owner = share.user
    if share.group and share.group.root.shares.exists():  # In the group's tree, it would inherit those.
        activity.owner = _managers(share.group)[0].user
    else:
        activity.parent = share.group.root if share.group else None
        share.delete()
    siblings = Activity.objects.live().filter(parent=activity.parent, owner=activity.owner, group=None)
    taken = {caseless(name) for name in siblings.values_list("name", flat=True)}
    names = (f"{activity.name[:290]} ({number})" if number > 1 else activity.name for number in count(1))
    activity.name = next(name for name in names if caseless(name) not in taken)
    activity.save()
