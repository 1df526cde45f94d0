"""Building, sharing and deleting activity trees.

Whoever sees an activity may add to it, and unless a teacher set it, rename it and mark it done. Whatever
changes who sees other people's posts is for the tree's managers: its owner, or the managers of its group.
"""

from typing import NamedTuple

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts import notices
from crokodil.accounts.models import Group, Notice, User
from crokodil.core.text import caseless, paragraphs
from crokodil.library import access, writer
from crokodil.library.classes import classes_with
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.links import with_anonymous_links
from crokodil.library.models import Activity, Audience, Post, Share
from crokodil.library.paths import check_depth, clean_name
from crokodil.library.trees import lock_for, lock_trees


def manages(user: User, activity: Activity) -> bool:
    return Activity.objects.managed_by(user).filter(pk=activity.pk).exists()


def post_counts(viewer: User) -> dict[int, int]:
    """How many posts that the viewer may see are filed directly in each of their activities."""
    posts = Post.objects.visible_to(viewer).filter(filings__activity__in=Activity.objects.visible_to(viewer))
    return dict(posts.values_list("filings__activity").annotate(Count("pk")))


def private_posts_in(owner: User, activity: Activity) -> int:
    """Sharing the activity does not show these."""
    return narrow(owner.posts.live().filter(audience=Audience.PRIVATE), activity=activity).count()


def _require_manager(user: User, activity: Activity) -> None:
    if not manages(user, activity):
        raise PermissionDenied(_("Only those who manage this activity's tree can do that."))


def may_change(user: User, activity: Activity) -> bool:
    if activity.created_by_id in (None, user.pk):
        return True
    taught = Group.objects.taught_by(User(pk=activity.created_by_id))
    return not classes_with(user, activity.pk).filter(pk__in=taught).exists() or manages(user, activity)


def _require_author(user: User, activity: Activity) -> None:
    if not may_change(user, activity):
        raise PermissionDenied(_("A teacher set this activity, so only its managers can change it."))


def _sibling_named(
    name: str, parent: Activity | None, user: User | None, besides: Activity | None = None
) -> Activity | None:
    siblings = Activity.objects.live().filter(Q(parent=parent) if parent else Q(owner=user))
    return next(
        (each for each in siblings if caseless(each.name) == caseless(name) and each != besides), None
    )


def _require_free_name(activity: Activity, parent: Activity | None, user: User | None) -> None:
    if _sibling_named(activity.name, parent, user, besides=activity):
        raise ValidationError(_("There is already an activity called “%s” there.") % activity.name)


def lock(user: User, *activities: Activity | None) -> None:
    """Make changes to these activities' trees, and to the user's top-level activities, take turns."""
    writer.lock(user)
    lock_for(user, *activities)


@transaction.atomic
def get_or_add_activity(
    *, user: User, name: str, parent: Activity | None = None, description: str = ""
) -> tuple[Activity, bool]:
    """Return the activity of that name, and whether it is new. Refuse if the description would be lost."""
    lock(user, parent)
    name, description = clean_name(name), with_anonymous_links(paragraphs(description))
    if earlier := _sibling_named(name, parent, user):
        if description not in ("", earlier.description):
            message = _("There is already an activity called “%s” there. Choose another name.")
            raise ValidationError(message % earlier)
        return earlier, False
    if parent:
        check_depth(Activity.objects.at_or_above(parent).count() + 1)
    place = {"parent": parent} if parent else {"owner": user}
    return Activity.objects.create(name=name, description=description, created_by=user, **place), True


def add_activity(*, user: User, name: str, parent: Activity | None = None, description: str = "") -> Activity:
    """Add an activity, or return the one of that name that is already there."""
    return get_or_add_activity(user=user, name=name, parent=parent, description=description)[0]


@transaction.atomic
def describe_activity(
    *, user: User, activity: Activity, name: str | None = None, description: str | None = None
) -> None:
    """Replace the name, the description or both."""
    lock(user, activity)
    _require_author(user, activity)
    if name is not None and (name := clean_name(name)) != activity.name:
        if activity.group_id:
            raise ValidationError(_("This activity is named after its group. Rename the group instead."))
        if not _sees_siblings(user, activity):
            raise ValidationError(_("Only those who shared this activity with you can rename it."))
        activity.name = name
        _require_free_name(activity, activity.parent, user)
    if description is not None:
        activity.description = with_anonymous_links(paragraphs(description))
    activity.save(update_fields=["name", "description"])


def _sees_siblings(user: User, activity: Activity) -> bool:
    """Without that, being told that a name is taken would reveal it."""
    if activity.parent_id is None:
        return activity.owner_id == user.pk
    return Activity.objects.visible_to(user).filter(pk=activity.parent_id).exists()


def mark_done(*, user: User, activity: Activity, done: bool) -> None:
    _require_author(user, activity)
    activity.done = done
    activity.save(update_fields=["done"])


class MoveEffects(NamedTuple):
    """The people and groups for whom a move changes whether they see the activity."""

    let_in: list[User | Group]
    cut_off: list[User | Group]

    def __bool__(self) -> bool:
        return bool(self.let_in or self.cut_off)


def effects_of_move(user: User, activity: Activity, parent: Activity | None) -> MoveEffects:
    """Find what the user is to be asked about first. Raise if the move is not allowed.

    A member who takes back a branch of their own cuts nobody off from the group's work.
    """
    _check_move(user, activity, parent)
    before = access.seen_by(activity, user)
    after = access.seen_by(parent, user) if parent else []
    let_in = [party for party in after if party not in before]
    kept = access.people_in([user, *after, *(share.recipient for share in activity.shares.all())])
    cut_off = [party for party in before if access.people_in([party]) - kept]
    return MoveEffects(let_in, cut_off if manages(user, activity) else [])


@transaction.atomic
def move_activity(*, user: User, activity: Activity, parent: Activity | None) -> None:
    """Move a branch under `parent`, or to the top of the user's own activities.

    The posts of those who do not see it afterwards stay behind, and those people are told.
    """
    lock(user, activity, parent)
    _check_move(user, activity, parent)
    left, viewers = activity.parent, access.people_in(access.parties_to(activity))
    activity.parent, activity.owner = parent, None if parent else user
    activity.save(update_fields=["parent", "owner"])
    if left == parent or _grants(left) == _grants(parent):
        return
    access.leave_behind(access.stranded_filings(activity), left)
    if left:
        cut_off = viewers - access.people_in(access.parties_to(activity))
        notices.send_each(((pk, left.pk) for pk in cut_off), Notice.Kind.MOVED_OUT, actor=user)


def _check_move(user: User, activity: Activity, parent: Activity | None) -> None:
    if activity.group_id:
        raise ValidationError(_("A group's main activity cannot be moved."))
    _require_author(user, activity)
    above = list(Activity.objects.at_or_above(parent)) if parent else []
    if activity in above:
        raise ValidationError(_("An activity cannot be moved under itself or one of its own parts."))
    _check_right_to_move(user, activity, parent)
    levels = 1 + max(depth for _, depth in Forest(Activity.objects.at_or_below(activity)).walk())
    check_depth(len(above) + levels)
    _require_free_name(activity, parent, user)


def _check_right_to_move(user: User, activity: Activity, parent: Activity | None) -> None:
    if parent and _grants(activity.parent) == _grants(parent):
        return
    shared = Share.objects.filter(activity__in=Activity.objects.at_or_below(activity)).exists()
    if not manages(user, activity) and (shared or not holds_only_work_of(user, activity)):
        message = _("That move would change who sees this activity, so only its managers can make it.")
        raise ValidationError(message)
    if shared and parent and not manages(user, parent):
        raise ValidationError(_("Stop sharing it first: only the managers of that tree decide who gets in."))


def _grants(activity: Activity | None) -> set[int]:
    """The activities through which people get to see this one."""
    if activity is None:
        return set()
    granting = Activity.objects.at_or_above(activity).filter(Q(parent=None) | Q(shares__isnull=False))
    return set(granting.values_list("pk", flat=True))


@transaction.atomic
def share_activity(*, user: User, activity: Activity, recipient: User | Group) -> Share:
    """Let somebody into a branch. The posts of those who no longer see it do not go with it."""
    lock(user, activity)
    _require_manager(user, activity)
    to = {"group": recipient} if isinstance(recipient, Group) else {"user": recipient}
    had_access = recipient in access.parties_to(activity)
    share, is_new = Share.objects.get_or_create(activity=activity, **to)
    if not had_access:
        access.leave_behind(access.stranded_filings(activity), activity.parent)
    if is_new:
        told = ((pk, activity.pk) for pk in access.people_in([recipient]))
        notices.send_each(told, Notice.Kind.SHARE, actor=user)
    return share


def stranded_posts_in(viewer: User, activity: Activity) -> int:
    """Count the posts that the viewer sees in the branch, and that sharing it would take out."""
    filed = access.stranded_filings(activity).values("post")
    return Post.objects.visible_to(viewer).filter(pk__in=filed).count()


def end_share(*, user: User, share: Share) -> None:
    """A manager withdraws a share, or its recipient leaves it."""
    if share.user_id != user.pk:
        _require_manager(user, share.activity)
    share.delete()


def may_delete(user: User, activity: Activity) -> bool:
    """Managers may; so may whoever made a branch, until it holds somebody else's work."""
    return not activity.group_id and (manages(user, activity) or holds_only_work_of(user, activity))


def holds_only_work_of(user: User, activity: Activity) -> bool:
    branch = Activity.objects.at_or_below(activity).live()
    others_posts = Post.objects.visible_to(user).filter(filings__activity__in=branch).exclude(owner=user)
    return not (branch.exclude(created_by=user).exists() or others_posts.exists())


@transaction.atomic
def delete_activity(*, user: User, activity: Activity) -> None:
    """Delete a branch. Its posts stay in their owners' libraries."""
    lock(user, activity)
    if not may_delete(user, activity):
        raise PermissionDenied(_("Only those who manage this activity's tree can delete it."))
    Activity.objects.at_or_below(activity).live().update(deleted_at=timezone.now(), deleted_by=user)


def restorable_by(user: User) -> QuerySet[Activity]:
    """The tops of deleted branches that the user may bring back."""
    theirs = Q(deleted_by=user) | Q(pk__in=Activity.objects.managed_by(user))
    deleted = Activity.objects.reachable_by(user).filter(theirs, deleted_at__isnull=False)
    return deleted.filter(parent__deleted_at=None, group=None)


@transaction.atomic
def restore_branch(activity: Activity) -> None:
    """Bring back what was deleted together with this activity."""
    if activity.owner:
        writer.lock(activity.owner)
    lock_trees(Activity.objects.filter(pk=activity.pk))
    activity.refresh_from_db()
    if activity.parent and activity.parent.deleted_at:
        raise ValidationError(_("The activity that it was part of has been deleted. Restore that first."))
    if not activity.group_id:
        _require_free_name(activity, activity.parent, activity.owner)
    Activity.objects.at_or_below(activity).filter(deleted_at=activity.deleted_at).update(deleted_at=None)
