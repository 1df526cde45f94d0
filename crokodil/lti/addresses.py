"""The addresses that an LMS is given."""

from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse


class Addresses(NamedTuple):
    site: str
    login: str
    launch: str
    keys: str

    @classmethod
    def of(cls, request: HttpRequest) -> "Addresses":
        site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
        return cls(site, *(site + reverse(name) for name in ("lti_login", "lti_launch", "lti_jwks")))
