"""A username is the same in any case, in every script."""

import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.test import Client
from django.urls import reverse

from crokodil.accounts.models import Site, User
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.reader import read_text
from tests.operations.sites import run
from tests.people.browsing import PASSWORD, signed_in_as

SPELLINGS = [
    ("Özlem", "özlem"),
    ("Иван", "иВАН"),
    ("Σίσυφος", "ΣΊΣΥΦΟΣ"),
    ("Strauß", "STRAUSS"),
    ("İpek", "ipek"),
    ("Işık", "IŞIK"),  # noqa: RUF001
    ("Zoé", "zoe\N{COMBINING ACUTE ACCENT}"),
]


@pytest.mark.parametrize(("stored", "typed"), SPELLINGS)
def test_any_spelling_signs_in_and_none_makes_a_second_account(school, stored, typed):
    user = school.user(stored, password=PASSWORD)
    Site.objects.update_or_create(pk=1, defaults={"signup": "open"})

    assert signed_in_as(typed, PASSWORD) == user
    assert signed_in_as(typed, "a wrong one") is None
    Client().post(
        reverse("account_signup"), {"username": typed, "password1": PASSWORD, "password2": PASSWORD}
    )
    assert User.objects.people().latest("pk") == user
    with pytest.raises(ValidationError, match="is taken"):
        school.user(typed)
    with pytest.raises(IntegrityError):
        User.objects.bulk_create([User(username=typed)])


def test_an_accent_makes_another_username(school):
    users = [school.user(name, password=PASSWORD) for name in ("Özlem", "Ozlem")]

    assert [signed_in_as(name, PASSWORD) for name in ("özlem", "ozlem")] == users


def test_friends_groups_search_and_commands_find_any_spelling(school, monkeypatch):
    user, api = school.user("Özlem"), school.api(school.ana)
    school.team.memberships.create(user=user)
    school.post(user, "Lava", audience="everyone")
    monkeypatch.setattr("getpass.getpass", lambda prompt: PASSWORD)

    assert api.post("/api/v1/friends/", {"username": "ÖZLEM".lower()}).json()["username"] == "Özlem"
    assert api.get("/api/v1/people/özlem/").json()["username"] == "Özlem"
    assert api.post(f"/api/v1/activities/{school.project.pk}/shares/", {"user": "özlem"}).status_code == 201
    assert school.found(school.dee, "by:özlem") == ["Lava"]
    assert api.delete(f"/api/v1/groups/{school.team.pk}/members/özlem/").status_code == 204
    run("changepassword", "özlem")
    assert signed_in_as("Özlem", PASSWORD) == user
    assert "Generated token" in run("drf_create_token", "özlem")


def test_a_roster_and_the_admin_site_make_no_second_spelling(school):
    school.user("Strauß")
    group, root = school.klass(), school.browser(school.user("root", admin=True))

    enrol(teacher=school.tess, group=group, roster=read_text("Name,Username\nEva Berg,STRAUSS"))
    renamed = root.post(reverse("admin:accounts_user_change", args=[school.ana.pk]), {"username": "strauss"})

    assert group.accounts.get().username == "eva.berg"
    assert "is taken" in renamed.text


def test_wrong_passwords_count_together_in_all_spellings(school):
    user = school.user("Strauß", password=PASSWORD)
    assert signed_in_as("Strauß", PASSWORD) == user

    for typed in ("strauss", "STRAUSS", "strauß", "Strauss", "ſtrauß"):  # noqa: RUF001
        signed_in_as(typed, "a guess")

    assert signed_in_as("Strauß", PASSWORD) is None
