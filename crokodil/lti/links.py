"""Deep links: from a course to one activity of its class."""

import secrets
from typing import Any, NamedTuple

from django.core import signing
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.library.classes import activities_of
from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.lti import claims, keys
from crokodil.lti.claims import DEEP_LINKING, LTI
from crokodil.lti.errors import LtiError
from crokodil.lti.handshake import Launch
from crokodil.lti.models import Course, Role, is_address

PARAMETER = "crokodil_link"

_SALT = "crokodil.lti.link"
_TYPE = "ltiResourceLink"


class Link(NamedTuple):
    course: int
    activity: int


class Question(NamedTuple):
    """A platform's request for a link."""

    return_url: str
    data: Any


def link_of(launch: Launch) -> Link | None:
    """None unless this site made it."""
    try:
        signed = signing.Signer(salt=_SALT).unsign(claims.text(launch.custom, PARAMETER))
    except signing.BadSignature:
        return None
    return Link(*map(int, signed.split("-")))


def target(course: Course, link: Link, user: User) -> Activity | None:
    copy = course.copies.filter(original=link.activity).first()
    ours = activities_of(course.group).visible_to(user)
    return ours.filter(pk=copy.activity_id if copy else link.activity).first()


def linkable(course: Course) -> Forest:
    """What the whole class sees, as against one of its groups."""
    group = course.group
    tops = Activity.objects.filter(pk__in=[group.root.pk, *group.shares.values_list("activity", flat=True)])
    return Forest(Activity.objects.at_or_below(tops).live().order_by("pk"))


def question_of(launch: Launch) -> Question:
    wishes = claims.part(launch.message, DEEP_LINKING + "deep_linking_settings")
    url = wishes.get("deep_link_return_url")
    if launch.person.role != Role.TEACHER:
        raise LtiError(_("Only the course’s teachers can add a link to CROKODIL."))
    if _TYPE not in claims.items(wishes, "accept_types"):
        raise LtiError(
            _("The LMS takes no link to a tool in this place. Add it as an activity of the course.")
        )
    if not is_address(url, is_local=launch.deployment.platform.is_local):
        raise LtiError(_("The LMS named an address that does not begin with https://."))
    return Question(str(url), wishes.get("data"))


def answer(course: Course, question: Question, activity: Activity | None, *, launch_url: str) -> str:
    """The signed message for the platform. Without an activity it says that nothing was chosen."""
    platform = course.deployment.platform
    message = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": secrets.token_hex(16),
        LTI + "deployment_id": course.deployment.key,
        LTI + "message_type": "LtiDeepLinkingResponse",
        LTI + "version": claims.VERSION,
        DEEP_LINKING + "content_items": [_item(course, activity, launch_url)] if activity else [],
    }
    if question.data is not None:
        message[DEEP_LINKING + "data"] = question.data
    return keys.sign(message, seconds=600)


def _item(course: Course, activity: Activity, launch_url: str) -> dict[str, Any]:
    signed = signing.Signer(salt=_SALT).sign(f"{course.pk}-{activity.pk}")
    return {"type": _TYPE, "title": activity.name, "url": launch_url, "custom": {PARAMETER: signed}}
