import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from recommender.sources import dumps
from recommender.sources.service import ServiceError

BODY = bytes(range(256)) * 2000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.agent = self.headers["User-Agent"]
        self.send_response(404 if "missing" in self.path else 200)
        self.send_header("Content-Type", "text/html" if "page" in self.path else "application/octet-stream")
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(BODY if "whole" in self.path else BODY[:1000])
        if "stalled" in self.path:
            self.rfile.read(1)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_there_inside_the_block_only(server, tmp_path):
    said = []
    with dumps.downloaded(
        server.url + "whole.xml?x", tmp_path, contact="a@school.test", progress=said.append
    ) as path:
        assert (path.name, path.read_bytes()) == ("whole.xml", BODY)

    assert not list(tmp_path.iterdir())
    assert server.agent == "CROKODIL/0.1 (a@school.test)"
    assert said[-1].endswith("of 0.5 MB")


def test_a_download_is_never_taken_for_the_operators_pickle(server, tmp_path):
    with dumps.downloaded(server.url + "whole.pkl", tmp_path) as path:
        assert path.suffix != ".pkl"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cut", "cut off"), ("stalled", "cut off"), ("missing", "404"), ("page", "a web page")],
)
def test_a_failed_download_is_named_and_leaves_nothing(server, tmp_path, monkeypatch, name, cause):
    monkeypatch.setattr(dumps, "TIMEOUTS", (5, 0.1 if name == "stalled" else 5))

    with pytest.raises(ServiceError, match=cause), dumps.downloaded(server.url + name, tmp_path):
        pass
    assert not list(tmp_path.iterdir())


def test_probing_tells_the_size_without_waiting_for_the_file(server):
    assert dumps.probe(server.url + "stalled") == "Available, 0.5 MB."
    with pytest.raises(ServiceError, match="not a valid"):
        dumps.probe("simplewiki.xml")
