from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.core.admin import PartAdmin
from crokodil.operations.models import Heartbeat
from crokodil.operations.status import derived, queues, work


@admin.register(Heartbeat)
class StatusAdmin(PartAdmin):
    """In place of a list of heartbeats: the status page."""

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        may_act = request.user.has_perm("operations.change_heartbeat")
        if not (may_act if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        if request.method == "POST":
            (_rebuild if "rebuild" in request.POST else _retry)(request)
            return redirect(request.path)
        context = {**self.admin_site.each_context(request), **_status(), "may_act": may_act}
        return render(request, "admin/operations/status.html", context)


def _status() -> dict[str, Any]:
    all_queues = queues.queues()
    has_broker = all_queues[0].waiting is not None
    all_work = work.all_work(with_crashes=has_broker)
    return {
        "title": _("Status"),
        "queues": all_queues,
        "problems": queues.problems(all_queues),
        "work": all_work,
        "pending": [each for each in all_work if each.pending],
        "failed": sum(each.failed for each in all_work),
        "can_retry": any(each.not_shown or not all(f.obstacle for f in each.failures) for each in all_work),
        "snapshot": derived.snapshot(with_crashes=has_broker),
        "relations": derived.relations(with_crashes=has_broker),
        "alerts": derived.alerts(),
    }


def _rebuild(request: HttpRequest) -> None:
    if ask := derived.REBUILDS.get(request.POST["rebuild"]):
        ask()
        messages.success(request, _("A worker will begin with it within a minute."))


def _retry(request: HttpRequest) -> None:
    ids = None if "all" in request.POST else request.POST.getlist("one") or request.POST.getlist("job")
    if ids == []:
        messages.warning(request, _("Tick the jobs to retry first."))
    elif not queues.lengths():
        messages.error(request, _("Nothing was retried, since the broker cannot be reached."))
    elif count := work.retry(ids):
        messages.success(
            request, ngettext("%d job is tried again.", "%d jobs are tried again.", count) % count
        )
    else:
        messages.warning(request, _("None of these jobs can be retried, or they already have been."))
