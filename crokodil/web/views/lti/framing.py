"""The few pages that an LMS may frame, or send a browser through. The rest of the site allows neither."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from csp.constants import SELF
from csp.decorators import csp_replace
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from crokodil.lti.errors import LtiError

# Browsers apply this to each redirect too, and Canvas passes through hosts that no registration names.
_TO_THE_LMS = {"form-action": [SELF, "https:", "http:"]}


def keeps_opener(view: Callable) -> Callable:
    """A tab that an LMS's frame opened stays able to hand its answer back to that frame."""

    @wraps(view)
    def wrapped(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response: HttpResponse = view(request, **arguments)
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        return response

    return never_cache(wrapped)


def entrance(view: Callable) -> Callable:
    """Any site may frame it and post to it, so it must show nothing of a session, and trust none."""

    @wraps(view)
    def wrapped(request: HttpRequest, **arguments: Any) -> Any:
        try:
            return view(request, **arguments)
        except LtiError as error:
            return render(request, "lti/refused.html", {"reason": str(error)}, status=400)

    framed = xframe_options_exempt(csp_replace({**_TO_THE_LMS, "frame-ancestors": None})(wrapped))
    return login_not_required(csrf_exempt(keeps_opener(framed)))


def send_to_lms(request: HttpRequest, url: str, fields: dict[str, str]) -> HttpResponse:
    response = render(request, "lti/forward.html", {"url": url, "fields": fields, "is_answer": True})
    csp_replace(_TO_THE_LMS)(lambda request: response)(request)  # It marks the response.
    return response
