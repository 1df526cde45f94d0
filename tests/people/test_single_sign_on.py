"""Against a provider on loopback that signs real tokens."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from allauth.socialaccount.models import SocialAccount
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client
from django.urls import reverse

from crokodil.accounts.models import Site, User
from crokodil.rosters.cards import reset_password

KEY = rsa.generate_private_key(65537, 2048)
SAM = {
    "sub": "42",
    "preferred_username": "sam@school.example",
    "name": "Sam Lee",
    "email": "sam@school.example",
}


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True) | {"kid": "1"}
        answers = {
            "/.well-known/openid-configuration": {"issuer": url, "jwks_uri": f"{url}/keys", **endpoints},
            "/keys": {"keys": [key]},
            "/userinfo": self.server.person,
        }
        self.answer(200, answers[self.path])

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest())
        if proof.decode().rstrip("=") != sent["code"]:
            return self.answer(400, {"error": "invalid_grant"})
        claims = {"iss": self.server.url, "aud": "site", "exp": time.time() + 60, **self.server.person}
        return self.answer(
            200, {"access_token": "a", "id_token": jwt.encode(claims, KEY, "RS256", {"kid": "1"})}
        )

    def answer(self, status, content):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def provider(school, settings):
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url, server.person = f"http://127.0.0.1:{server.server_port}", SAM
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        app = settings.SSO_APP | {"name": "School", "client_id": "site", "secret": "s"}
        app["settings"] = app["settings"] | {"server_url": server.url}
        settings.SSO_NAME, settings.SOCIALACCOUNT_PROVIDERS = "School", {"openid_connect": {"APPS": [app]}}
        yield server
        server.shutdown()


def sign_on(client, *, changed=(), **sent):
    """Return the page that it ends on."""
    leaving = client.post(reverse("openid_connect_login", args=["sso"]), sent)
    asked = dict(parse_qsl(urlsplit(leaving.context["url"]).query))
    assert set(asked["scope"].split()) == {"openid", "profile"}
    answer = {"code": asked["code_challenge"], "state": asked["state"], **dict(changed)}
    return client.get(urlsplit(asked["redirect_uri"]).path, answer, follow=True)


def test_with_a_code_it_makes_an_account_in_the_class_and_keeps_no_address(school, provider):
    group, client = school.klass(), Client()
    assert "Sign in with School" in client.get(reverse("join", args=[group.join_code])).text

    sam = sign_on(client).context["user"]

    assert (sam.username, sam.name, sam.email, sam.created_for) == ("sam", "Sam Lee", "", None)
    assert list(group.learners()) == [sam]
    assert sign_on(Client()).context["user"] == sam
    assert SocialAccount.objects.get().extra_data == {}


@pytest.mark.parametrize(
    ("signup", "invites", "gets_in"),
    [("invited", False, False), ("invited", True, True), ("closed", True, False), ("open", False, True)],
)
def test_without_a_code_the_admins_choice_decides(provider, settings, signup, invites, gets_in):
    Site.objects.update_or_create(pk=1, defaults={"signup": signup})
    settings.SSO_INVITES = invites

    assert sign_on(Client()).context["user"].is_authenticated is gets_in


def test_a_namesake_never_gets_a_local_account_but_its_owner_can_link_it(school, provider, settings):
    settings.SSO_INVITES = True
    User.objects.filter(pk=school.ana.pk).update(email="ana@school.example")
    provider.person = {
        "sub": "7",
        "preferred_username": "ANA",
        "email": "ana@school.example",
        "email_verified": True,
    }
    namesake = sign_on(Client()).context["user"]
    assert namesake.is_authenticated
    assert namesake != school.ana

    provider.person = {"sub": "8"}
    sign_on(school.browser(school.ana), process="connect")

    assert sign_on(Client()).context["user"] == school.ana


@pytest.mark.parametrize("changed", [{"state": "another"}, {"code": "wrong"}, {"error": "access_denied"}])
def test_a_wrong_answer_signs_nobody_in_and_says_so(provider, settings, changed):
    settings.SSO_INVITES = True

    page = sign_on(Client(), changed=changed)

    assert not page.context["user"].is_authenticated
    assert "was cancelled or did not work" in page.text


def test_a_provider_that_is_down_gives_a_message(provider):
    provider.shutdown()
    provider.server_close()

    assert "did not work" in Client().post(reverse("openid_connect_login", args=["sso"])).text


def test_a_link_ends_when_its_owner_says_so_or_a_teacher_resets_the_password(school, provider):
    group = school.klass(sam := school.user("sam", password="a long enough one"))
    User.objects.filter(pk=sam.pk).update(created_for=group)
    for end in (
        lambda: school.browser(sam).post(reverse("sso_unlink")),
        lambda: reset_password(teacher=school.tess, group=group, learner=sam),
    ):
        sign_on(school.browser(sam), process="connect")
        assert sign_on(Client()).context["user"] == sam
        end()
        assert not sign_on(Client()).context["user"].is_authenticated
