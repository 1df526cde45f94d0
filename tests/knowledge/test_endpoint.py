import itertools
import time
from email.utils import formatdate

import pytest
from django.core.cache.backends.locmem import LocMemCache

from recommender.knowledge.dbpedia import DBpedia
from recommender.knowledge.titles import Edition
from recommender.sources import endpoint as client
from recommender.sources import transport
from recommender.sources.endpoint import Endpoint, probe
from recommender.sources.service import ServiceError
from tests.knowledge.services import DOWN, PARTIAL, TRUNCATED, WEB_PAGE, FakeEndpoint, Reply, busy, json_reply
from tests.knowledge.triples import Triples

QUERY = "SELECT ?name { ?s <http://www.w3.org/2000/01/rdf-schema#label> ?name }"
ANSWER = [{"name": "Kurt Gödel"}]


@pytest.fixture
def server():
    with FakeEndpoint(Triples().article("Kurt Gödel", categories=["Logicians"]).store()) as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(client.time, "sleep", slept.append)
    return slept


def test_a_query_is_posted_under_the_operators_name(server):
    assert Endpoint(server.url, contact="it@school.example\r\n")(QUERY) == ANSWER

    (request,) = server.requests
    assert request.form["query"] == QUERY
    assert request.headers["User-Agent"].endswith("(it@school.example)")


def test_both_forms_of_typed_literals_are_read(server):
    rows = [
        {"n": {"type": form, "datatype": "urn:int", "value": "1"}} for form in ("literal", "typed-literal")
    ]
    server.always = json_reply({"results": {"bindings": rows}})

    assert Endpoint(server.url)(QUERY) == [{"n": "1"}, {"n": "1"}]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (TRUNCATED, "row limit"),
        (PARTIAL, "only part"),
        (Reply(206), "only part"),
        (DOWN, "status 500"),
        (Reply(400), "status 400"),
        (Reply(403), "status 403"),
        (WEB_PAGE, "JSON"),
        (Reply(body=b'{"results": {"bindings": [{"na'), "JSON"),
        (json_reply({"boolean": True}), "SPARQL results"),
        (json_reply({"results": {"bindings": [{"name": "bare"}]}}), "SPARQL results"),
    ],
)
def test_a_bad_answer_raises_and_is_neither_retried_nor_cached(server, request, reply, message):
    graph = DBpedia(Endpoint(server.url), Edition(), LocMemCache(request.node.name, {}))
    server.next = [reply]

    with pytest.raises(ServiceError, match=message):
        graph.articles(["Kurt Gödel"])

    for _ in range(2):
        assert graph.articles(["Kurt Gödel"])["Kurt Gödel"].title == "Kurt Gödel"
    assert len(server.requests) == 2


def test_a_busy_endpoint_is_asked_again_after_growing_pauses(server, pauses):
    server.next = [busy(429), busy(502), busy(504, retry_after="soon")]

    assert Endpoint(server.url)(QUERY) == ANSWER
    assert pauses == [0.5, 1, 2]


def test_retry_after_is_honoured_as_seconds_and_as_a_date(server, pauses):
    server.next = [busy(retry_after="7"), busy(retry_after=formatdate(time.time() + 20, usegmt=True))]

    assert Endpoint(server.url)(QUERY) == ANSWER
    assert pauses == [7, pytest.approx(19, abs=2)]


def test_an_endpoint_that_stays_busy_is_given_up(server, pauses):
    server.always = busy()

    with pytest.raises(ServiceError, match="status 503"):
        Endpoint(server.url)(QUERY)
    assert len(server.requests) == 4


@pytest.mark.parametrize(("retry_after", "seconds"), [("10", 5), ("3600", None)])
def test_a_pause_that_would_last_too_long_is_not_begun(server, pauses, retry_after, seconds):
    server.next = [busy(429, retry_after)]

    with pytest.raises(ServiceError, match="status 429"):
        Endpoint(server.url, deadline=seconds and time.monotonic() + seconds)(QUERY)
    assert not pauses


def test_nothing_is_sent_past_the_deadline(server):
    with pytest.raises(ServiceError, match="in time"):
        Endpoint(server.url, deadline=time.monotonic())(QUERY)
    assert not server.requests


@pytest.mark.parametrize("trickles", [False, True])
def test_a_slow_answer_ends_at_the_deadline(server, trickles):
    if trickles:
        server.always = Reply(body=(b" " for _ in iter(lambda: server.closed.wait(0.02), True)))
    else:
        server.delay = 60
    start = time.monotonic()

    with pytest.raises(ServiceError, match="in time"):
        Endpoint(server.url, deadline=start + 0.15)(QUERY)
    assert time.monotonic() - start < 0.9


def test_an_endless_answer_is_cut_off(server, monkeypatch):
    monkeypatch.setattr(transport, "MAX_BYTES", 1_000_000)
    server.always = Reply(body=itertools.repeat(b" " * 65_536))

    with pytest.raises(ServiceError, match="more than 1 MB"):
        Endpoint(server.url)(QUERY)


def test_a_refused_connection_is_reported_without_the_rest_of_the_address(server):
    server.close()

    with pytest.raises(ServiceError, match="ConnectionRefused") as raised:
        Endpoint(server.url + "?token=secret")(QUERY)
    assert "secret" not in str(raised.value)


def test_only_web_addresses_are_opened(tmp_path):
    (tmp_path / "answer").write_bytes(TRUNCATED.body)

    for url in ((tmp_path / "answer").as_uri(), "", "sparql", "http://[", "http://127.0.0.1:port/"):
        with pytest.raises(ServiceError, match="not a valid"):
            Endpoint(url)(QUERY)


def test_a_probe_says_what_an_endpoint_has_and_lacks(server):
    assert probe(server.url) == "127.0.0.1 has categories; it lacks links, redirects, summaries."

    server.store.clear()
    with pytest.raises(ServiceError, match="neither"):
        probe(server.url)
