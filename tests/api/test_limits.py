from types import SimpleNamespace

import pytest
from redis import RedisError
from rest_framework.test import APIClient

from crokodil.api import limits
from tests.api.conftest import Script


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Fifteen seconds into a minute."""
    clock = SimpleNamespace(now=6015)
    monkeypatch.setattr(limits, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


def statuses(client, times, **options):
    return [client.get("/api/v1/me/", **options).status_code for _ in range(times)]


def test_past_the_rate_one_user_waits_for_the_next_minute(settings, clock, ana, ben):
    settings.API_RATE = 3

    assert statuses(ana.client, 4) == [200, 200, 200, 429]
    assert ana.client.get("/api/v1/posts/")["Retry-After"] == "45"
    ben("GET me/")
    clock.now += 45
    ana("GET me/")


def test_a_rate_of_zero_is_no_limit(settings, ana):
    settings.API_RATE = 0

    assert statuses(ana.client, 3) == [200] * 3


def test_wrong_tokens_are_limited_without_locking_out_the_class(ana):
    mistyped = APIClient(headers={"Authorization": "Token mistyped"})

    assert statuses(mistyped, limits.WRONG_TOKENS + 1)[-2:] == [401, 429]
    assert statuses(mistyped, 1, REMOTE_ADDR="127.0.0.2") == [401]
    assert statuses(ana.client, 1) == [200]


def test_a_token_does_not_allow_guessing_the_password(school):
    eve = Script(school.api(school.user("eve", password="the old one")))

    for _ in range(limits.PASSWORD_CHANGES):
        eve("POST me/password/", {"old": "guess", "new": "a newer one"}, status=400)

    eve("POST me/password/", {"old": "the old one", "new": "a newer one"}, status=429)


def test_the_api_works_while_redis_is_down(monkeypatch, ana):
    def fail(*args, **options):
        raise RedisError

    monkeypatch.setattr(limits, "caches", {"api": SimpleNamespace(add=fail, incr=fail)})

    ana("GET me/")
