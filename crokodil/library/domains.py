"""Domains as rulings name them: in lower case and ASCII, without "www.", a port or a last dot."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.library import links

_MAX_LENGTH = 253


def domain_of(url: str) -> str:
    """Empty for an upload."""
    return "" if url.startswith("/") else _domain_at(url.split("/", 3)[2])


@lru_cache(maxsize=10_000)  # An import has the same hosts over and over.
def _domain_at(authority: str) -> str:
    url = f"https://{authority}"
    site = links.site_of(url)
    return site.strip(".") if site.isascii() else domain_in(links.match_key(url))


def domain_in(key: str) -> str:
    """That of a resource's match key."""
    return (urlsplit(f"//{key}").hostname or "").strip(".")


def clean_domain(typed: str) -> str:
    """From a domain, or from any address on it."""
    bare = typed.strip().removeprefix("*").lstrip(".")
    try:
        domain = domain_of(links.clean_url(bare if "://" in bare else f"https://{bare}"))
    except ValidationError:
        domain = ""
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)+|[0-9a-f:]*:[0-9a-f:]+", domain) or len(domain) > _MAX_LENGTH:
        raise ValidationError(_("That is not a domain. One looks like example.org."))
    return domain


@lru_cache(maxsize=10_000)
def with_parents(domain: str) -> tuple[str, ...]:
    labels = domain.split(".") if domain else []
    return tuple(".".join(labels[start:]) for start in range(len(labels)))
