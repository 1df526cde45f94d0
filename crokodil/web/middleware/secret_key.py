"""Signing and checking with the key that the site has now."""

from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

from crokodil.operations import secret_key


class SecretKeyMiddleware(MiddlewareMixin):
    """Takes up a restored secret key before anything is signed or checked with the old one."""

    def process_request(self, request: HttpRequest) -> None:
        secret_key.follow()
