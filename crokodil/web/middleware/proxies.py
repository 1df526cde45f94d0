from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_ipv46_address
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin


class ClientAddressMiddleware(MiddlewareMixin):
    """Limits on guessing go by the visitor's address. Behind a proxy, all would share the proxy's.

    Each proxy adds the address that it was asked by to X-Forwarded-For. What stands before those that our
    own proxies added was written by the visitor.
    """

    def process_request(self, request: HttpRequest) -> None:
        chain = request.headers.get("X-Forwarded-For", "").split(",")
        if 0 < settings.PROXIES <= len(chain):
            try:
                validate_ipv46_address(address := chain[-settings.PROXIES].strip())
            except ValidationError:
                return
            request.META["REMOTE_ADDR"] = address
