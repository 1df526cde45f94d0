"""Asking a service for JSON within a time and a size. Every failure is a ServiceError."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests

from recommender.sources.service import ServiceError, user_agent

MAX_BYTES = 20_000_000
PIECE = 65_536
ANNOTATION_SECONDS = 60.0
PROBE_TEXT = "Marie Curie discovered radium in Paris and won the Nobel Prize in Chemistry."

Result = TypeVar("Result")


def host_of(url: str) -> str:
    """What messages call a service. The rest of its address may hold a secret."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise ServiceError("The address is not a valid http:// or https:// URL.")


def too_slow(host: str) -> ServiceError:
    return ServiceError(f"{host} did not answer in time.")


def before(deadline: float, host: str, call: Callable[[], Result]) -> Result:
    """A socket's timeout bounds neither the look-up of a name nor a trickle of bytes, so a thread waits."""
    outcome = Future[Result]()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], max(0, deadline - time.monotonic())).done:
        raise too_slow(host)
    return outcome.result()


def read_object(pieces: Iterable[bytes], host: str, deadline: float) -> dict[str, Any]:
    body = bytearray()
    for piece in pieces:
        body += piece
        if len(body) > MAX_BYTES:
            raise ServiceError(f"{host} sent more than {MAX_BYTES // 1_000_000} MB.")
        if time.monotonic() > deadline:
            raise too_slow(host)
    try:
        answer = json.loads(body, strict=False)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise ServiceError(f"{host} did not answer in the JSON that was expected. Is the address right?")
    return answer


def post_form(url: str, fields: Mapping[str, str], contact: str) -> dict[str, Any]:
    """Follows no redirect, which would hand the text and the key to another address."""
    host, deadline = host_of(url), time.monotonic() + ANNOTATION_SECONDS

    def post() -> dict[str, Any]:
        with requests.post(
            url,
            data={name: value.encode(errors="replace") for name, value in fields.items()},
            headers={"Accept": "application/json", "User-Agent": agent_header(contact)},
            timeout=ANNOTATION_SECONDS,
            stream=True,
            allow_redirects=False,
        ) as response:
            if response.status_code != 200:
                raise ServiceError(f"{host} answered with HTTP status {response.status_code}.")
            return read_object(response.iter_content(PIECE), host, deadline)

    try:
        return before(deadline, host, post)
    except requests.Timeout:
        raise too_slow(host) from None
    except (requests.RequestException, ValueError) as error:
        raise ServiceError(f"The connection to {host} failed ({type(error).__name__}).") from None


def agent_header(contact: str) -> str:
    """A header is one line of ASCII, whatever the admin typed."""
    return user_agent(" ".join(contact.split())).encode("ascii", "replace").decode()


def probe_line(host: str, titles: Iterable[str]) -> str:
    """What an annotator made of `PROBE_TEXT`."""
    if not (found := list(titles)):
        raise ServiceError(f"{host} answered, but found no concept in a test sentence.")
    return f"{host} found these concepts in a test sentence: {', '.join(found[:5])}."
