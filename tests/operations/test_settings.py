import runpy

from django.http.request import validate_host

from crokodil.settings import security


def test_host_names_may_have_spaces_after_their_commas(monkeypatch):
    monkeypatch.setenv("CROKODIL_HOSTS", "one.example.org, two.example.org")

    allowed = runpy.run_path(security.__file__)["ALLOWED_HOSTS"]

    assert validate_host("two.example.org", allowed)
    assert not validate_host("three.example.org", allowed)
