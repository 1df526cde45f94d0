"""What a teacher does with a class that belongs to a course in an LMS."""

import secrets

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from crokodil.accounts.models import Membership
from crokodil.library.activities import add_activity
from crokodil.library.groups import restore_group
from crokodil.library.models import Activity
from crokodil.lti import courses, links, rosters
from crokodil.lti.addresses import Addresses
from crokodil.lti.models import Course
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.lti import LinkForm
from crokodil.web.http import Request, confirm, submitted, taught_class
from crokodil.web.views.lti.framing import keeps_opener, send_to_lms

_QUESTIONS = "lti_questions"
_MAX_QUESTIONS = 5


def ask_for_link(request: HttpRequest, course: Course, question: links.Question) -> HttpResponse:
    key, earlier = secrets.token_hex(8), request.session.get(_QUESTIONS, [])
    request.session[_QUESTIONS] = [*earlier, [key, course.pk, *question]][-_MAX_QUESTIONS:]
    return redirect("lti_choose", course.group_id, key)


@keeps_opener
def choose(request: Request, pk: int, question: str) -> HttpResponse:
    course = get_object_or_404(Course, group=taught_class(request, pk))
    asked = [each[2:] for each in request.session.get(_QUESTIONS, []) if each[:2] == [question, course.pk]]
    if not asked:
        reason = _("The LMS no longer waits for this link. Begin again in your course.")
        return render(request, "lti/refused.html", {"reason": reason}, status=400)
    form = LinkForm(submitted(request), forest=links.linkable(course))
    if "cancel" in request.POST:
        return _answer(request, course, links.Question(*asked[0]), None)
    if form.is_valid():
        with errors_on(form, "name"):
            place, name = form.cleaned_data["activity"], form.cleaned_data["name"]
            activity = add_activity(user=request.user, name=name, parent=place) if name else place
            return _answer(request, course, links.Question(*asked[0]), activity)
    return render(request, "lti/choose.html", {"course": course, "form": form})


def _answer(
    request: Request, course: Course, question: links.Question, activity: Activity | None
) -> HttpResponse:
    message = links.answer(course, question, activity, launch_url=Addresses.of(request).launch)
    return send_to_lms(request, question.return_url, {"JWT": message})


def sync(request: Request, pk: int) -> HttpResponse:
    """A POST begins one, and htmx polls for how it went."""
    course = get_object_or_404(Course, group=taught_class(request, pk))
    if request.method == "POST":
        rosters.sync_now(teacher=request.user, course=course)
    if request.htmx:
        return render(request, "lti/class_panel.html#state", {"group": course.group, "course": course})
    return redirect("class_settings", pk)


def deleted(request: Request, pk: int) -> HttpResponse:
    taught = request.user.memberships.filter(role=Membership.Role.TEACHER).values("group")
    course = get_object_or_404(Course, group=pk, group__in=taught)
    if not course.group.deleted_at:
        return redirect("class", pk)
    if request.method != "POST":
        return render(request, "lti/deleted.html", {"course": course})
    if "afresh" in request.POST:
        courses.start_afresh(teacher=request.user, course=course)
        confirm(request, _("Open the link in your course again, and it gets a new class."))
        return redirect("home")
    restore_group(user=request.user, group=course.group)
    confirm(request, _("The class is back."))
    return redirect("class", pk)
