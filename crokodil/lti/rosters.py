"""Roster sync: adding a course's people to its class, and removing those who have left it."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import User
from crokodil.core.turns import in_turns
from crokodil.lti import enrolments, members, people
from crokodil.lti.claims import Person
from crokodil.lti.errors import LtiError
from crokodil.lti.models import Course, Role, RosterSync, is_address

STALE_AFTER = timedelta(hours=1)

_BATCH = 20


def sync_if_stale(course: Course, url: str) -> None:
    if not is_address(url, is_local=course.deployment.platform.is_local):
        return
    job = RosterSync.objects.update_or_create(course=course, defaults={"url": url})[0]
    if not job.due_at and not (job.synced_at and job.synced_at > timezone.now() - STALE_AFTER):
        job.enqueue()


@transaction.atomic
def sync_now(*, teacher: User, course: Course) -> None:
    require_teacher(teacher, course.group)
    if not (job := RosterSync.objects.select_for_update().filter(course=course).first()):
        raise ValidationError(_("The LMS does not share this course’s list of people."))
    if not job.due_at:
        job.enqueue()


def run(job: RosterSync) -> None:
    course, began, row = job.course, timezone.now(), job.leased_row()
    try:
        if not course.deployment.platform.is_active:
            raise LtiError(_("This site’s admin has switched off the connection to this LMS."))
        listed = members.fetch(course, job.url)
    except LtiError as error:
        row.update(due_at=None, error=str(error))
        return
    added = removed = 0
    listed.sort(key=lambda person: person.role != Role.TEACHER)
    for some in in_turns(listed, _BATCH):
        with transaction.atomic():
            course.deployment.lock()
            job.note_progress()
            added += sum(_add(course, person, began) for person in some)
            removed += enrolments.settle(course)
    removed += _remove_unlisted(course, began)
    row.update(due_at=None, error="", synced_at=timezone.now(), added=added, removed=removed)


def _add(course: Course, person: Person, began: datetime) -> bool:
    """A launch since the list was asked for knows better."""
    platform = course.deployment.platform
    identity = people.known(platform, person)
    if not identity and people.has_left(platform, person):
        return False
    if identity and course.enrolments.filter(membership__user=identity.user, stated_at__gt=began).exists():
        return False
    if identity and not identity.user.is_active:
        is_member = course.group.memberships.filter(user=identity.user).exists()
        return is_member and enrolments.state(course, identity.user, person.role)
    return enrolments.state(course, people.admit(platform, person), person.role)


def _remove_unlisted(course: Course, began: datetime) -> int:
    unlisted = course.enrolments.filter(stated_at__lt=began).exclude(role=Role.NONE)
    ids, removed = list(unlisted.values_list("pk", flat=True)), 0
    for some in in_turns(ids, _BATCH):
        with transaction.atomic():
            course.deployment.lock()
            unlisted.filter(pk__in=some).update(role=Role.NONE, is_applied=False)
            removed += enrolments.settle(course)
    return removed
