"""Joining and leaving groups. Making one also makes an activity, so that is in `library.groups`."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, Membership, User, new_secret

INVITATION = "invitation"
"""The session key under which a visitor's join code waits while they sign up."""


def manages(user: User, group: Group) -> bool:
    return Group.objects.managed_by(user).filter(pk=group.pk).exists()


def require_manager(user: User, group: Group) -> None:
    if not manages(user, group):
        raise PermissionDenied(_("Only the group's managers can do that."))


def managing_role(user: User) -> Membership.Role:
    return Membership.Role.TEACHER if user.is_teacher else Membership.Role.MANAGER


def join_group(*, user: User, group: Group) -> None:
    Membership.objects.get_or_create(group=group, user=user)


def make_manager(*, user: User, membership: Membership) -> None:
    require_manager(user, membership.group)
    membership.role = managing_role(membership.user)
    membership.save(update_fields=["role"])


@transaction.atomic
def end_membership(*, user: User, membership: Membership) -> None:
    """Leave a group or remove somebody from it. They keep their own posts."""
    group = Group.objects.select_for_update().get(pk=membership.group_id)
    if membership.user_id != user.pk:
        require_manager(user, group)
    if not group.memberships.filter(role__in=Membership.MANAGING).exclude(pk=membership.pk).exists():
        raise ValidationError(
            _("A group needs a manager. Make somebody else one first, or delete the group.")
        )
    membership.delete()


def replace_join_link(*, user: User, group: Group) -> None:
    require_manager(user, group)
    group.join_code = new_secret()
    group.save(update_fields=["join_code"])
