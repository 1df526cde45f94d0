from collections.abc import Callable
from urllib.parse import unquote

from django.http import HttpResponse
from django.utils import timezone, translation

from crokodil.accounts.zones import zones
from crokodil.web.http import Request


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
