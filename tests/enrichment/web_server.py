"""A local web server that answers as it is told to, and records what it was asked."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from ipaddress import ip_network
from socketserver import ThreadingTCPServer

ALLOWED = [ip_network("127.0.0.1/32")]


@dataclass(frozen=True)
class Reply:
    body: bytes | Iterable[bytes] = b""
    status: int | None = 200
    """With None, the body is all that is sent."""
    content_type: str | None = "text/html"
    headers: dict[str, str] = field(default_factory=dict)


def redirect(to, status=302, **more):
    return Reply(status=status, headers={"Location": to}, **more)


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message


class WebServer:
    def __init__(self, host="127.0.0.1", tls=None):
        self.requests: list[Request] = []
        """All but those for robots.txt, which are only counted."""
        self.asked_for_rules = 0
        self.finished = threading.Event()
        """Set once a reply has been sent, or its reader has hung up."""
        self._replies: dict[str, list[Reply]] = {}
        self._server = ThreadingTCPServer((host, 0), _Handler)
        self._server.daemon_threads, self._server.script = True, self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()

    def serve(self, path: str, *replies: Reply) -> str:
        """Give these replies in turn, and then the last one again. Returns the address."""
        self._replies[path] = list(replies)
        return self.url + path

    @property
    def paths(self) -> list[str]:
        return [request.path for request in self.requests]

    def answer(self, request: Request) -> Reply:
        if request.path == "/robots.txt":
            self.asked_for_rules += 1
        else:
            self.requests.append(request)
        replies = self._replies.get(request.path, [Reply(status=404)])
        return replies.pop(0) if len(replies) > 1 else replies[0]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.script.answer(Request(self.path, self.headers))
        with suppress(OSError):
            if reply.status:
                self._send_head(reply)
            for chunk in [reply.body] if isinstance(reply.body, bytes) else reply.body:
                self.wfile.write(chunk)
        self.server.script.finished.set()

    def _send_head(self, reply):
        self.send_response_only(reply.status)
        length = len(reply.body) if isinstance(reply.body, bytes) else None
        headers = {"Content-Type": reply.content_type, "Content-Length": length} | reply.headers
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
