"""Fetching an address that a user gave, within limits of reach, size and time."""

import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum
from functools import partial
from urllib.parse import urljoin

import requests
import urllib3
from django.utils import translation
from django.utils.translation import gettext as _
from requests_hardened.ip_filter import InvalidIPAddress

from crokodil.enrichment.addresses import Networks
from crokodil.enrichment.connections import GuardedSession
from crokodil.enrichment.media_types import HEAD_SIZE, MAX_HTML, MediaType

MAX_REDIRECTS = 10

_CHUNK = 64 * 1024
_ACCEPT = {"Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"}
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

Check = Callable[[str, bool], None]
"""Gets each address before it is requested, and whether a redirect led there. It may raise DownloadError."""


@dataclass(frozen=True)
class Download:
    url: str
    """After redirects."""
    content_type: str
    content: bytes
    """Empty for a type that has no text to read."""
    conditions: Mapping[str, str] = field(default_factory=dict)
    """The headers that ask for it again only if it has changed."""
    is_unchanged: bool = False
    is_cut: bool = False


class Outcome(Enum):
    GONE = "gone"
    BUSY = "busy"
    PASSING = "passing"
    FINAL = "final"
    HELD = "held"  # It was not requested.


class DownloadError(Exception):
    status: int | None = None
    """Of the answer, if the site itself refused."""

    def __init__(self, reason: str, outcome: Outcome, retry_after: float | None = None) -> None:
        super().__init__(reason, outcome, retry_after)
        self.reason, self.outcome, self.retry_after = reason, outcome, retry_after

    def __str__(self) -> str:
        return self.reason


def download(
    url: str,
    *,
    allowed: Networks = (),
    max_bytes: int = 50_000_000,
    seconds: float = 30,
    headers: Mapping[str, str] = _ACCEPT,
    any_type: bool = False,
    may_cut: bool = False,
    check: Check = lambda url, is_redirect: None,
) -> Download:
    """Fetch from a public address, or from one in an `allowed` range, or raise DownloadError.

    What is too large is refused, unless it is HTML or `may_cut` is set.
    """
    receive = partial(_receive, max_bytes=max_bytes, any_type=any_type, may_cut=may_cut)
    session = GuardedSession(allowed, seconds)
    # In a thread, since nothing can interrupt a name look-up.
    thread = ThreadPoolExecutor(1, "download")
    follow = translation.override(translation.get_language())(_follow)
    try:
        return thread.submit(follow, session, url, headers, check, receive).result(seconds)
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise _failure(error) from error
    finally:
        session.cut_off()
        thread.shutdown(wait=False)


def _follow(
    session: GuardedSession,
    url: str,
    headers: Mapping[str, str],
    check: Check,
    receive: Callable[[requests.Response], Download],
) -> Download:
    with session:
        for hop in range(MAX_REDIRECTS + 1):
            if not url.lower().startswith(("http://", "https://")):
                raise DownloadError(_("The link leads to something other than a web address."), Outcome.FINAL)
            check(url, hop > 0)
            with session.get(url, headers=headers, stream=True) as response:
                if not (target := session.get_redirect_target(response)):
                    return receive(response)
                url = urljoin(response.url, target)
    raise DownloadError(_("The link redirects too many times."), Outcome.FINAL)


def _receive(response: requests.Response, *, max_bytes: int, any_type: bool, may_cut: bool) -> Download:
    if response.status_code == 304 and any(name in response.request.headers for name in _VALIDATORS.values()):
        return Download(response.url, "", b"", is_unchanged=True)
    if not 200 <= response.status_code < 300:
        refusal = _refusal(response.status_code, response.headers.get("Retry-After", ""))
        refusal.status = response.status_code
        raise refusal
    content_type = response.headers.get("Content-Type", "")
    media_type = MediaType.parse("" if any_type else content_type)
    content, is_cut = (
        _body(response, media_type, max_bytes, may_cut) if media_type.may_have_text else (b"", False)
    )
    validators = {condition: response.headers.get(name, "") for name, condition in _VALIDATORS.items()}
    conditions = {
        name: value for name, value in validators.items() if re.fullmatch("[!-~][ -~]{,300}", value)
    }
    return Download(response.url, content_type, content, conditions, is_cut=is_cut)


def _body(
    response: requests.Response, media_type: MediaType, max_bytes: int, may_cut: bool
) -> tuple[bytes, bool]:
    """Return it, and whether it was cut."""
    content = bytearray()
    page_bytes = min(MAX_HTML, max_bytes)
    for chunk in response.iter_content(_CHUNK):
        content += chunk
        if len(content) > page_bytes and (may_cut or media_type.is_html(bytes(content[:HEAD_SIZE]))):
            return bytes(content[:page_bytes]), True
        if len(content) > max_bytes:
            raise DownloadError(_("The file is larger than %g MB.") % (max_bytes / 1e6), Outcome.FINAL)
    return bytes(content), False


def _refusal(status: int, retry_after: str) -> DownloadError:
    if status in (404, 410):
        return DownloadError(_("The site says that the page does not exist."), Outcome.GONE)
    if status in (429, 503):
        return DownloadError(_("The site is busy."), Outcome.BUSY, _seconds_until(retry_after.strip()))
    if status == 408 or status >= 500:
        return DownloadError(_("The site has a problem (error %d).") % status, Outcome.PASSING)
    if status in (401, 403):
        return DownloadError(_("The site asks for a sign-in, or does not let programs in."), Outcome.FINAL)
    return DownloadError(_("The site did not send the page (error %d).") % status, Outcome.FINAL)


def _seconds_until(retry_after: str) -> float | None:
    if re.fullmatch("[0-9]{1,9}", retry_after):
        return int(retry_after)
    try:
        time = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    return max(0, (time.replace(tzinfo=time.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def _failure(error: Exception) -> DownloadError:
    """Never in the error's own words, which may hold an internal address."""
    if isinstance(error, InvalidIPAddress):
        return DownloadError(_("The link leads to an address that is not on the public web."), Outcome.FINAL)
    if _is_bad_certificate(error):
        return DownloadError(_("The site’s security certificate is not valid."), Outcome.FINAL)
    if isinstance(error, requests.exceptions.ContentDecodingError):
        return DownloadError(_("The site sent a damaged answer."), Outcome.FINAL)
    if isinstance(error, ValueError):
        return DownloadError(_("The link leads to something other than a web address."), Outcome.FINAL)
    if isinstance(error, TimeoutError | requests.Timeout):
        return DownloadError(_("The site took too long to answer."), Outcome.PASSING)
    return DownloadError(_("The site could not be reached."), Outcome.PASSING)


def _is_bad_certificate(error: Exception) -> bool:
    """As against a handshake that broke off. requests and urllib3 each wrap the cause."""
    cause = (
        getattr(error.args[0], "reason", None) if isinstance(error, requests.exceptions.SSLError) else None
    )
    return "certificate" in repr(cause).lower()
