from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def public_url(request: HttpRequest, path: str) -> str:
    """An address to hand to others. Whoever runs the site may reach it by one that only they can."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)


def is_local(url: str) -> bool:
    """Whether an address works only on this computer."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
