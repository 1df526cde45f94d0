from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from crokodil.accounts.zones import zones
from crokodil.enrichment.uploads import MAX_BYTES
from crokodil.teaching import student_view
from crokodil.web.http import Request, go_back, previous_page

_KEPT = "kept_input"
_FORM_BYTES = 2**20


def keeps_input(view: Callable) -> Callable:
    """Mark a form's view whose input is kept across signing in again; see `kept_input`."""
    view.keeps_input = True  # type: ignore[attr-defined]
    return view


def keep_input(request: HttpRequest, path: str, data: QueryDict) -> None:
    request.session[_KEPT] = [path, data.urlencode()]


def kept_input(request: HttpRequest) -> QueryDict | None:
    """Input that waits for this page. On a shared computer, it goes only to whoever typed it."""
    if request.session.get(_KEPT, [None])[0] != request.path:
        return None
    data = QueryDict(request.session.pop(_KEPT)[1])
    return data if data.get("typed_by") == str(request.user.pk) else None


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Every view needs a signed-in user unless it says otherwise.

    When a session expires under an open page, say so, and come back to that page afterwards, not
    to the address of its form or fragment.
    """

    def handle_no_permission(self, request: Request, view_func: Any) -> Any:  # type: ignore[override]
        if request.method != "POST" and not request.htmx:
            return super().handle_no_permission(request, view_func)
        if getattr(view_func, "keeps_input", False):
            keep_input(request, request.path, request.POST)
            page = request.get_full_path()
            messages.warning(request, _("Your session has expired. Sign in again: what you typed is kept."))
        else:
            page = urlsplit(previous_page(request))._replace(scheme="", netloc="").geturl()
            messages.warning(
                request, _("Your session has expired, so that was not done. Sign in and try again.")
            )
        response = redirect_to_login(page)
        return HttpResponseClientRedirect(response["Location"]) if request.htmx else response


class PreferencesMiddleware:
    """The user's language and time zone. The zone is taken from their browser once, and then kept."""

    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        user = request.user
        if not user.is_authenticated:
            return self.get_response(request)
        if not user.time_zone and (zone := unquote(request.COOKIES.get("zone", ""))) in zones():
            user.time_zone = zone
            user.save(update_fields=["time_zone"])
        if user.language:
            translation.activate(user.language)  # As LocaleMiddleware does, which each request passes first.
        with timezone.override(user.time_zone if user.time_zone in zones() else None):
            return self.get_response(request)


class StudentViewMiddleware(MiddlewareMixin):
    """While a teacher looks at a class as a student, a guest of that class stands in for them."""

    KEY = "student_view"
    _ALLOWED = {"explore_begin", "round_rate", "round_finish", "resource_opened", "dismiss", "dismiss_undo"}
    _OWN = {"student_view_end", "account_logout", "lti_login", "lti_launch"}

    def process_view(self, request: Request, *view: Any) -> HttpResponse | None:
        name = request.resolver_match and request.resolver_match.url_name
        if self.KEY not in request.session or name in self._OWN:
            return None
        if not (guest := student_view.guest_for(request.user, request.session[self.KEY])):
            del request.session[self.KEY]
            return None
        request.user = guest
        if name == "class":
            return redirect("group", guest.guest_of_id)
        if request.method in ("GET", "HEAD") or name in self._ALLOWED:
            return None
        return refusal(request, _("The student view is for looking. Leave it to change anything."))


class SizeLimitMiddleware(MiddlewareMixin):
    """Refuses a body that no view would take, before Django writes it to disk."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        limit, length = max(settings.IMPORT_LIMIT, MAX_BYTES), request.headers.get("Content-Length", "")
        if not (length.isdecimal() and int(length[:20]) > limit + _FORM_BYTES):
            return None
        reason = _("The file is larger than %d MB.") % (limit >> 20)
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": reason}, status=413)
        return HttpResponse(reason, status=413, content_type="text/plain; charset=utf-8")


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
