import time

import jwt
import pytest
from django.core.cache import cache
from django.test import Client
from django.urls import reverse

from crokodil.accounts.models import User
from crokodil.lti import expiry, handshake, keys, transport
from crokodil.lti.models import Platform, ToolKey, UsedNonce
from tests.lti.conftest import refusal
from tests.lti.platform import CLIENT, LTI

LAUNCH, LOGIN = "/lti/launch/", "/lti/login/"


def test_our_key_is_made_once_and_only_its_public_part_is_shown(db):
    first, second = (Client().get("/lti/jwks/").json() for _ in range(2))

    assert first == second
    assert set(first["keys"][0]) == {"kty", "n", "e", "kid", "alg", "use"}
    assert jwt.decode(keys.sign({"a": 1}, seconds=5), jwt.PyJWK(first["keys"][0]), ["RS256"])["a"] == 1
    assert ToolKey.objects.count() == 1


def test_a_login_asks_for_a_token_and_leaves_a_narrow_cookie(site):
    asked = site.begin(client := Client())

    assert asked.items() >= {"prompt": "none", "client_id": CLIENT, "lti_message_hint": "m"}.items()
    assert asked["redirect_uri"] == f"http://testserver{LAUNCH}"
    cookie = client.cookies[f"lti-{asked['state']}"]
    assert (cookie["samesite"], cookie["httponly"], cookie["path"]) == ("Lax", True, LAUNCH)


@pytest.mark.parametrize("headers", [{"Sec-Fetch-Dest": "iframe"}, {}])
def test_in_a_frame_a_login_is_one_button_and_no_other_page_can_be_framed(site, headers):
    page = Client().get(LOGIN, {"iss": site.lms.url, "login_hint": "u"}, headers=headers)

    assert page.text.count("<button") == 1
    assert not page.cookies
    assert "X-Frame-Options" not in page
    assert "frame-ancestors" not in page["Content-Security-Policy"]
    chooser = site.teach(choose=True)
    for url in (chooser.url, reverse("settings")):
        assert "frame-ancestors 'none'" in chooser.client.get(url)["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"exp": int(time.time()) - 120}, "has expired"),
        ({"iat": int(time.time()) + 36000}, "clocks"),
        ({"exp": None}, "not an LTI 1.3 launch"),
        ({LTI + "deployment_id": "2"}, "deployment “2” is not registered"),
        ({"aud": "other"}, "another tool"),
        ({"aud": [CLIENT, "other"]}, "another tool"),
        ({"aud": [CLIENT, "other"], "azp": "other"}, "another tool"),
        ({"iss": "https://other.example"}, "not registered here"),
        ({"key": "forged"}, "signature"),
        ({"nonce": "of another login"}, "not begun in this browser"),
        ({LTI + "version": "1.1"}, "not an LTI 1.3 launch"),
        ({LTI + "message_type": ["x"]}, "not an LTI 1.3 launch"),
        ({"sub": None}, "who you are"),
        ({"sub": "a\0b"}, "who you are"),
        ({LTI + "context": "7"}, "inside a course"),
    ],
)
def test_a_bad_token_is_refused_with_its_reason(site, changes, reason):
    assert reason in refusal(site.teach(**changes))
    assert not User.objects.exists()


def test_several_audiences_are_fine_if_we_are_the_authorised_one(site):
    assert site.teach(aud=["other", CLIENT], azp=CLIENT).status_code == 302


@pytest.mark.parametrize(("algorithm", "key"), [("none", None), ("HS256", "k" * 32)])
def test_only_rs256_counts(site, algorithm, key):
    sent = site.signed(client := Client(), "tina", "Instructor")
    message = jwt.decode(sent["id_token"], options={"verify_signature": False})
    sent["id_token"] = jwt.encode(message, key, algorithm, headers={"kid": site.lms.kid})

    assert "signature" in refusal(client.post(LAUNCH, sent))


def test_a_launch_works_once_even_with_its_cookie(site):
    sent = site.signed(client := Client(), "tina", "Instructor")
    again = Client()
    again.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})

    assert client.post(LAUNCH, sent).status_code == 302
    expiry.remove_expired()
    assert "used already" in refusal(again.post(LAUNCH, sent))

    UsedNonce.objects.update(used_at="2020-01-01T00:00Z")
    expiry.remove_expired()
    assert not UsedNonce.objects.exists()


def test_a_launch_counts_only_in_the_browser_that_began_it(site):
    sent = site.signed(own := Client(), "tina", "Instructor")
    theirs = site.begin(other := Client())

    assert "not begun in this browser" in refusal(other.post(LAUNCH, sent))
    assert "not begun in this browser" in refusal(other.post(LAUNCH, sent | {"state": theirs["state"]}))
    assert own.post(LAUNCH, sent).status_code == 302


def test_a_login_does_not_wait_for_ever(site, monkeypatch):
    sent = site.signed(client := Client(), "tina", "Instructor")
    monkeypatch.setattr(handshake, "LOGIN_SECONDS", -1)

    assert "took too long" in refusal(client.post(LAUNCH, sent))


@pytest.mark.parametrize(
    "sent", [{}, {"error": "login_required"}, {"state": "a" * 32, "id_token": "ä.b", "again": 1}]
)
def test_nonsense_gets_a_page(site, sent):
    assert refusal(Client().post(LAUNCH, sent))
    assert refusal(Client().post(LOGIN, {"iss": "\0", "login_hint": "u", **sent}))


def test_a_platform_can_be_switched_off(site):
    sent = site.signed(client := Client(), "tina", "Instructor")
    Platform.objects.update(is_active=False)

    assert "switched off" in refusal(client.post(LAUNCH, sent))


def test_keys_are_cached_and_an_unknown_one_is_looked_for_once_in_a_while(site):
    site.teach(), site.launch("lea")
    site.lms.kid = "forged"

    assert "signature" in refusal(site.launch("lea"))
    assert site.lms.asked.count("keys") == 1

    cache.delete_many([name.split(":", 2)[2] for name in list(cache._cache) if name.endswith(":asked")])
    assert site.launch("lea").status_code == 302
    assert site.lms.asked.count("keys") == 2


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda request: 500, "error 500"),
        (lambda request: 302, "error 302"),
        (lambda request: "<html>", "could not be read"),
        (lambda request: {"keys": ["x" * 300_000]}, "larger than"),
        (lambda request: time.sleep(1) or 204, "too long"),
        (lambda request: {"keys": [1, {"kid": "first", "kty": "RSA"}]}, "signature"),
    ],
)
@pytest.mark.long
def test_trouble_with_the_keys_is_explained(site, monkeypatch, answer, reason):
    if reason == "too long":
        monkeypatch.setattr(transport, "SECONDS", 0.1)
    site.lms.overrides["keys"] = answer

    assert reason in refusal(site.teach())


def test_a_private_address_is_reached_only_if_the_admin_said_so(site):
    Platform.objects.update(is_local=False, keys_url=site.platform.keys_url.replace("http:", "https:"))

    assert "private address" in refusal(site.teach())
    assert not site.lms.asked
