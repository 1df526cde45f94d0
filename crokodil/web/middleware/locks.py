"""Keeping whoever gave an account its password out of that account."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from crokodil.accounts import browsers
from crokodil.accounts.models import User, new_secret
from crokodil.privacy.stand_ins import stand_in_for
from crokodil.privacy.unlocking import must_choose_password
from crokodil.web.http import Request
from crokodil.web.middleware.refusals import refusal


class BrowserMiddleware:
    """Gives each browser a lasting key, and notes it at every sign-in and every change of password."""

    COOKIE = "browser"

    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        # A browser that has only a session is known by that.
        key, session = request.COOKIES.get(self.COOKIE), request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        request.browser = key or browsers.digest_of(session or new_secret())
        before = request.session.get(HASH_SESSION_KEY)
        response = self.get_response(request)
        if has_signed_in := request.session.get(HASH_SESSION_KEY) not in (None, before):
            browsers.remember(User.objects.get(pk=request.session[SESSION_KEY]), request.browser)
        if has_signed_in or (session and not key):
            response.set_cookie(
                self.COOKIE,
                request.browser,
                max_age=browsers.KEPT_FOR,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response


class LockMiddleware(MiddlewareMixin):
    """No view gets an account that is not open, but for the few named here. The others get its guest."""

    _OWN = {"password_choose", "account_locked", "account_logout", "lti_login", "lti_launch", "manifest"}
    _WITH_OWN_KEYS = {"api", "xapi"}
    # They would be about the guest, which would only confuse.
    _ABOUT_THE_ACCOUNT = {
        "account_change_password",
        "account_close",
        "account_set_password",
        "export",
        "export_formats",
        "openid_connect_callback",
        "settings",
        "tools",
        "upload",
    }
    _LESSON = {
        "comment_delete",
        "dismiss",
        "dismiss_undo",
        "exploration_ask",
        "explore_begin",
        "post_comments",
        "post_delete",
        "post_edit",
        "post_file",
        "post_new",
        "post_report",
        "post_restore",
        "post_tag",
        "post_unfile",
        "post_upload",
        "posts_new",
        "resource_opened",
        "resource_save",
        "round_finish",
        "round_rate",
        "search_withdraw",
        "tag_suggest",
    }

    def process_view(self, request: Request, *view: Any) -> HttpResponse | None:
        user, match = request.user, request.resolver_match
        if not match or not user.is_authenticated or user.is_open:
            return None
        if match.view_name in self._OWN or match.namespace in self._WITH_OWN_KEYS:
            return None
        is_looking = request.method in ("GET", "HEAD")
        if must_choose_password(user, request.browser):
            wanted = {"next": request.get_full_path()} if is_looking and not request.htmx else {}
            return _go(request, reverse("password_choose", query=wanted))
        if match.view_name in self._ABOUT_THE_ACCOUNT or not (guest := stand_in_for(user)):
            return _go(request, reverse("account_locked"))
        request.user = guest
        if is_looking or match.view_name in self._LESSON:
            return None
        return refusal(request, _("That has to wait until your account is unlocked."))


def _go(request: Request, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
