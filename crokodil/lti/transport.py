"""Asking a platform for JSON, within limits of reach, size and time. No redirect is followed."""

import json
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network
from typing import Any, NamedTuple
from urllib.parse import urljoin

import requests
import urllib3
from django.conf import settings
from django.utils.translation import gettext as _
from requests_hardened.ip_filter import InvalidIPAddress

from crokodil.enrichment.connections import GuardedSession
from crokodil.lti.errors import LtiError
from crokodil.lti.models import is_address

SECONDS = 8.0
MAX_BYTES = 200_000

_LOCAL = list(
    map(ip_network, ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "fc00::/7", "::1"])
)


class Answer(NamedTuple):
    body: dict[str, Any]
    next_url: str


def ask(
    method: str, url: str, *, is_local: bool, seconds: float = 0, max_bytes: int = MAX_BYTES, **options: Any
) -> Answer:
    if not is_address(url, is_local=is_local):
        raise LtiError(_("The LMS named an address that does not begin with https://."))
    seconds = seconds or SECONDS
    session = GuardedSession([*settings.FETCH_ALLOWED, *(_LOCAL if is_local else ())], seconds)
    thread = ThreadPoolExecutor(1, "lti")  # Nothing else can give up on a name look-up.
    try:
        response, content = thread.submit(_send, session, method, url, max_bytes, options).result(seconds)
        following = response.links.get("next", {}).get("url")
        return Answer(_body(response, content, max_bytes), urljoin(url, following) if following else "")
    except InvalidIPAddress:
        raise LtiError(_("The LMS has a private address, but is not marked as on our own network.")) from None
    except (TimeoutError, requests.Timeout):
        raise LtiError(_("The LMS took too long to answer.")) from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise LtiError(_("The LMS could not be reached.")) from error
    finally:
        session.cut_off()
        thread.shutdown(wait=False)


def _send(
    session: GuardedSession, method: str, url: str, max_bytes: int, options: dict[str, Any]
) -> tuple[requests.Response, bytearray]:
    content = bytearray()
    with session, session.request(method, url, stream=True, **options) as response:
        for chunk in response.iter_content(64 * 1024):
            content += chunk
            if len(content) > max_bytes:
                break
    return response, content


def _body(response: requests.Response, content: bytearray, max_bytes: int) -> dict[str, Any]:
    if not 200 <= response.status_code < 300:
        raise LtiError(_("The LMS refused the request (error %d).") % response.status_code)
    if len(content) > max_bytes:
        raise LtiError(_("The LMS’s answer is larger than %g MB.") % (max_bytes / 1e6))
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise unreadable()
    return body


def unreadable() -> LtiError:
    return LtiError(_("The LMS’s answer could not be read."))
