"""Saying why a request is not carried out."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from crokodil.enrichment.uploads import MAX_BYTES
from crokodil.exchange.values import export_limit
from crokodil.web.http import Request, go_back

_FORM_BYTES = 2**20
_IMPORT_PAGES = ("upload", "admin:curation_catalogueentry_upload")


class SizeLimitMiddleware(MiddlewareMixin):
    """Refuses a body that no view would take, before Django writes it to disk."""

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        limit, length = _limit(request), request.headers.get("Content-Length", "")
        if not (length.isdecimal() and int(length[:20]) > limit + _FORM_BYTES):
            return None
        reason = _("The file is larger than %d MB.") % (limit >> 20)
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": reason}, status=413)
        return HttpResponse(reason, status=413, content_type="text/plain; charset=utf-8")


def _limit(request: HttpRequest) -> int:
    """Somebody who is signed in may send a whole export. The API asks for the token before it reads."""
    view = request.resolver_match.view_name if request.resolver_match else ""
    takes_export = view == "api:import-list" or (view in _IMPORT_PAGES and request.user.is_authenticated)
    return max(export_limit() if takes_export else int(settings.IMPORT_LIMIT), MAX_BYTES)


class RefusalMiddleware(MiddlewareMixin):
    """Shows the reason when a service refuses what a button asked for. Forms show their own errors."""

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if isinstance(error, PermissionDenied) and request.htmx:
            return HttpResponse(str(error), status=403, content_type="text/plain; charset=utf-8")
        return refusal(request, " ".join(error.messages)) if isinstance(error, ValidationError) else None


def refusal(request: Request, reason: str) -> HttpResponse:
    if request.htmx:
        return HttpResponse(reason, status=400, content_type="text/plain; charset=utf-8")
    if request.method != "POST":
        return render(request, "400.html", {"reason": reason}, status=400)
    messages.error(request, reason)
    return go_back(request)
