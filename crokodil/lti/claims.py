"""Reading what a platform sends. A value of the wrong type counts as missing."""

import re
from typing import Any, NamedTuple

from crokodil.core.text import one_line
from crokodil.lti.models import MAX_ID, Role

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
VERSION = "1.3.0"

# Roles in the course only: in full, with a sub-role, or by the short names that Moodle's rosters use.
_COURSE_ROLE = re.compile(r"http://purl\.imsglobal\.org/vocab/lis/v2/membership(?:#(\w+)|/(\w+)#\w+)|(\w+)")
_MAX_NAME = 150


class Person(NamedTuple):
    subject: str
    name: str
    role: Role


def part(data: Any, key: str) -> dict[str, Any]:
    return value if isinstance(data, dict) and isinstance(value := data.get(key), dict) else {}


def items(data: Any, key: str) -> list[Any]:
    return value if isinstance(data, dict) and isinstance(value := data.get(key), list) else []


def text(data: Any, key: str) -> str:
    return one_line(value) if isinstance(data, dict) and isinstance(value := data.get(key), str) else ""


def identifier(data: Any, key: str) -> str:
    """Never tidied or cut, which could make two the same. Moodle sends some as numbers."""
    value = data.get(key) if isinstance(data, dict) else None
    value = str(value) if type(value) is int else value
    return value if isinstance(value, str) and len(value) <= MAX_ID and value.isprintable() else ""


def person(data: Any, subject: str, roles: str) -> Person:
    name = text(data, "name") or f"{text(data, 'given_name')} {text(data, 'family_name')}".strip()
    return Person(identifier(data, subject), name[:_MAX_NAME], role_of(items(data, roles)))


def role_of(roles: list[Any]) -> Role:
    matches = (_COURSE_ROLE.fullmatch(role) for role in roles if isinstance(role, str))
    names = {match[1] or match[2] or match[3] for match in matches if match}
    return Role.TEACHER if "Instructor" in names else Role.LEARNER if "Learner" in names else Role.NONE
