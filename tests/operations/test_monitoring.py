"""What an operator sees: health, metrics and logs, and what visitors see when a service is away."""

import errno
import json
import logging
import re
import sqlite3
from contextlib import closing

import pytest
import redis
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection, transaction
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from crokodil.accounts.models import Site
from crokodil.core import logs
from crokodil.core.addresses import is_local
from crokodil.core.outages import Outage, outage_behind
from crokodil.library.models import Post
from crokodil.recommendations.exploring.explorations import begin_exploration
from crokodil.recommendations.tasks import fill_round
from crokodil.web.views.library import lists as library


def raising(error):
    def fail(*args, **kwargs):
        raise error

    return fail


def test_health_is_told_to_any_host_without_tls_and_fails_with_the_database(
    db, client, settings, monkeypatch
):
    settings.SECURE_SSL_REDIRECT = True
    assert client.get("/healthz", headers={"Host": "10.0.0.7"}).status_code == 200
    assert client.get("/", headers={"Host": "10.0.0.7"}).status_code == 400

    monkeypatch.setattr(Site.objects, "exists", raising(OperationalError()))
    assert client.get("/healthz").status_code == 503


def test_metrics_need_their_token_and_count_requests_by_route(school, client, settings):
    assert client.get("/metrics").status_code == 404
    settings.METRICS_TOKEN = "sesame"
    assert client.get("/metrics", headers={"Authorization": "Bearer other"}).status_code == 403

    pending = begin_exploration(learner=school.ana, topic="lava")
    school.browser(school.ana).get(f"/rounds/{pending.pk}/?q=pumice")
    text = client.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sorted(sample.labels.values())): sample.value for sample in samples}

    assert values["crokodil_request_seconds_count", "/rounds/<int:pk>/", "2xx", "GET"] == 1
    assert values["crokodil_jobs_pending", "recommendations.round"] == 1
    assert (values["crokodil_database_up",], values["crokodil_queue_up", "rounds"]) == (1, 0)
    assert "pumice" not in text


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "crokodil.requests")
    return lambda formatter: [formatter.format(record) for record in caplog.records]


def test_logs_tell_where_a_request_failed_but_not_what_was_typed_or_a_token(school, logged, monkeypatch):
    browser = school.browser(school.ana)
    browser.raise_request_exception = False
    monkeypatch.setattr(library, "find", lambda user, posts, words, *_, **options: int(words))

    assert browser.get("/library/?q=pumice").status_code == 500
    Client().get("/setup/hush-hush/")

    failure, *requests = map(json.loads, logged(logs.Json()))
    assert (failure["level"], failure["message"]) == ("error", "A request for /library/ failed.")
    assert failure["error"][-1] == "ValueError"
    assert any("views/library/lists.py" in frame for frame in failure["error"])
    assert [(each["route"], each["status"]) for each in requests] == [
        ("/library/", 500),
        ("/setup/<slug:token>/", 404),
    ]
    for formatter in (logs.Json(), logs.Text()):
        assert not re.search("pumice|hush", str(logged(formatter)))
    assert "pumice" in str(logged(logs.Text(quotes=True)))


def test_a_failed_task_is_logged_without_its_error_s_message(logged):
    fill_round.apply(["pumice"])

    [entry] = map(json.loads, logged(logs.Json()))
    assert entry["message"] == f"The task {fill_round.name} failed."
    assert "pumice" not in str(entry)


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 507, "disk is full"),
        (redis.ConnectionError("Connection refused."), 503, "Try again in a minute"),
        (KeyError("pumice"), 500, "The fault is ours"),
    ],
)
def test_pages_fragments_and_the_api_say_what_is_wrong(school, monkeypatch, logged, error, status, words):
    browser, api = school.browser(school.ana), school.api(school.ana)
    browser.raise_request_exception = api.raise_request_exception = False
    monkeypatch.setattr(type(Post.objects.all()), "live", raising(error))

    page, fragment = browser.get("/library/"), browser.get("/library/", headers={"HX-Request": "true"})
    answer = api.get("/api/v1/posts/")

    assert {page.status_code, fragment.status_code, answer.status_code} == {status}
    assert all(words in text for text in (page.text, fragment.text, answer.json()["detail"]))
    assert ("<h1>" in page.text, "<" in fragment.text) == (True, False)
    assert (str(error) in str(logged(logs.Text()))) == (status != 500)


def test_a_mistake_in_a_query_is_no_outage_but_a_full_database_is(db):
    def caused_by(*statements):
        with pytest.raises(Exception) as caught, transaction.atomic(), connection.cursor() as cursor:  # noqa: PT011
            list(map(cursor.execute, statements))
        return outage_behind(caught.value)

    assert caused_by("SELECT * FROM nowhere") is None
    if connection.vendor == "postgresql":
        assert caused_by("DO $$ BEGIN RAISE disk_full; END $$") is Outage.DISK_FULL
        assert caused_by("DO $$ BEGIN RAISE admin_shutdown; END $$") is Outage.UNREACHABLE
    else:
        with closing(sqlite3.connect(":memory:")) as small, pytest.raises(sqlite3.Error) as caught:
            small.executescript("PRAGMA max_page_count = 5; CREATE TABLE t AS SELECT zeroblob(100000)")
        assert outage_behind(caught.value) is Outage.DISK_FULL


def test_a_file_that_does_not_fit_leaves_no_half():
    class TooLarge(ContentFile):
        def chunks(self, chunk_size=None):
            yield b"half"
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        default_storage.save("halves/one", TooLarge(b""))
    assert default_storage.listdir("halves") == ([], [])


@pytest.mark.parametrize(
    ("proxies", "chain", "address"),
    [
        (0, "203.0.113.9", "127.0.0.1"),
        (1, "198.51.100.1, 203.0.113.9", "203.0.113.9"),
        (2, "198.51.100.1, 2001:db8::1, 10.0.0.1", "2001:db8::1"),
        (2, "203.0.113.9", "127.0.0.1"),
        (1, "unknown", "127.0.0.1"),
    ],
)
def test_only_our_own_proxies_say_who_is_asking(db, client, settings, proxies, chain, address):
    settings.PROXIES = proxies
    request = client.get("/accounts/login/", headers={"X-Forwarded-For": chain}).wsgi_request
    assert request.META["REMOTE_ADDR"] == address


def test_an_address_is_local_by_its_whole_host():
    hosts = [
        "localhost:8000",
        "127.0.0.2",
        "[::1]:80",
        "localhost.",
        "0.0.0.0:8000",
        "[::ffff:127.0.0.1]",
        "localhost.example.org",
        "127.example.org",
        "10.0.0.1",
    ]
    assert [is_local(f"http://{host}/join/") for host in hosts] == [True] * 6 + [False] * 3


def test_neither_a_strange_host_nor_an_error_that_follows_an_outage_is_quoted(db, client, logged):
    client.get("/", headers={"Host": "pumice.example"})
    following = ValueError("pumice")
    following.__context__ = redis.ConnectionError("Connection refused.")
    logging.getLogger("crokodil").error("It failed.", exc_info=following)

    text = str(logged(logs.Text()))
    assert ("DisallowedHost" in text, "Connection refused." in text, "pumice" in text) == (True, True, False)
