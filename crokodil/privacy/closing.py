"""Closing an account. At once it is gone for everybody, and what it shared with others is handed over."""

from collections.abc import Collection

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts import admins
from crokodil.accounts.credentials import revoke_token
from crokodil.accounts.models import Friendship, Group, Membership, Notice, User
from crokodil.library import writer
from crokodil.library.announcements import announce
from crokodil.library.models import Hiding, Share
from crokodil.lti import people as lti_people
from crokodil.privacy import handover, stand_ins
from crokodil.privacy.models import Erasure
from crokodil.teaching import student_view
from crokodil.teaching.models import Comment


def obstacles(user: User, among: Collection[User] = ()) -> list[str]:
    """What must be settled first, if these others are closed too."""
    leaving, found = [user, *among], []
    if objection := admins.objection(user, among):
        found.append(objection)
    for group in Group.objects.taught_by(user).order_by("name"):
        staying = group.members().exclude(user__in=leaving)
        if staying.exists() and not staying.filter(role=Membership.Role.TEACHER).exists():
            found.append(_("The class “%s” has no other teacher. Add one, or delete the class.") % group)
    return found


@transaction.atomic
def close_account(user: User, among: Collection[User] = ()) -> None:
    """The caller closes those in `among` too, so they need no teacher."""
    admins.lock()
    writer.lock(user)
    if Erasure.objects.filter(user=user).exists():
        return
    if problems := obstacles(user, among):
        raise ValidationError(problems)
    close_regardless(user)


@transaction.atomic
def close_regardless(user: User) -> None:
    """Close an open account, even if that leaves the site without an admin or a class without a teacher."""
    student_view.end(user)
    stand_ins.absorb(user)
    handover.leave(user)
    Hiding.objects.filter(hidden_by=user).update(reason="")
    announce(public=list(user.posts.public().values_list("pk", flat=True)))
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
