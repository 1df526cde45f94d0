"""What a new password ends, and what too many wrong ones bring."""

import pytest
from django.urls import reverse

from tests.operations.sites import run
from tests.people.browsing import PASSWORD, sign_in, signed_in_as

NEW = "another long one"
TWICE = {"password1": NEW, "password2": NEW}


@pytest.fixture
def eve(school):
    return school.user("eve", password=PASSWORD)


def works(api):
    return api.get("/api/v1/me/").status_code == 200


@pytest.mark.parametrize("way", ["browser", "first password", "admin", "admin switches it off", "command"])
def test_a_token_ends_with_the_password(school, eve, monkeypatch, way):
    user = school.ana if way == "first password" else eve
    api, others, root = school.api(user), school.api(school.ben), school.user("root", admin=True)
    by_admin = reverse("admin:auth_user_password_change", args=[user.pk])
    assert works(api)

    match way:
        case "browser":
            school.browser(user).post(reverse("account_change_password"), {"oldpassword": PASSWORD, **TWICE})
        case "first password":
            school.browser(user).post(reverse("account_set_password"), TWICE)
        case "admin":
            school.browser(root).post(by_admin, TWICE)
        case "admin switches it off":
            school.browser(root).post(by_admin, {"usable_password": "false", "unset-password": "1"})
        case "command":
            monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
            run("changepassword", "eve")

    assert (works(api), works(others)) == (False, True)
    assert not type(user).objects.filter(pk=user.pk, auth_token__isnull=False).exists()


def test_a_token_outlasts_its_own_change_of_password_and_a_stronger_hash(school, eve, settings):
    api = school.api(eve)
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.ScryptPasswordHasher",
        *settings.PASSWORD_HASHERS,
    ]

    assert signed_in_as("eve", PASSWORD).password.startswith("scrypt")
    assert api.post("/api/v1/me/password/", {"old": PASSWORD, "new": NEW}).status_code == 204

    assert works(api)
    assert signed_in_as("eve", NEW) == eve


def test_too_many_tries_at_changing_a_password_give_a_page_of_the_site(school, eve):
    browser = school.browser(eve)

    tries = [
        browser.post(reverse("account_change_password"), {"oldpassword": "?", **TWICE}) for _ in range(6)
    ]

    assert [each.status_code for each in tries] == [200] * 5 + [429]
    assert "Wait a minute" in tries[-1].text
    assert "base.html" in [template.name for template in tries[-1].templates]


def test_too_many_sign_ins_from_one_address_give_that_page_too(school, client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login": "1/m/ip"}

    pages = [sign_in(client, "ana", "a guess") for _ in range(2)]

    assert ["Wait a minute" in page.text for page in pages] == [False, True]


def test_the_admin_site_has_no_sign_in_form_to_get_around_the_limit(school, client):
    school.user("root", password=PASSWORD, admin=True)
    school.ana.is_staff = True
    school.ana.save()
    moderator, guess = school.browser(school.ana), {"username": "root", "password": PASSWORD}

    assert client.post(reverse("admin:login"), guess).url.startswith(reverse("account_login"))
    page = moderator.post(reverse("admin:login"), guess, follow=True)

    assert (page.request["PATH_INFO"], page.context["user"]) == (reverse("admin:index"), school.ana)
