"""Closing an account. At once it is gone for everybody, and what it shared with others is handed over."""

from collections.abc import Collection
from itertools import count

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.credentials import revoke_token
from crokodil.accounts.models import Friendship, Group, Membership, Notice, User
from crokodil.core import bulk
from crokodil.core.text import caseless
from crokodil.library import trash, writer
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, PublicChange, Share
from crokodil.lti import people as lti_people
from crokodil.privacy.models import Erasure
from crokodil.teaching.models import Comment


def obstacles(user: User, among: Collection[User] = ()) -> list[str]:
    """What must be settled first, if these others are closed too."""
    leaving, found = [user, *among], []
    others = User.objects.filter(is_active=True).exclude(pk__in=[each.pk for each in leaving])
    if user.is_superuser and not others.filter(is_superuser=True).exists():
        found.append(_("%s is the site’s only admin. Make another first.") % user.username)
    for group in Group.objects.taught_by(user).order_by("name"):
        staying = group.members().exclude(user__in=leaving)
        if staying.exists() and not staying.filter(role=Membership.Role.TEACHER).exists():
            found.append(_("The class “%s” has no other teacher. Add one, or delete the class.") % group)
    return found


@transaction.atomic
def close_account(user: User) -> None:
    writer.lock(user)
    if Erasure.objects.filter(user=user).exists():
        return
    if problems := obstacles(user):
        raise ValidationError(problems)
    _leave_groups(user)
    _hand_over_trees(user)
    bulk.insert(PublicChange, ["post_id"], list(user.posts.public().values_list("pk")))
    user.posts.live().update(deleted_at=timezone.now())
    Friendship.objects.of(user).delete()
    Notice.objects.filter(actor=user).delete()
    Comment.objects.filter(author=user).delete()
    Share.objects.filter(user=user).delete()
    revoke_token(user)
    lti_people.forget(user)
    SocialAccount.objects.filter(user=user).delete()
    user.username, user.name, user.email, user.is_active = f"(closed:{user.pk})", "", "", False
    user.is_staff = user.is_superuser = False
    user.set_unusable_password()
    user.save()
    Erasure(user=user).enqueue()


def _leave_groups(user: User) -> None:
    """A group goes with its last member, or if nobody could restore it. Else it keeps a manager."""
    groups = list(Group.objects.filter(memberships__user=user, part_of=None))
    user.memberships.all().delete()
    long_ago = timezone.now() - trash.KEPT_FOR  # So that they leave the trash with the account.
    for group in groups:
        members = group.members().order_by("pk")
        if members.filter(role__in=Membership.MANAGING).exists():
            continue
        if group.deleted_at or not (eldest := members.first()):
            Group.objects.filter(Q(pk=group.pk) | Q(part_of=group)).update(deleted_at=long_ago)
        else:
            members.filter(pk=eldest.pk).update(role=Membership.Role.MANAGER)


def _hand_over_trees(user: User) -> None:
    """Each shared branch goes to a group that has it, or else to a person. So nobody new sees it."""
    own = Activity.objects.at_or_below(Activity.objects.filter(owner=user)).live()
    shares = Share.objects.filter(activity__in=own, group__deleted_at=None).exclude(user=user)
    heirs = {
        share.activity_id: share for share in sorted(shares, key=lambda one: (bool(one.group_id), -one.pk))
    }
    forest = Forest(own)
    for pk, share in heirs.items():
        if not any(above.pk in heirs for above in forest.lineage(pk)[:-1]):
            _give(forest[pk], share)


def _give(activity: Activity, share: Share) -> None:
    activity.parent, activity.owner = (share.group.root, None) if share.group else (None, share.user)
    siblings = Activity.objects.live().filter(parent=activity.parent, owner=activity.owner, group=None)
    taken = {caseless(name) for name in siblings.values_list("name", flat=True)}
    names = (f"{activity.name[:290]} ({number})" if number > 1 else activity.name for number in count(1))
    activity.name = next(name for name in names if caseless(name) not in taken)
    activity.save()
    share.delete()
