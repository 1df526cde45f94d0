"""Sending visitors to sign in, without losing what they had typed."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from crokodil.web.http import Request, previous_page

_KEPT = "kept_input"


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
