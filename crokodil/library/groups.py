"""A group and its root activity are made, renamed and deleted together."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from crokodil.accounts.memberships import managing_role, require_manager
from crokodil.accounts.models import Group, User
from crokodil.core.text import one_line, within
from crokodil.library import writer
from crokodil.library.activities import restore_branch
from crokodil.library.models import Activity


def _clean_name(name: str) -> str:
    return within(Group.MAX_NAME, one_line(name), gettext_noop("A group's name"))


@transaction.atomic
def create_group(*, user: User, name: str) -> Group:
    """Make a group that the user manages, or return the one of that name that they already manage."""
    writer.lock(user)
    name = _clean_name(name)
    if group := Group.objects.managed_by(user).live().filter(name=name).first():
        return group
    group = Group.objects.create(name=name)
    group.memberships.create(user=user, role=managing_role(user))
    Activity.objects.create(group=group, name=name, created_by=user)
    return group


@transaction.atomic
def rename_group(*, user: User, group: Group, name: str) -> None:
    require_manager(user, group)
    group.name = _clean_name(name)
    group.save(update_fields=["name"])
    Activity.objects.filter(group=group).update(name=group.name)


@transaction.atomic
def delete_group(*, user: User, group: Group) -> None:
    require_manager(user, group)
    group.deleted_at = timezone.now()
    group.save(update_fields=["deleted_at"])
    Activity.objects.at_or_below(group.root).live().update(deleted_at=group.deleted_at)


@transaction.atomic
def restore_group(*, user: User, group: Group) -> None:
    require_manager(user, group)
    group.deleted_at = None
    group.save(update_fields=["deleted_at"])
    restore_branch(Activity.objects.get(group=group))
