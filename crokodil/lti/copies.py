"""Recognising a copied course, and giving its class the tree of the original.

A teacher can type custom parameters, and a learner can read those of a link. So one sign of a copy is
enough only for a teacher of the original class. Anybody else needs both, and must not be its learner.
"""

from django.db import transaction

from crokodil.accounts.memberships import teaches
from crokodil.accounts.models import User
from crokodil.lti import claims
from crokodil.lti.handshake import Launch
from crokodil.lti.links import link_of
from crokodil.lti.models import ActivityCopy, Course
from crokodil.teaching.copying import ClassCopy, copy_material

_PARAMETER = "context_history"
HISTORY = {_PARAMETER: "$Context.id.history"}
"""The custom parameter in which the LMS lists the courses that one was copied from, the latest first."""

_MAX_HISTORY = 100


@transaction.atomic
def inherit(course: Course, launch: Launch, teacher: User) -> list[ClassCopy]:
    """Copy what this launch shows to be due, each original once."""
    course.deployment.lock()
    others = course.deployment.courses.exclude(pk=course.pk).select_related("group")
    link = link_of(launch)
    linked = others.filter(pk=link.course).first() if link else None
    keys = _history(launch)
    history = sorted(others.filter(key__in=keys), key=lambda each: keys.index(each.key))
    ancestor = next((each for each in history if _may_have(teacher, each, linked)), None)
    sources = [ancestor, linked if linked and teaches(teacher, linked.group) else None]
    return [_copy(source, course, teacher) for source in sources if source and not _descends(course, source)]


def _history(launch: Launch) -> list[str]:
    listed = claims.text(launch.custom, _PARAMETER) or claims.identifier(launch.custom, _PARAMETER)
    return [key.strip() for key in listed.split(",")[:_MAX_HISTORY]]


def _may_have(teacher: User, source: Course, linked: Course | None) -> bool:
    if teaches(teacher, source.group):
        return True
    if not linked or source.group.deleted_at or source.group.memberships.filter(user=teacher).exists():
        return False
    return source == linked or _descends(source, linked)


def _descends(course: Course, source: Course) -> bool:
    return course.copies.filter(original=source.group.root.pk).exists()


def _copy(source: Course, course: Course, teacher: User) -> ClassCopy:
    made = copy_material(teacher=teacher, source=source.group, target=course.group)
    copies = made.activities
    # A copy of a copy still holds the links of the first course.
    earlier = {
        each.original: copies[each.activity_id] for each in source.copies.all() if each.activity_id in copies
    }
    rows = [
        ActivityCopy(course=course, original=pk, activity=copy) for pk, copy in (earlier | copies).items()
    ]
    ActivityCopy.objects.bulk_create(rows, ignore_conflicts=True)
    return made
