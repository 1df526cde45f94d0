"""The one course whose statements a class takes."""

import re
from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.lms.models import Course, StatementKey
from crokodil.lms.xapi import addresses, moodle
from crokodil.lms.xapi.statements import SYSTEM, Statement


def clean_course(address: str) -> str:
    """Return a course's id in statements, from its id or from the address of its page in Moodle."""
    if not (address := address.strip()):
        return ""
    if course := moodle.course_at(address):
        return addresses.without_secrets(course)
    if moodle.is_page(address) or not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9+.-]*:\S+", address):
        raise ValidationError(
            _("That is not the address of a course. In Moodle, it ends like /course/view.php?id=12.")
        )
    return addresses.without_secrets(address)


def of_the_course(key: StatementKey, statements: Sequence[Statement]) -> list[Statement]:
    """Return the statements that belong to the class.

    Until a course is chosen, none from Moodle does. Another sender's do if they name no course, or the only
    one that it has named.
    """
    if key.course:
        return [each for each in statements if _comparable(each.course) == _comparable(key.course)]
    plain = [each for each in statements if not each.is_from_moodle]
    known = Course.objects.filter(group=key.group, key__regex=f"^{SYSTEM}-.").values_list("key", flat=True)
    named = set(known) or {each.source.key for each in plain if each.course}
    return [each for each in plain if not each.course or named == {each.source.key}]


def _comparable(address: str) -> str:
    return re.sub("^https?://", "", address.lower()).rstrip("/")
