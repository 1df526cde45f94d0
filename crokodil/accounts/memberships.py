"""Joining and leaving groups. Making one also makes an activity, so that is in `library.groups`."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from crokodil.accounts import notices
from crokodil.accounts.models import Block, Group, Membership, Notice, User, new_join_code


def manages(user: User, group: Group) -> bool:
    return Group.objects.managed_by(user).filter(pk=group.pk).exists()


def require_manager(user: User, group: Group) -> None:
    if not manages(user, group):
        raise PermissionDenied(_("Only the group's managers can do that."))


def teaches(user: User, group: Group) -> bool:
    return Group.objects.taught_by(user).filter(pk=group.part_of_id or group.pk).exists()


def require_teacher(user: User, group: Group) -> None:
    if not teaches(user, group):
        raise PermissionDenied(_("Only the class's teachers can do that."))


def managing_role(user: User) -> Membership.Role:
    return Membership.Role.TEACHER if user.is_teacher else Membership.Role.MANAGER


def is_banned(user: User, group: Group) -> bool:
    return group.bans.filter(user=user).exists()


@transaction.atomic
def join_group(*, user: User, group: Group) -> Membership:
    membership, is_new = Membership.objects.get_or_create(group=group, user=user)
    if is_new and is_banned(user, group):  # Asked afterwards, so that a removal meanwhile is seen.
        raise ValidationError(_("You were removed from %s. Ask whoever runs it to let you back in.") % group)
    _lift_blocks(group, among=group.memberships.filter(user=user))
    return membership


def _lift_blocks(group: Group, among: QuerySet[Membership]) -> None:
    """None stands between a learner and their teacher."""
    teachers, people = (
        group.memberships.filter(role=Membership.Role.TEACHER).values("user"),
        among.values("user"),
    )
    between = Q(blocker__in=people, blocked__in=teachers) | Q(blocked__in=people, blocker__in=teachers)
    Block.objects.filter(between).delete()


@transaction.atomic
def make_manager(*, user: User, membership: Membership) -> None:
    """Let a member run the group. If they are its first teacher it becomes a class, and all are told."""
    group = membership.group
    require_manager(user, group)
    role = managing_role(membership.user)
    if group.part_of_id or (role != Membership.Role.TEACHER and teaches(user, group)):
        raise ValidationError(_("A class and its groups are run by its teachers."))
    if role == Membership.Role.TEACHER and not group.is_class():
        notices.send(group.learners(), Notice.Kind.NEW_CLASS, actor=membership.user, subject=group.pk)
    membership.role = role
    membership.save(update_fields=["role"])
    seat_teachers(group)


@transaction.atomic
def stop_teaching(user: User) -> list[Group]:
    """Take a former teacher's role away in all their classes, deleted ones too, and return the live ones.

    A class with other teachers keeps the user as a member. Any other becomes a group that the user manages.
    """
    taught = list(Group.objects.taught_by(user).order_by("name"))
    roles = user.memberships.filter(role=Membership.Role.TEACHER)
    for seat in list(roles.filter(group__part_of=None).order_by("group")):
        group = Group.objects.select_for_update(no_key=True).get(pk=seat.group_id)
        roles.filter(Q(group=group) | Q(group__part_of=group)).update(role=Membership.Role.MANAGER)
        if group.memberships.filter(role=Membership.Role.TEACHER).exists():
            user.memberships.filter(group__part_of=group).delete()
            seat_teachers(group)
    return taught


def seat_teachers(group: Group) -> None:
    """A class's teachers, and no others, run it and each of its groups."""
    teachers = group.memberships.filter(role=Membership.Role.TEACHER)
    seats = Membership.objects.filter(group__part_of=group, role=Membership.Role.TEACHER)
    seats.exclude(through__in=teachers).delete()
    if teachers:
        _lift_blocks(group, among=group.memberships.all())
        managers = Membership.objects.filter(
            Q(group=group) | Q(group__part_of=group), role=Membership.Role.MANAGER
        )
        managers.update(role=Membership.Role.MEMBER)
    for part in group.parts.all():
        for teacher in teachers:
            part.memberships.update_or_create(
                user=teacher.user, defaults={"role": teacher.role, "through": teacher}
            )


@transaction.atomic
def end_membership(*, user: User, membership: Membership) -> None:
    """Leave a group or remove somebody from it. They keep their own posts."""
    group = Group.objects.select_for_update().get(pk=membership.group_id)
    if membership.user_id != user.pk:
        require_manager(user, group)
    others = group.memberships.exclude(pk=membership.pk)
    if membership.role == Membership.Role.TEACHER:
        if group.part_of_id:
            raise ValidationError(_("A class's teachers are in all of its groups."))
        if not others.filter(role=Membership.Role.TEACHER).exists():
            raise ValidationError(_("A class needs a teacher. Add another first, or delete the class."))
    if not others.filter(role__in=Membership.MANAGING).exists():
        raise ValidationError(
            _("A group needs a manager. Make somebody else one first, or delete the group.")
        )
    if membership.user_id == user.pk:
        membership.delete()
    else:
        remove(membership)


@transaction.atomic
def remove(membership: Membership) -> None:
    """End a membership, and keep its member from joining again. A class's own groups have no code."""
    if not membership.group.part_of_id:
        membership.group.bans.get_or_create(user=membership.user)
    membership.delete()


def banned_from(group: Group) -> QuerySet[User]:
    return User.objects.people().filter(bans__group=group)


def lift_ban(*, user: User, group: Group, banned: int) -> None:
    """Let a removed member, given by id, join again. Whether they do is up to them."""
    require_manager(user, group)
    group.bans.filter(user=banned).delete()


def replace_join_link(*, user: User, group: Group) -> None:
    require_manager(user, group)
    group.join_code = new_join_code()
    group.save(update_fields=["join_code"])
