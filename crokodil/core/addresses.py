from django.conf import settings
from django.http import HttpRequest


def public_url(request: HttpRequest, path: str) -> str:
    """An address to hand to others. Whoever runs the site may reach it by one that only they can."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def is_local(url: str) -> bool:
    """Whether it works only on this computer."""
    return url.partition("//")[2].startswith(("127.", "localhost", "[::1]"))
