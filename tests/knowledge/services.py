"""Loopback stand-ins for a SPARQL endpoint, Spotlight and Wikifier. Each is a context manager with a `url`.

with FakeEndpoint(store) as endpoint:
    endpoint.next = [busy(), TRUNCATED]  # Two mishaps, and then true answers.
    endpoint.always = DOWN               # Or one for good.
    endpoint.delay = 60                  # Or no answer until it is closed.
"""

import json
import re
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl

from pyoxigraph import QueryResultsFormat, Store

from recommender.knowledge.titles import Edition

KEY = "abcdefghijklmnopqrstuvwxyzabcd"
CONCEPTS = {
    "Marie Curie": "Marie Curie",
    "radium": "Radium",
    "Paris": "Paris",
    "Gödel": "Kurt Gödel",
    "photosynthesis": "Photosynthesis",
    "chlorophyll": "Chlorophyll",
}
"""From a phrase to the title that the annotators give it, unless they are told others."""


@dataclass(frozen=True)
class Reply:
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | Iterable[bytes] | None = None
    """With None, the true answer."""


DOWN = Reply(500, body=b"Internal error")
WEB_PAGE = Reply(headers={"Content-Type": "text/html"}, body=b"<h1>Under maintenance</h1>")
_NO_ROWS = b'{"head": {"vars": []}, "results": {"bindings": []}}'
TRUNCATED = Reply(headers={"X-SPARQL-MaxRows": "10000"}, body=_NO_ROWS)
PARTIAL = Reply(headers={"X-SQL-State": "S1TAT"}, body=_NO_ROWS)


def busy(status=503, retry_after=None):
    return Reply(status, {"Retry-After": retry_after} if retry_after else {}, b"Try again later")


def json_reply(answer):
    return Reply(body=json.dumps(answer).encode())


@dataclass(frozen=True)
class Request:
    form: dict[str, str]
    headers: Message


class FakeService:
    path = "/"

    def __init__(self):
        self.requests: list[Request] = []
        self.next: list[Reply] = []
        self.always = Reply()
        self.delay = 0.0
        self.closed = threading.Event()
        self._server = ThreadingTCPServer(("127.0.0.1", 0), _Handler)
        self._server.daemon_threads, self._server.service = True, self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}{self.path}"
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        """From now on, connections to its address are refused."""
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def received(self) -> str:
        """All that it was sent, to check what left the machine."""
        return "\n".join(value for request in self.requests for value in request.form.values())

    def answer(self, form: dict[str, str]) -> bytes:
        raise NotImplementedError


class FakeEndpoint(FakeService):
    path = "/sparql"

    def __init__(self, store: Store):
        self.store = store
        super().__init__()

    def answer(self, form):
        return self.store.query(form["query"]).serialize(format=QueryResultsFormat.JSON)


class _FakeAnnotator(FakeService):
    def __init__(self, concepts: Mapping[str, str] = CONCEPTS):
        self.concepts = concepts
        super().__init__()

    def mentions(self, text):
        return [
            (found, title)
            for phrase, title in self.concepts.items()
            for found in re.finditer(rf"\b{re.escape(phrase)}\b", text, re.IGNORECASE)
        ]


class FakeSpotlight(_FakeAnnotator):
    path = "/en/annotate"

    def answer(self, form):
        resources = [
            {
                "@URI": Edition().iri(title),
                "@surfaceForm": found[0],
                "@offset": str(found.start()),
                "@similarityScore": "0.99",
            }
            for found, title in self.mentions(form["text"])
        ]
        return json.dumps({"@text": form["text"]} | ({"Resources": resources} if resources else {})).encode()


class FakeWikifier(_FakeAnnotator):
    """Accepts only `KEY`, and repeats any other in its refusal."""

    path = "/annotate-article"

    def answer(self, form):
        if form.get("userKey") != KEY:
            return json.dumps({"error": f"Invalid user key:\n{form.get('userKey')}"}).encode()
        titles = [title for _, title in self.mentions(form["text"])]
        annotations = [
            {"title": title, "lang": form["lang"], "pageRank": 0.2 * titles.count(title) / len(titles)}
            for title in dict.fromkeys(titles)
        ]
        return json.dumps({"annotations": annotations}).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server.service
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        service.requests.append(Request(form, self.headers))
        reply = service.next.pop(0) if service.next else service.always
        if service.closed.wait(service.delay):
            return
        body = service.answer(form) if reply.body is None else reply.body
        with suppress(OSError):
            self.send_response_only(reply.status)
            for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)
