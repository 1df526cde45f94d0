from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import Permission
from django.test import Client
from django.urls import reverse

from crokodil.lti import expiry, keys
from crokodil.lti.models import Deployment, Platform, RegistrationLink
from tests.lti.conftest import refusal
from tests.lti.platform import CLIENT, DEPLOYMENT, SCOPE, TOOL


@pytest.fixture
def url(lms):
    link = RegistrationLink.objects.create(name="Moodle", is_local=True)
    query = {"openid_configuration": f"{lms.url}/configuration", "registration_token": "once"}
    return f"{link.path}?{urlencode(query)}"


def test_an_lms_registers_itself_once(lms, url):
    assert "localhost" in Client().get(url).text
    assert not lms.asked

    assert "Connected" in Client().post(url).text

    registered = Deployment.objects.values_list("platform__issuer", "platform__client_id", "key")
    assert list(registered) == [(lms.url, CLIENT, DEPLOYMENT)]
    assert (lms.tool["scope"], lms.tool["jwks_uri"]) == (SCOPE, "http://testserver/lti/jwks/")
    assert lms.tool[TOOL]["messages"][1]["placements"] == ["ContentArea"]
    assert "used or old" in refusal(Client().post(url))


def test_a_link_expires(url):
    RegistrationLink.objects.update(created_at="2020-01-01T00:00Z")

    assert "used or old" in refusal(Client().post(url))
    expiry.remove_expired()
    assert not RegistrationLink.objects.exists()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"issuer": "https://other.example"}, "other than its own"),
        ({"issuer": "http:"}, "other than its own"),
        ({"issuer": None}, "other than its own"),
        ({"jwks_uri": None}, "all its addresses"),
        ({"authorization_endpoint": "javascript:x"}, "all its addresses"),
        ({"registration_endpoint": 1}, "https://"),
    ],
)
def test_a_bad_registration_is_refused_and_keeps_the_link(lms, url, changes, reason):
    lms.overrides["configuration"] = lambda request: lms.at_configuration(request) | changes

    assert reason in refusal(Client().post(url))
    assert not Platform.objects.exists()

    lms.overrides.clear()
    assert Client().post(url).status_code == 200


def test_by_hand_the_admin_sees_our_addresses_and_plain_http_needs_a_tick(school, settings):
    settings.SITE_URL = "https://crokodil.example.org"
    admin, add = school.browser(school.user("root", admin=True)), reverse("admin:lti_platform_add")
    form = {"name": "Moodle", "issuer": "http://moodle", "client_id": "1", "deployments-0-key": "1"}
    form |= {f"{name}_url": f"http://moodle/{name}" for name in ("auth", "token", "keys")}
    form |= {"deployments-TOTAL_FORMS": 1, "deployments-INITIAL_FORMS": 0}

    assert "https://crokodil.example.org/lti/login/" in admin.get(add).text
    assert "begins with https://" in admin.post(add, form).text
    admin.post(add, form | {"is_local": "on"})
    assert str(Deployment.objects.get()) == "Moodle: 1"


def test_other_staff_cannot_connect_an_lms_and_nobody_sees_the_private_key(lms, school):
    staff = school.ana
    staff.is_staff = True
    staff.save()
    staff.user_permissions.set(Permission.objects.filter(content_type__app_label="lti"))
    browser, kid = school.browser(staff), keys.public_keys()["keys"][0]["kid"]

    for model in ("platform", "registrationlink", "identity"):
        assert browser.get(reverse(f"admin:lti_{model}_add")).status_code == 403
    page = browser.get(reverse("admin:lti_toolkey_change", args=[1])).text
    assert kid in page
    assert "PRIVATE" not in page
