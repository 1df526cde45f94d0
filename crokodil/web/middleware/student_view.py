from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from crokodil.teaching import student_view
from crokodil.web.http import Request
from crokodil.web.middleware.refusals import refusal


class StudentViewMiddleware(MiddlewareMixin):
    """While a teacher looks at a class as a student, a guest of that class stands in for them."""

    KEY = "student_view"
    _ALLOWED = {
        "explore_begin",
        "round_rate",
        "round_finish",
        "resource_opened",
        "dismiss",
        "dismiss_undo",
        "search_withdraw",
    }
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
