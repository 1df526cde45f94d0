"""Building, sharing and deleting activity trees.

Whoever sees an activity may add to it, and unless a teacher set it, rename it and mark it done. Whatever
changes who sees other people's posts is for the tree's managers: its owner, or the managers of its group.
"""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts import notices
from crokodil.accounts.models import Group, Notice, User
from crokodil.core.text import caseless, paragraphs
from crokodil.library import writer
from crokodil.library.classes import classes_with
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Audience, Post, Share
from crokodil.library.paths import check_depth, clean_name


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


def _sibling_named(name: str, parent: Activity | None, user: User | None) -> Activity | None:
    siblings = Activity.objects.live().filter(Q(parent=parent) if parent else Q(owner=user))
    return next((other for other in siblings if caseless(other.name) == caseless(name)), None)


def _require_free_name(activity: Activity, parent: Activity | None, user: User | None) -> None:
    if _sibling_named(activity.name, parent, user) not in (None, activity):
        raise ValidationError(_("There is already an activity called “%s” there.") % activity.name)


@transaction.atomic
def add_activity(*, user: User, name: str, parent: Activity | None = None, description: str = "") -> Activity:
    """Add an activity, or return the one of that name that is already there."""
    writer.lock(user)
    name = clean_name(name)
    if parent:
        check_depth(Activity.objects.at_or_above(parent).count() + 1)
    return _sibling_named(name, parent, user) or Activity.objects.create(
        name=name,
        description=paragraphs(description),
        parent=parent,
        owner=None if parent else user,
        created_by=user,
    )


def describe_activity(*, user: User, activity: Activity, name: str, description: str) -> None:
    _require_author(user, activity)
    name = clean_name(name)
    if name != activity.name:
        if activity.group_id:
            raise ValidationError(_("This activity is named after its group. Rename the group instead."))
        if not _sees_siblings(user, activity):
            raise ValidationError(_("Only those who shared this activity with you can rename it."))
        activity.name = name
        _require_free_name(activity, activity.parent, user)
    activity.description = paragraphs(description)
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


@transaction.atomic
def move_activity(*, user: User, activity: Activity, parent: Activity | None) -> None:
    """Move a branch under `parent`, or to the top of the user's own activities."""
    if activity.group_id:
        raise ValidationError(_("A group's main activity cannot be moved."))
    _require_author(user, activity)
    # Two moves that would make a loop together have a row in common, so they take turns.
    ends = Activity.objects.filter(pk__in=[end.pk for end in (activity, parent) if end])
    list(Activity.objects.at_or_above(ends).select_for_update(no_key=True).order_by("pk"))
    activity.refresh_from_db()

    above = list(Activity.objects.at_or_above(parent)) if parent else []
    if activity in above:
        raise ValidationError(_("An activity cannot be moved under itself or one of its own parts."))
    _check_move(user, activity, parent)
    levels = 1 + max(depth for _, depth in Forest(Activity.objects.at_or_below(activity)).walk())
    check_depth(len(above) + levels)
    _require_free_name(activity, parent, user)

    activity.parent, activity.owner = parent, None if parent else user
    activity.save(update_fields=["parent", "owner"])


def _check_move(user: User, activity: Activity, parent: Activity | None) -> None:
    if parent and _grants(activity.parent) == _grants(parent):
        return
    shared = Share.objects.filter(activity__in=Activity.objects.at_or_below(activity)).exists()
    if not manages(user, activity) and (shared or not _holds_only_work_of(user, activity)):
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


def shares_of(activity: Activity) -> QuerySet[Share]:
    """Its own shares, and those that it inherits."""
    shares = Share.objects.filter(activity__in=Activity.objects.at_or_above(activity), group__deleted_at=None)
    return shares.select_related("user", "group").order_by("pk")


def holder_of(activity: Activity) -> User | Group:
    """Whose tree the activity is in."""
    root = Activity.objects.at_or_above(activity).select_related("owner", "group").get(parent=None)
    holder = root.owner or root.group
    assert holder is not None
    return holder


def seen_by(activity: Activity, viewer: User) -> list[User | Group]:
    """The people and groups that see it, apart from the viewer."""
    recipients = [holder_of(activity), *(share.user or share.group for share in shares_of(activity))]
    return [recipient for recipient in dict.fromkeys(recipients) if recipient and recipient != viewer]


def let_in_by_move(activity: Activity, parent: Activity, viewer: User) -> list[User | Group]:
    """Those who would newly see it under `parent`."""
    present = seen_by(activity, viewer)
    return [who for who in seen_by(parent, viewer) if who not in present]


def share_activity(*, user: User, activity: Activity, recipient: User | Group) -> Share:
    _require_manager(user, activity)
    to = {"group": recipient} if isinstance(recipient, Group) else {"user": recipient}
    share, is_new = Share.objects.get_or_create(activity=activity, **to)
    if is_new:
        people = (
            User.objects.filter(memberships__group=recipient) if isinstance(recipient, Group) else [recipient]
        )
        notices.send(people, Notice.Kind.SHARE, actor=user, subject=activity.pk)
    return share


def end_share(*, user: User, share: Share) -> None:
    """A manager withdraws a share, or its recipient leaves it."""
    if share.user_id != user.pk:
        _require_manager(user, share.activity)
    share.delete()


def may_delete(user: User, activity: Activity) -> bool:
    """Managers may; so may whoever made a branch, until it holds somebody else's work."""
    return not activity.group_id and (manages(user, activity) or _holds_only_work_of(user, activity))


def _holds_only_work_of(user: User, activity: Activity) -> bool:
    branch = Activity.objects.at_or_below(activity).live()
    others_posts = Post.objects.visible_to(user).filter(filings__activity__in=branch).exclude(owner=user)
    return not (branch.exclude(created_by=user).exists() or others_posts.exists())


def delete_activity(*, user: User, activity: Activity) -> None:
    """Delete a branch. Its posts stay in their owners' libraries."""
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
    if not activity.group_id:
        _require_free_name(activity, activity.parent, activity.owner)
    Activity.objects.at_or_below(activity).filter(deleted_at=activity.deleted_at).update(deleted_at=None)
