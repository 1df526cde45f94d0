"""Where an LMS sends a browser.

A launch always ends in a tab of its own, where our cookies are first-party. So they stay `SameSite=Lax`,
and no page with a session is ever framed.
"""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from crokodil.accounts.models import User
from crokodil.lti import copies, courses, handshake, keys, links, registration
from crokodil.lti.addresses import Addresses
from crokodil.lti.errors import LtiError
from crokodil.lti.handshake import Launch
from crokodil.lti.models import Course, Role, is_address
from crokodil.web.copies import report_copy
from crokodil.web.middleware.student_view import StudentViewMiddleware
from crokodil.web.views.lti.courses import ask_for_link
from crokodil.web.views.lti.framing import entrance


@login_not_required
@require_safe
def jwks(request: HttpRequest) -> HttpResponse:
    return JsonResponse(keys.public_keys())


@entrance
def login(request: HttpRequest) -> HttpResponse:
    sent = request.POST if request.method == "POST" else request.GET
    fields = {name: sent[name] for name in handshake.LOGIN_FIELDS if name in sent}
    platform = handshake.platform_for(fields)
    if request.headers.get("Sec-Fetch-Dest") != "document" and "in_tab" not in sent:
        return render(request, "lti/open.html", {"fields": fields})
    ours = Addresses.of(request)
    begun = handshake.begin(platform, fields, launch_url=ours.launch)
    response = redirect(begun.url)
    response.set_cookie(
        _cookie(begun.state),
        begun.note,
        max_age=handshake.LOGIN_SECONDS,
        path=reverse("lti_launch"),
        secure=ours.site.startswith("https:"),
        httponly=True,
        samesite="Lax",
    )
    return response


def _cookie(state: str) -> str:
    """One for each login, so that several tabs can launch at once."""
    return f"lti-{state}"


@entrance
def launch(request: HttpRequest) -> HttpResponse:
    token, state = request.POST.get("id_token", ""), request.POST.get("state", "")
    if request.POST.get("error"):
        raise LtiError(_("The LMS did not sign you in. Reload the course’s page, and open the link again."))
    if not (token and re.fullmatch("[0-9a-f]{32}", state)):
        raise LtiError(_("This address is for an LMS. Open CROKODIL by its link in your course."))
    note = request.COOKIES.get(_cookie(state), "")
    if not note and "again" not in request.POST:  # Cookies come along only if our own page posts it.
        fields = {"id_token": token, "state": state, "again": "1"}
        return render(request, "lti/forward.html", {"url": request.path, "fields": fields})
    response = _enter(request, handshake.finish(token=token, state=state, note=note))
    response.delete_cookie(_cookie(state), path=request.path)
    return response


def _enter(request: HttpRequest, launch: Launch) -> HttpResponse:
    question = links.question_of(launch) if launch.is_deep_linking else None
    user, course = courses.enter(launch)
    auth.login(request, user, settings.AUTHENTICATION_BACKENDS[0])
    request.session.pop(StudentViewMiddleware.KEY, None)
    if course.group.deleted_at:
        return redirect("lti_deleted", course.group_id)
    if launch.person.role == Role.TEACHER:
        _inherit(request, launch, course, user)
    return ask_for_link(request, course, question) if question else _land(request, launch, course, user)


def _inherit(request: HttpRequest, launch: Launch, course: Course, teacher: User) -> None:
    try:
        for copy in copies.inherit(course, launch, teacher):
            report_copy(request, copy)
    except ValidationError as error:
        messages.warning(
            request, _("The original course’s activities were not copied. %s") % error.messages[0]
        )


def _land(request: HttpRequest, launch: Launch, course: Course, user: User) -> HttpResponse:
    link, is_teacher = links.link_of(launch), launch.person.role == Role.TEACHER
    if activity := link and links.target(course, link, user):
        return redirect(activity)
    if links.PARAMETER in launch.custom:
        messages.info(
            request, _("That link’s activity is not in this class. A teacher can choose another in the LMS.")
        )
    return redirect("class", course.group_id) if is_teacher else redirect(course.group.root)


@entrance
def register(request: HttpRequest, token: str) -> HttpResponse:
    link, url = registration.usable_link(token), request.GET.get("openid_configuration", "")
    if not url:
        raise LtiError(_("Paste this link into your LMS, where it asks for a tool’s registration URL."))
    if not is_address(url, is_local=link.is_local):
        raise LtiError(_("The LMS named an address that does not begin with https://."))
    if request.method != "POST":
        return render(request, "lti/register.html", {"link": link, "host": urlsplit(url).hostname})
    theirs = request.GET.get("registration_token", "")
    platform = registration.register(link, url=url, token=theirs, ours=Addresses.of(request))
    return render(request, "lti/registered.html", {"platform": platform})
