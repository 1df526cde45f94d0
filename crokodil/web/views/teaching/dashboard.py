"""A class's dashboard, for its teachers."""

from datetime import UTC, datetime
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from crokodil.accounts.memberships import teaches
from crokodil.accounts.models import Group, Site
from crokodil.core.days import midnight
from crokodil.library.classes import classes_of
from crokodil.teaching.alerts.checking import by_urgency
from crokodil.teaching.alerts.reports import reports
from crokodil.teaching.dashboard import contributions, gaps, heat, learner, routes, timeline
from crokodil.teaching.dashboard.tables import learner_names
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Alert
from crokodil.usage.searches import class_searches
from crokodil.web.http import Request, taught_class
from crokodil.web.pictures.routes import draw_paths
from crokodil.web.pictures.timeline import draw_timeline
from crokodil.web.tables import render_tables

PERIODS = {"7": _("7 days"), "30": _("30 days"), "all": _("All time")}
ALERTS_SHOWN = 8


def _opened(request: Request, group: Group) -> tuple[Ledger, dict[str, Any]]:
    """Unless another is asked for, the period is the last 30 days, or all time if they hold nothing."""
    period = request.GET.get("period", "")
    if period not in PERIODS:
        is_over = not group.events.filter(at__gte=_since("30")).exists() and group.events.exists()
        period = "all" if is_over else "30"
    ledger = Ledger(group, request.user, None if period == "all" else _since(period))
    return ledger, {"group": group, "period": period, "periods": PERIODS}


def _since(days: str) -> datetime:
    return datetime.fromtimestamp(midnight(timezone.localdate(), 1 - int(days)), UTC)


@require_safe
def overview(request: Request, pk: int) -> HttpResponse:
    ledger, context = _opened(request, taught_class(request, pk))
    wanted = request.GET.get("in", "")[:18]
    inside = ledger.forest[int(wanted)] if wanted.isdecimal() and int(wanted) in ledger.forest else None
    standing = list(ledger.group.alerts.filter(ended_at=None))
    showing = by_urgency(alert for alert in standing if alert.is_showing)
    over_time = timeline.timeline(ledger)
    context |= {
        "reports": reports(ledger, showing[:ALERTS_SHOWN]),
        "more": len(showing[ALERTS_SHOWN:]),
        "held": sum(alert.state == Alert.State.HELD for alert in standing),
        "inside": inside,
        "chart": over_time.table.rows and draw_timeline(over_time),
    }
    tables = [heat.heat_map(ledger, inside, context["period"]), over_time.table]
    return render_tables(request, "teaching/overview.html", context, tables, about=ledger.group)


@require_safe
def material(request: Request, pk: int) -> HttpResponse:
    ledger, context = _opened(request, taught_class(request, pk))
    makers = gaps.failed_searches, gaps.requests, gaps.empty_activities, gaps.goals, gaps.liked
    tables = [make(ledger) for make in makers]
    return render_tables(request, "teaching/material.html", context, tables, about=ledger.group)


@require_safe
def groups(request: Request, pk: int) -> HttpResponse:
    ledger = Ledger(taught_class(request, pk), request.user)
    names = learner_names(ledger.members)
    placed = {pk for part in ledger.parts for pk in ledger.seats[part.pk]}
    context = {
        "group": ledger.group,
        "parts": [(part, [names[pk] for pk in ledger.seats[part.pk]]) for part in ledger.parts],
        "unplaced": [name for pk, name in names.items() if pk not in placed],
    }
    tables = [contributions.contributions(ledger)]
    return render_tables(request, "teaching/groups.html", context, tables, about=ledger.group)


@require_safe
def paths(request: Request, pk: int) -> HttpResponse:
    ledger, context = _opened(request, taught_class(request, pk))
    found = routes.Routes(ledger)
    context["picture"] = found.paths and draw_paths(found.paths, found.posts)
    tables = [found.path_table(), found.company_table(), found.group_table()]
    return render_tables(request, "teaching/paths.html", context, tables, about=ledger.group)


@require_safe
def about_learner(request: Request, pk: int, user: int) -> HttpResponse:
    """One page for the teachers and for that learner."""
    group = get_object_or_404(classes_of(request.user), pk=pk)
    is_own = user == request.user.pk
    ledger, context = _opened(request, group)
    person = request.user if is_own and request.user.guest_of_id else ledger.learners.get(user)
    if not person or not (is_own or teaches(request.user, group)):
        raise Http404
    context |= {"learner": person, "is_own": is_own, "days": Site.current().event_days}
    if is_own:
        sent = class_searches(person).filter(group=group).values_list("text", flat=True)
        context["searches"] = list(dict.fromkeys(sent[: learner.EVENTS]))
    return render_tables(
        request, "teaching/learner.html", context, learner.about(ledger, person), about=person
    )
