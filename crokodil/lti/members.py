"""Reading a course's people from its platform (Names and Role Provisioning Services 2.0)."""

import secrets
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from crokodil.core.wording import grouped
from crokodil.lti import claims, keys, transport
from crokodil.lti.claims import Person
from crokodil.lti.errors import LtiError
from crokodil.lti.models import Course, Platform, Role

SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
MAX_PEOPLE = 5000
MAX_PAGES = 500

_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_PAGE_BYTES = 10_000_000
_PAGE_SECONDS = 30
_ALL_SECONDS = 120


def fetch(course: Course, url: str) -> list[Person]:
    """All its active teachers and learners, or an error: a part of them would look like people leaving."""
    people: dict[str, Person] = {}
    for page in _pages(course.deployment.platform, url):
        for person in _people_on(page, course):
            if person.subject not in people or person.role == Role.TEACHER:
                people[person.subject] = person
        if len(people) > MAX_PEOPLE:
            raise LtiError(_("The course has more than %s people.") % grouped(MAX_PEOPLE))
    if not people:
        raise LtiError(_("The LMS listed no teacher and no learner."))
    return list(people.values())


def _people_on(page: dict[str, Any], course: Course) -> Iterator[Person]:
    context = claims.identifier(claims.part(page, "context"), "id")
    if not isinstance(page.get("members"), list) or context not in ("", course.key):
        raise transport.unreadable()
    for member in page["members"]:
        person = claims.person(member, "user_id", "roles")
        if not (person.subject and isinstance(member.get("roles"), list)):
            raise transport.unreadable()
        if person.role != Role.NONE and claims.text(member, "status").lower() in ("", "active"):
            yield person


def _pages(platform: Platform, first: str) -> Iterator[dict[str, Any]]:
    headers = {"Authorization": f"Bearer {_access_token(platform)}", "Accept": _MEDIA_TYPE}
    url, deadline = first, time.monotonic() + _ALL_SECONDS
    seen: set[str] = set()
    while url:
        if url in seen or len(seen) == MAX_PAGES or time.monotonic() > deadline:
            raise LtiError(_("The LMS’s list did not come to an end."))
        if urlsplit(url)[:2] != urlsplit(first)[:2]:  # The token is for that server alone.
            raise LtiError(_("The LMS’s list goes on at another server."))
        seen.add(url)
        page, url = transport.ask(
            "GET",
            url,
            is_local=platform.is_local,
            seconds=_PAGE_SECONDS,
            max_bytes=_PAGE_BYTES,
            headers=headers,
        )
        yield page


def _access_token(platform: Platform) -> str:
    assertion = {
        "iss": platform.client_id,
        "sub": platform.client_id,
        "aud": platform.token_audience or platform.token_url,
        "jti": secrets.token_hex(16),
    }
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": keys.sign(assertion, seconds=60),
        "scope": SCOPE,
    }
    answer = transport.ask("POST", platform.token_url, is_local=platform.is_local, data=form)
    if not (token := claims.text(answer.body, "access_token")):
        raise transport.unreadable()
    return token
