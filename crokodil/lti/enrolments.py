"""Keeping a class's members in step with its course. Callers hold the deployment's lock.

The course's teachers teach the class. Otherwise only a change of role in the LMS changes a role here, so
whoever was made a teacher here stays one.
"""

from django.utils import timezone

from crokodil.accounts.memberships import is_banned, join_group, seat_teachers
from crokodil.accounts.models import Group, Membership, User
from crokodil.library.classes import activities_of
from crokodil.lti.models import Course, Enrolment, Role
from crokodil.teaching.models import Digest

_TEACHER = Membership.Role.TEACHER


def state(course: Course, user: User, role: Role) -> bool:
    """Note somebody's role in the course, for `settle` to apply. Return whether they are new in the class."""
    membership = course.group.memberships.filter(user=user).first()
    if not membership and is_banned(user, course.group):
        return False
    if membership and (enrolment := course.enrolments.filter(membership=membership).first()):
        enrolment.is_applied &= enrolment.role == role and (
            role != Role.TEACHER or membership.role == _TEACHER
        )
        enrolment.role, enrolment.stated_at = role, timezone.now()
        enrolment.save()
    elif role != Role.NONE:
        own_role = membership.role if membership else ""
        seat = membership or join_group(user=user, group=course.group)
        course.enrolments.create(membership=seat, role=role, own_role=own_role)
    return membership is None and role != Role.NONE


def settle(course: Course) -> int:
    """Apply what was noted, teachers first, and return how many left the class."""
    waiting = list(course.enrolments.filter(is_applied=False).select_related("membership__user"))
    waiting.sort(key=lambda enrolment: enrolment.role != Role.TEACHER)
    return sum(_apply(course.group, enrolment) for enrolment in waiting)


def _apply(group: Group, enrolment: Enrolment) -> bool:
    membership, role = enrolment.membership, _role_in_class(enrolment)
    steps_down = membership.role == _TEACHER and role != _TEACHER
    if steps_down and not group.memberships.filter(role=_TEACHER).exclude(pk=membership.pk).exists():
        return False
    if role:
        membership.role, enrolment.is_applied = role, True
        membership.save(update_fields=["role"])
        enrolment.save(update_fields=["is_applied"])
    else:
        membership.delete()
    if steps_down or role == _TEACHER:
        seat_teachers(group)
    if steps_down:
        _stop_teaching(group, membership.user, has_left=not role)
    return not role


def _role_in_class(enrolment: Enrolment) -> str:
    if enrolment.role == Role.TEACHER:
        return _TEACHER
    return enrolment.own_role or (Membership.Role.MEMBER if enrolment.role == Role.LEARNER else "")


def _stop_teaching(group: Group, user: User, *, has_left: bool) -> None:
    """Activities are protected and copied as a teacher's only while their author counts as one."""
    Digest.objects.filter(membership__group=group, membership__user=user).delete()
    is_author = has_left and activities_of(group).filter(created_by=user).exists()
    if is_author or user.memberships.filter(role=_TEACHER).exists():
        return
    if user.lti_identities.filter(made_teacher=True).update(made_teacher=False):
        User.objects.filter(pk=user.pk).update(is_teacher=False)
