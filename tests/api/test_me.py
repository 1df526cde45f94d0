from rest_framework.test import APIClient

from tests.api.conftest import Script


def test_only_the_name_can_be_changed(ana):
    changed = ana("PATCH me/", {"name": "Ana B.", "username": "root", "is_teacher": True})

    assert changed == ana("GET me/") == {"username": "ana", "name": "Ana B.", "is_teacher": False}


def test_a_new_password_needs_the_old_one_and_must_be_good(school):
    user = school.user("eve", password="the old one")
    eve = Script(school.api(user))

    assert "present password" in eve.refusal("POST me/password/", {"old": "guess", "new": "a newer one"})
    assert "too common" in eve.refusal("POST me/password/", {"old": "the old one", "new": "password"})
    eve("POST me/password/", {"old": "the old one", "new": "a newer one"})

    user.refresh_from_db()
    assert user.check_password("a newer one")


def test_a_token_is_replaced_and_revoked(ana):
    successor = Script(APIClient(headers={"Authorization": f"Token {ana('POST me/token/')['token']}"}))

    ana("GET me/", status=401)
    assert successor("GET me/")["username"] == "ana"
    successor("DELETE me/token/")
    successor("GET me/", status=401)
