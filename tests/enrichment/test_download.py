import gzip
import shutil
import socket
import ssl
import subprocess
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import repeat

import pytest

from crokodil.enrichment.download import Download, DownloadError, Outcome, download
from crokodil.enrichment.media_types import MAX_HTML
from tests.enrichment.web_server import ALLOWED, Reply, redirect
from tests.school import needs

PAGE = Reply(b"<p>Hello")


def fetch(url, **limits):
    return download(url, **{"allowed": ALLOWED} | limits)


def failure(url, **limits):
    with pytest.raises(DownloadError) as caught:
        fetch(url, **limits)
    assert "127." not in caught.value.reason
    return caught.value


def endless():
    return repeat(b"x" * 65536)


def dripping(start=b""):
    yield start
    while True:
        time.sleep(0.01)
        yield b"x"


@pytest.fixture
def names(monkeypatch):
    """Stands in for DNS: each name gives its addresses in turn, and then no more."""
    known, resolve = {}, socket.getaddrinfo

    def look_up(host, *args, **kwargs):
        if host != "127.0.0.1" and not known.get(host):
            raise socket.gaierror
        return resolve(known[host].pop(0) if host in known else host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


def test_a_page_comes_with_its_type_and_final_address(server):
    final = server.serve("/a/new", Reply(b"<p>Hello", content_type="text/html; charset=latin1"))

    found = fetch(server.serve("/a/old", redirect("new", 301)))

    assert found == Download(final, "text/html; charset=latin1", b"<p>Hello")
    assert [request.headers["User-Agent"] for request in server.requests] == ["CROKODIL"] * 2


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f000001", "127.1", "[::ffff:127.0.0.1]"])
def test_a_private_address_in_any_spelling_is_reached_only_if_allowed(server, host):
    url = server.serve("/", PAGE).replace("127.0.0.1", host)

    assert failure(url, allowed=()).outcome is Outcome.FINAL
    assert not server.requests
    assert fetch(url).content == PAGE.body


def test_a_redirect_cannot_leave_the_allowed_range(server, start_server):
    inner = start_server("127.0.0.2")
    url = server.serve("/", redirect(inner.serve("/", PAGE)))

    assert "not on the public web" in failure(url).reason
    assert not inner.requests
    assert fetch(url, allowed=[ALLOWED[0].supernet(2)]).content == PAGE.body


def test_the_address_that_was_checked_is_the_one_used(server, names):
    server.serve("/", PAGE)
    names["school.test"] = ["127.0.0.1", "127.0.0.2"]

    assert fetch(f"http://school.test:{server.port}/").content == PAGE.body
    assert server.requests[0].headers["Host"] == f"school.test:{server.port}"


@pytest.mark.parametrize("target", ["file:///nothing", "ftp://127.0.0.1:{}/", "http://", "http://[", "/\xff"])
def test_only_web_addresses_are_followed(server, target):
    target = target.format(server.port)

    assert failure(target).outcome is Outcome.FINAL
    assert failure(server.serve("/", redirect(target))).outcome is Outcome.FINAL


def test_ten_redirects_are_followed_and_no_more(server):
    urls = [server.serve("/0", PAGE), *(server.serve(f"/{n}", redirect(f"/{n - 1}")) for n in range(1, 12))]

    assert fetch(urls[10]).url == urls[0]
    assert failure(urls[11]).outcome is Outcome.FINAL


def test_the_body_of_a_redirect_is_not_read(server):
    server.serve("/new", PAGE)

    assert fetch(server.serve("/", redirect("/new", body=dripping()))).content == PAGE.body


def test_cookies_last_for_one_download(server):
    server.serve("/in", PAGE)
    url = server.serve("/", Reply(status=302, headers={"Location": "/in", "Set-Cookie": "a=1"}), PAGE)

    fetch(url)
    fetch(url)

    assert [request.headers["Cookie"] for request in server.requests] == [None, "a=1", None]


def test_a_proxy_in_the_environment_is_not_used(server, start_server, monkeypatch):
    proxy = start_server()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")

    assert fetch(server.serve("/", PAGE)).content == PAGE.body
    assert not proxy.requests


def test_the_limit_counts_unpacked_bytes(server):
    packed = gzip.compress(bytes(100_000))
    url = server.serve("/", Reply(packed, 200, "application/pdf", {"Content-Encoding": "gzip"}))

    assert len(fetch(url, max_bytes=100_000).content) == 100_000
    assert failure(url, max_bytes=99_999).outcome is Outcome.FINAL


def test_a_long_page_is_cut_but_a_pdf_that_poses_as_one_is_not(server):
    pdf = b"%PDF-1.7\n%" + bytes(MAX_HTML)

    assert len(fetch(server.serve("/page", Reply(endless()))).content) == MAX_HTML
    assert len(fetch(server.serve("/pdf", Reply(pdf))).content) == len(pdf)


@pytest.mark.parametrize("content_type", ["video/mp4", "IMAGE/png", "audio/mpeg", "application/zip"])
def test_a_body_without_text_is_left(server, content_type):
    url = server.serve("/", Reply(dripping(), content_type=content_type))

    assert fetch(url) == Download(url, content_type, b"")


@pytest.mark.parametrize(
    "content_type", [None, "application/octet-stream", "application/force-download", "text/plain; a=b"]
)
def test_a_body_that_may_have_text_is_fetched(server, content_type):
    assert fetch(server.serve("/", Reply(b"Text", content_type=content_type))).content == b"Text"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nSlow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_hung_up_on(server, start):
    error = failure(server.serve("/", Reply(dripping(start), status=None)), seconds=0.3)

    assert (error.outcome, error.reason) == (Outcome.PASSING, "The site took too long to answer.")
    assert server.finished.wait(30)


def test_a_name_look_up_that_hangs_is_not_waited_for(monkeypatch):
    released = threading.Event()

    def hang(*args, **kwargs):
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    assert "too long" in failure("http://school.test/", seconds=0.05).reason
    released.set()


@pytest.mark.parametrize(
    ("outcome", "statuses"),
    [
        (Outcome.GONE, [404, 410]),
        (Outcome.BUSY, [429, 503]),
        (Outcome.PASSING, [408, 500, 502, 504]),
        (Outcome.FINAL, [302, 400, 401, 403, 451]),
    ],
)
def test_a_status_says_whether_to_try_again(server, outcome, statuses):
    assert {failure(server.serve("/", Reply(status=status))).outcome for status in statuses} == {outcome}


def test_a_busy_site_says_how_long_to_wait(server):
    def wait(value):
        return failure(server.serve("/", Reply(status=429, headers={"Retry-After": value}))).retry_after

    assert wait("120") == 120
    assert 3000 < wait(format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)) <= 3600
    assert wait("Sun Nov  6 08:49:37 1994") == 0
    assert [wait(value) for value in (None, "soon", "-1", "9" * 5000)] == [None] * 4


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply(status=None), Outcome.PASSING),
        (Reply(b"Not HTTP\r\n", status=None), Outcome.PASSING),
        (Reply(b"Half", headers={"Content-Length": "8"}), Outcome.PASSING),
        (Reply(b"Not gzip", headers={"Content-Encoding": "gzip"}), Outcome.FINAL),
    ],
)
def test_a_broken_answer_is_not_taken_for_a_page(server, reply, outcome):
    assert failure(server.serve("/", reply)).outcome is outcome


def test_an_unknown_name_may_pass(names):
    assert failure("http://school.test/").outcome is Outcome.PASSING


@pytest.fixture
def secure(start_server, tmp_path):
    """A server with a certificate for school.test, which it signed itself."""
    needs(shutil.which("openssl"), "openssl is not installed.")
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out site.pem"
    subject = "-subj /CN=school.test -addext subjectAltName=DNS:school.test"
    subprocess.run(f"openssl {options} {subject}".split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem", tmp_path / "key.pem")
    return start_server(tls=context)


def test_a_certificate_must_be_trusted_and_name_the_site(secure, names, tmp_path, monkeypatch):
    names.update({"school.test": ["127.0.0.1"] * 3, "other.test": ["127.0.0.1"]})
    url = secure.serve("/", PAGE).replace("127.0.0.1", "school.test")
    secure.serve("/slow", Reply(dripping(b"HTTP/1.1 200 OK\r\n"), status=None))

    untrusted = failure(url)
    monkeypatch.setattr("requests.adapters.DEFAULT_CA_BUNDLE_PATH", str(tmp_path / "site.pem"))
    misnamed = failure(url.replace("school", "other"))

    assert {untrusted.outcome, misnamed.outcome} == {Outcome.FINAL}
    assert "certificate" in untrusted.reason == misnamed.reason
    assert failure(url + "slow", seconds=0.5).outcome is Outcome.PASSING
    assert secure.finished.wait(30)
    assert fetch(url).content == PAGE.body
