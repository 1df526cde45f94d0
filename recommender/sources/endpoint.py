"""A SPARQL endpoint, such as DBpedia's, that gives whole answers or none."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError, URLError

from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper import SPARQLExceptions as Refusals

from recommender.knowledge.features import LINK, REDIRECTS, SUBJECT
from recommender.knowledge.lookups import Row
from recommender.knowledge.queries import SUMMARIES
from recommender.sources.service import ServiceError
from recommender.sources.transport import PIECE, agent_header, before, host_of, read_object, too_slow

DEFAULT_URL = "https://dbpedia.org/sparql"
TIMEOUT_SECONDS = 30.0
PROBE_SECONDS = 10.0
PAUSES = (0.5, 1.0, 2.0)
"""Seconds before each further attempt, unless Retry-After asks for more."""
LONGEST_PAUSE = 30.0

_BUSY = {429, 502, 503, 504}
_STATUSES: dict[type, int] = {
    Refusals.QueryBadFormed: 400,
    Refusals.Unauthorized: 401,
    Refusals.EndPointNotFound: 404,
    Refusals.URITooLong: 414,
    Refusals.EndPointInternalError: 500,
}
_PROBED = {"categories": (SUBJECT,), "links": (LINK,), "redirects": (REDIRECTS,), "summaries": SUMMARIES}


class _BusyError(ServiceError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Endpoint:
    """A `Select`. No call lasts beyond `deadline`, a value of time.monotonic()."""

    def __init__(self, url: str, *, contact: str = "", deadline: float | None = None) -> None:
        self.url, self.contact, self.deadline = url, contact, deadline

    def __call__(self, query: str) -> list[Row]:
        for least in PAUSES:
            try:
                return self._attempt(query)
            except _BusyError as busy:
                pause = max(least, busy.seconds)
                if pause > self._at_most(LONGEST_PAUSE):
                    raise
                time.sleep(pause)
        return self._attempt(query)

    def _at_most(self, seconds: float) -> float:
        return seconds if self.deadline is None else min(seconds, self.deadline - time.monotonic())

    def _attempt(self, query: str) -> list[Row]:
        host, seconds = host_of(self.url), self._at_most(TIMEOUT_SECONDS)
        if seconds <= 0:
            raise too_slow(host)
        client = SPARQLWrapper(self.url, returnFormat=JSON, agent=agent_header(self.contact))
        client.setMethod(POST)
        client.setQuery(query)
        client.setTimeout(int(seconds) + 1)
        deadline = time.monotonic() + seconds
        return before(deadline, host, partial(_ask, client, host, deadline))


def probe(url: str, *, contact: str = "") -> str:
    """Which of the things that we use it has, in any language. It needs categories or links."""
    branches = " UNION ".join(
        f'{{ SELECT ("{name}" AS ?has) {{ ?s <{predicate}> ?o }} LIMIT 1 }}'
        for name, predicates in _PROBED.items()
        for predicate in predicates
    )
    endpoint = Endpoint(url, contact=contact, deadline=time.monotonic() + PROBE_SECONDS)
    found = {row.get("has") for row in endpoint(f"SELECT ?has {{ {branches} }}")}
    if not found & {"categories", "links"}:
        raise ServiceError(f"{host_of(url)} answers SPARQL, but has neither DBpedia's categories nor links.")
    has, lacks = [name for name in _PROBED if name in found], [name for name in _PROBED if name not in found]
    return f"{host_of(url)} has {', '.join(has)}" + (f"; it lacks {', '.join(lacks)}." if lacks else ".")


def _ask(client: SPARQLWrapper, host: str, deadline: float) -> list[Row]:
    try:
        with client.query().response as response:
            _require_whole(response, host)
            return _rows(read_object(iter(partial(response.read1, PIECE), b""), host, deadline), host)
    except HTTPError as error:
        error.close()
        message = f"{host} answered with HTTP status {error.code}."
        if error.code in _BUSY:
            raise _BusyError(message, _seconds(error.headers.get("Retry-After", ""))) from None
        raise ServiceError(message) from None
    except Refusals.SPARQLWrapperException as error:
        raise ServiceError(f"{host} answered with HTTP status {_STATUSES.get(type(error))}.") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise ServiceError(f"The connection to {host} failed ({type(cause).__name__}).") from None


def _require_whole(response: HTTPResponse, host: str) -> None:
    """Virtuoso reports success when it runs out of rows or of time."""
    if "X-SPARQL-MaxRows" in response.headers:
        raise ServiceError(f"{host} cut its answer off at its row limit.")
    if response.status == 206 or "X-SQL-State" in response.headers:
        raise ServiceError(f"{host} gave only part of its answer.")


def _rows(answer: dict[str, Any], host: str) -> list[Row]:
    """Only values are read, so "literal" and the older "typed-literal" are alike."""
    with suppress(KeyError, TypeError, AttributeError):
        if isinstance(bindings := answer["results"]["bindings"], list):
            return [{name: str(term["value"]) for name, term in row.items()} for row in bindings]
    raise ServiceError(f"{host} did not answer with SPARQL results. Is the address right?")


def _seconds(retry_after: str) -> float:
    """It is a number of seconds or a date."""
    try:
        if retry_after.strip().isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0.0
