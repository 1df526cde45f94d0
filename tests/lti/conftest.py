from functools import cache
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.cache import cache as site_cache
from django.test import Client
from django.urls import reverse

from crokodil.accounts.models import User
from crokodil.lti import keys
from crokodil.lti.models import Course, Platform
from tests.lti.platform import CLIENT, DEEP, DEPLOYMENT, running_lms

_one_pem = cache(keys._new_pem)


@pytest.fixture
def lms(db, monkeypatch):
    site_cache.clear()
    monkeypatch.setattr(keys, "_new_pem", _one_pem)
    with running_lms() as lms:
        yield lms


@pytest.fixture
def site(lms):
    return Site(lms)


class Site:
    """Our site with the LMS registered, as browsers use it."""

    def __init__(self, lms):
        self.lms = lms
        urls = {f"{name}_url": f"{lms.url}/{name}" for name in ("auth", "token", "keys")}
        self.platform = Platform.objects.create(
            name="Moodle", issuer=lms.url, client_id=CLIENT, is_local=True, **urls
        )
        self.platform.deployments.create(key=DEPLOYMENT)

    def publish_keys(self):
        self.lms.our_keys = Client().get("/lti/jwks/").json

    def begin(self, client):
        """What the LMS is asked for."""
        fields = {"iss": self.lms.url, "login_hint": "u", "lti_message_hint": "m"}
        response = client.post(reverse("lti_login"), fields, headers={"Sec-Fetch-Dest": "document"})
        return dict(parse_qsl(urlsplit(response.url).query))

    def signed(self, client, *who, key=None, **claims):
        asked = self.begin(client)
        message = self.lms.message(*who, **{"nonce": asked["nonce"], **claims})
        return {"state": asked["state"], "id_token": self.lms.sign(message, key), "again": "1"}

    def launch(self, *who, client=None, **claims):
        client = client or Client()
        return client.post(reverse("lti_launch"), self.signed(client, *who, **claims))

    def teach(self, who="tina", **claims):
        return self.launch(who, "Instructor", **claims)

    def link(self, activity, name="", **claims):
        """The custom parameters of a new deep link."""
        self.publish_keys()
        chooser = self.teach(choose=True, **claims)
        page = chooser.client.post(chooser.url, {"activity": activity.pk, "name": name})
        return self.lms.verify(page.context["fields"]["JWT"], self.lms.url)[DEEP + "content_items"][0][
            "custom"
        ]


def account(subject):
    return User.objects.get(lti_identities__subject=subject)


def klass(course="7"):
    return Course.objects.get(key=course).group


def roles(course="7"):
    return dict(klass(course).members().values_list("user__name", "role"))


def refusal(response):
    assert response.status_code == 400
    assert "_auth_user_id" not in response.client.session
    return response.context["reason"]
