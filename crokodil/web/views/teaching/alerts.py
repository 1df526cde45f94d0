from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from crokodil.library.drafts import Draft
from crokodil.teaching.alerts import responses
from crokodil.teaching.alerts.checking import by_urgency
from crokodil.teaching.alerts.reports import Report, reports
from crokodil.teaching.dashboard.events import event_table
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Alert
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.teaching import AnswerForm, SnoozeForm
from crokodil.web.http import Request, confirm, go_back, taught_class, visible_face
from crokodil.web.middleware.sign_in import keep_input, kept_input
from crokodil.web.tables import render_tables

_ENDED_SHOWN = 50


def _alert(request: Request, pk: int) -> Alert:
    return get_object_or_404(responses.alerts_for(request.user).exclude(state=Alert.State.HELD), pk=pk)


def _report(request: Request, pk: int) -> Report:
    alert = _alert(request, pk)
    for report in reports(Ledger(alert.group, request.user), [alert]):
        return report
    raise Http404


@require_safe
def index(request: Request, pk: int) -> HttpResponse:
    ledger = Ledger(taught_class(request, pk), request.user)
    raised = ledger.group.alerts.exclude(state=Alert.State.HELD)
    ended = raised.exclude(ended_at=None).order_by("-ended_at", "-pk")[:_ENDED_SHOWN]
    found = reports(ledger, [*by_urgency(raised.filter(ended_at=None)), *ended])
    context = {
        "group": ledger.group,
        "reports": [report for report in found if report.alert.is_showing],
        "others": [report for report in found if not report.alert.is_showing],
    }
    return render(request, "teaching/alerts.html", context)


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    report = _report(request, pk)
    ledger, events = report.ledger, sorted(report.events, key=lambda event: (event.at, event.pk))
    typed = kept_input(request)
    initial = typed.dict() if typed else {"activity": report.alert.activity_id}
    context = {
        "group": ledger.group,
        "report": report,
        "cards": responses.suggestions(request.user, report, limit=6),
        "topic": responses.topic_of(report),
        "form": AnswerForm(forest=responses.places_for(report), initial=initial),
    }
    table = event_table(ledger, events, _("The events behind it"), with_names=True)
    return render_tables(request, "teaching/alert.html", context, [table], about=ledger.group)


@require_safe
def suggestions(request: Request, pk: int) -> HttpResponse:
    """The dashboard asks for these once it is on the screen."""
    report = _report(request, pk)
    context = {"report": report, "cards": responses.suggestions(request.user, report, limit=2)}
    return render(request, "teaching/alert.html#suggestions", context)


@require_POST
def add(request: Request, pk: int) -> HttpResponse:
    report = _report(request, pk)
    try:
        return _add(request, report)
    except ValidationError:
        keep_input(request, report.alert.get_absolute_url(), request.POST)
        raise


def _add(request: Request, report: Report) -> HttpResponse:
    given = cleaned(AnswerForm(request.POST, forest=responses.places_for(report)))
    found = visible_face(request, given["resource"]).post if given["resource"] else None
    link = Draft.of(found.url, title=found.title) if found else Draft.of(given["url"], title=given["title"])
    post, missed = responses.answer(
        teacher=request.user, report=report, activity=given["activity"], link=link, title=given["title"]
    )
    confirmation = _("Added “%(post)s” to “%(activity)s”.") % {"post": post, "activity": given["activity"]}
    if missed:
        warning = _("It is hidden from %d of these learners, so the alert stays.")
        messages.warning(request, f"{confirmation} {warning % missed}")
        if request.htmx:
            return HttpResponseClientRedirect(report.alert.get_absolute_url())
    elif request.htmx:
        context = {"alert": report.alert, "post": post, "place": given["activity"]}
        return render(request, "teaching/alert.html#added", context)
    else:
        confirm(request, confirmation)
    return redirect(report.alert)


@require_POST
def snooze(request: Request, pk: int) -> HttpResponse:
    alert, days = _alert(request, pk), cleaned(SnoozeForm(request.POST))["days"]
    responses.snooze(alert, days)
    message = ngettext("Snoozed for %d day.", "Snoozed for %d days.", days) % days
    confirm(request, message, undo=reverse("alert_back", args=[pk]))
    return go_back(request)


@require_POST
def wrong(request: Request, pk: int) -> HttpResponse:
    responses.mark_wrong(_alert(request, pk))
    confirm(request, _("Marked wrong. It will not come back."), undo=reverse("alert_back", args=[pk]))
    return go_back(request)


@require_POST
def back(request: Request, pk: int) -> HttpResponse:
    responses.bring_back(_alert(request, pk))
    return go_back(request)
