import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from crokodil.core.outages import Outage, outage_behind


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _(
        "This page is out of date, perhaps because you signed in again since. Reload it and try again."
    )
    if request.headers.get("HX-Request"):
        return HttpResponse(message, status=403, content_type="text/plain; charset=utf-8")
    return render(request, "403.html", {"exception": message}, status=403)


def server_error(request: HttpRequest) -> HttpResponse:
    """It uses nothing that could be down. Django calls it while it handles the exception."""
    match outage_behind(sys.exception()):
        case Outage.DISK_FULL:
            status, heading = 507, _("The site’s disk is full")
            reason = _("The site’s disk is full, so that was not stored. Tell whoever runs this site.")
        case Outage.UNREACHABLE:
            status, heading = 503, _("Back in a moment")
            reason = _("The site cannot reach its data just now. Try again in a minute.")
        case None:
            status, heading = 500, _("Something went wrong")
            reason = _(
                "The fault is ours. Go back and try again; if it keeps happening, "
                "tell whoever runs this site."
            )
    headers = {"Retry-After": "5"} if status == 503 else {}
    if request.path.startswith(("/api/", "/xapi/")):
        return JsonResponse({"detail": reason}, status=status, headers=headers)
    if request.headers.get("HX-Request"):
        return HttpResponse(reason, "text/plain; charset=utf-8", status, headers=headers)
    page = render_to_string("500.html", {"heading": heading, "reason": reason})
    return HttpResponse(page, status=status, headers=headers)
