"""A group and its root activity are made, renamed and deleted together."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.accounts.memberships import managing_role, require_manager, require_teacher, seat_teachers
from crokodil.accounts.models import Group, User
from crokodil.core.text import one_line, within
from crokodil.library import writer
from crokodil.library.activities import restore_branch
from crokodil.library.models import Activity
from crokodil.library.trees import lock_trees


def _clean_name(name: str) -> str:
    return within(Group.MAX_NAME, one_line(name), gettext_noop("A group's name"))


@transaction.atomic
def get_or_create_group(*, user: User, name: str) -> tuple[Group, bool]:
    """Return the group of that name that the user manages, and whether it is new."""
    writer.lock(user)
    earlier = Group.objects.managed_by(user).joinable().named(_clean_name(name))
    return (earlier, False) if earlier else (found_group(user, name), True)


def create_group(*, user: User, name: str) -> Group:
    """Make a group that the user manages, or return the one of that name that they already manage."""
    return get_or_create_group(user=user, name=name)[0]


@transaction.atomic
def found_group(user: User, name: str) -> Group:
    """A new one, even if the user has another of that name."""
    group = Group.objects.create(name=_clean_name(name))
    group.memberships.create(user=user, role=managing_role(user))
    Activity.objects.create(group=group, name=group.name, created_by=user)
    return group


@transaction.atomic
def add_part(*, user: User, whole: Group, name: str) -> Group:
    """Add a group to a class, or return the one of that name that it has."""
    require_teacher(user, whole)
    writer.lock(user)
    if not (part := Group.objects.live().filter(part_of=whole).named(_clean_name(name))):
        part = whole.parts.create(name=_clean_name(name))
        Activity.objects.create(group=part, name=part.name, created_by=user)
        seat_teachers(whole)
    return part


@transaction.atomic
def rename_group(*, user: User, group: Group, name: str) -> None:
    require_manager(user, group)
    name = _clean_name(name)
    if group.part_of and Group.objects.live().filter(part_of=group.part_of).exclude(pk=group.pk).named(name):
        raise ValidationError(_("The class already has a group called “%s”.") % name)
    group.name = name
    group.save(update_fields=["name"])
    Activity.objects.filter(group=group).update(name=group.name)


@transaction.atomic
def delete_group(*, user: User, group: Group) -> None:
    """A class goes with its groups."""
    require_manager(user, group)
    groups = [group, *group.parts.filter(deleted_at=None)]
    roots, group.deleted_at = Activity.objects.filter(group__in=groups), timezone.now()
    for each in groups:
        Group.objects.filter(pk=each.pk).update(deleted_at=group.deleted_at)
    lock_trees(roots)  # After the groups, as in renaming and restoring.
    Activity.objects.at_or_below(roots).live().update(deleted_at=group.deleted_at)


def restorable_groups(user: User) -> QuerySet[Group]:
    return Group.objects.managed_by(user).filter(deleted_at__isnull=False, part_of__deleted_at=None)


@transaction.atomic
def restore_group(*, user: User, group: Group) -> None:
    require_manager(user, group)
    if group.part_of and group.part_of.deleted_at:
        raise ValidationError(_("Restore the class “%s” first.") % group.part_of)
    for each in (*group.parts.filter(deleted_at=group.deleted_at), group):
        each.deleted_at = None
        each.save(update_fields=["deleted_at"])
        restore_branch(Activity.objects.get(group=each))
