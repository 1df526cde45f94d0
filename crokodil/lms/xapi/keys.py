"""A class's key. Only its hash is stored; it is random, so a fast one will do."""

import hashlib
import secrets

from django.utils import timezone

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, User
from crokodil.lms.models import StatementKey
from crokodil.lms.xapi.courses import clean_course


def key_of(group: Group) -> StatementKey | None:
    return StatementKey.objects.valid().filter(group=group).first()


def issue_key(*, teacher: User, group: Group) -> str:
    """Return the password. It replaces any earlier one, and keeps that one's course."""
    require_teacher(teacher, group)
    password = secrets.token_hex(24)
    unused = {"created_at": timezone.now(), "used_at": None, "has_taken": None}
    fields = {"teacher": teacher, "digest": _digest(password), **unused}
    StatementKey.objects.update_or_create(group=group, defaults=fields)
    return password


def choose_course(*, teacher: User, group: Group, address: str) -> None:
    """Have the class's key take only the statements of the course with this address or id."""
    require_teacher(teacher, group)
    course = clean_course(address)
    StatementKey.objects.filter(group=group).exclude(course=course).update(course=course, has_taken=None)


def revoke_key(*, teacher: User, group: Group) -> None:
    require_teacher(teacher, group)
    StatementKey.objects.filter(group=group).delete()


def find_key(username: str, password: str) -> StatementKey | None:
    key = (
        StatementKey.objects.valid()
        .select_related("group", "teacher")
        .filter(digest=_digest(password))
        .first()
    )
    return key if key and key.username == username else None


def _digest(password: str) -> str:
    return hashlib.sha256(password.encode()).hexdigest()
