"""A launch lets its person into the class of its course, which a teacher's first launch makes."""

from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import is_banned
from crokodil.accounts.models import Group, Membership, User
from crokodil.library.groups import found_group
from crokodil.lti import claims, enrolments, people, rosters
from crokodil.lti.errors import LtiError
from crokodil.lti.handshake import Launch
from crokodil.lti.models import Course, Role


def enter(launch: Launch) -> tuple[User, Course]:
    """Only a teacher gets into a deleted class, to restore it."""
    if launch.person.role == Role.NONE:
        _withdraw(launch)
        raise LtiError(
            _("CROKODIL is for a course’s teachers and learners, and the LMS lists you as neither.")
        )
    with transaction.atomic():
        launch.deployment.lock()
        course = _course_of(launch)
        _check(launch, course)
        user = people.admit(launch.deployment.platform, launch.person)
        course = course or _found(launch, user)
        enrolments.state(course, user, launch.person.role)
        enrolments.settle(course)
        if launch.person.role == Role.TEACHER and not course.group.deleted_at:
            _refresh(course, launch)
    return user, course


def _course_of(launch: Launch) -> Course | None:
    return launch.deployment.courses.select_related("group").filter(key=launch.course_key).first()


@transaction.atomic
def _withdraw(launch: Launch) -> None:
    launch.deployment.lock()
    course, identity = _course_of(launch), people.known(launch.deployment.platform, launch.person)
    if course and identity:
        enrolments.state(course, identity.user, Role.NONE)
        enrolments.settle(course)


def _check(launch: Launch, course: Course | None) -> None:
    identity = people.known(launch.deployment.platform, launch.person)
    if identity and not identity.user.is_active:
        raise LtiError(_("Your account on this site is switched off. Ask its admin."))
    if identity and course and is_banned(identity.user, course.group):
        raise LtiError(_("You were removed from %s. Ask whoever runs it to let you back in.") % course.group)
    if launch.person.role == Role.TEACHER:
        return
    if not course:
        raise LtiError(
            _("This class is not open yet. It opens as soon as a teacher has used this link once.")
        )
    if course.group.deleted_at:
        raise LtiError(_("This course’s class was deleted. A teacher can bring it back by using this link."))


def _title(launch: Launch) -> str:
    title = claims.text(launch.context, "title") or claims.text(launch.context, "label")
    return title[: Group.MAX_NAME].strip()


def _found(launch: Launch, teacher: User) -> Course:
    group = found_group(teacher, _title(launch) or _("Course %s") % launch.course_key[:40])
    course = launch.deployment.courses.create(key=launch.course_key, title=group.name, group=group)
    course.enrolments.create(membership=group.memberships.get(), role=Role.TEACHER, is_applied=True)
    return course


def _refresh(course: Course, launch: Launch) -> None:
    if _title(launch) not in ("", course.title):
        course.title = _title(launch)
        course.save(update_fields=["title"])
    rosters.sync_if_stale(
        course, claims.text(claims.part(launch.message, claims.ROSTER), "context_memberships_url")
    )


def start_afresh(*, teacher: User, course: Course) -> None:
    """Let go of a deleted class, so that the next launch makes a new one."""
    teachers = course.group.memberships.filter(role=Membership.Role.TEACHER)
    if course.group.deleted_at and teachers.filter(user=teacher).exists():
        course.delete()
