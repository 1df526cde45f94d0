"""What each release stored opens whole in this version. `scripts/store_release.py` writes the sets."""

import json

import pytest
from django.contrib.auth import authenticate
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client

from crokodil.accounts.models import User
from crokodil.accounts.people import create_user
from crokodil.core import heartbeats, jobs
from crokodil.enrichment.models import Upload
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Post
from crokodil.library.search.results import search
from crokodil.lms.models import LogImport
from crokodil.operations.backups.manifest import this_version
from crokodil.operations.backups.upgrading import standing_in
from crokodil.privacy.models import Erasure
from crokodil.recommendations.corpus import snapshots
from scripts.sample_site import CAPTIONS, NOTE, PASSWORD
from tests.operations.sites import RELEASES, run, tables, unpack

pytestmark = pytest.mark.django_db(transaction=True)
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)

_GROW_WITH_THE_MODELS = ("django_content_type", "auth_permission")


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    settings.KNOWLEDGE_DIR = tmp_path / "knowledge"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    return tmp_path


def test_this_version_has_a_stored_set():
    assert this_version() in [release.name for release in RELEASES]


@pytest.mark.long
@each_release
def test_a_stored_site_opens_whole(release, folder, settings, monkeypatch):
    """On PostgreSQL, it is moved there."""
    monkeypatch.setattr(
        heartbeats, "SECONDS", 3600
    )  # Their thread would not see the database that stands in.
    unpack(release, folder, settings)
    is_embedded = connection.vendor == "sqlite"
    with standing_in(folder / "crokodil.sqlite3"):
        run("migrate", "--verbosity=0")
        if is_embedded:
            return assert_whole(release, settings)
        run("backup", folder / "moving.zip")
    run("restore", folder / "moving.zip")
    return assert_whole(release, settings)


@pytest.mark.long
@each_release
def test_a_stored_backup_restores_whole(release, settings):
    run("restore", release / "backup.zip")
    assert_whole(release, settings)


@each_release
def test_a_stored_export_imports_whole(release):
    ana = create_user("ana")

    run("import_library", release / "export.json", "--user", "ana")

    stored, again = exports(release)
    assert_holds(again["posts"], stored["posts"])
    assert_holds(again["activities"], stored["activities"])
    assert ana.posts.get(title="Basalt columns").note == NOTE


def exports(release):
    stored = (release / "export.json").read_text(encoding="utf-8")
    return json.loads(stored), json.loads(run("export_library", "--user", "ana", "--format", "json"))


def assert_holds(now, then):
    """A later version may add keys."""
    assert [{key: new[key] for key in old} for new, old in zip(now, then, strict=True)] == then


def found(viewer, typed):
    return {str(post) for post in search(viewer, Post.objects.all(), typed).listing.posts(viewer, 0, 100)}


def assert_whole(release, settings):
    settings.SECRET_KEY = (settings.DATA_DIR / "secret_key").read_text()
    for name, count in json.loads((release / "counts.json").read_text()).items():
        now = tables()[name]._base_manager.count()
        assert now >= count if name in _GROW_WITH_THE_MODELS else now == count, name

    stored, again = exports(release)
    assert_holds(again["posts"], stored["posts"])
    assert_holds(again["activities"], stored["activities"])
    [basalt] = [post for post in again["posts"] if post["title"] == "Basalt columns"]
    assert (basalt["note"], basalt["activities"]) == (NOTE, [["Geology", "Volcanoes"]])
    assert {"label": "Iceland", "type": "location"} in basalt["tags"]

    ana, ben, cy = (User.objects.get(username=name) for name in ("ana", "ben", "cy"))
    assert authenticate(username="ana", password=PASSWORD) == ana
    assert Session.objects.get().get_decoded()["_auth_user_id"] == str(ana.pk)
    assert cy.has_perms(["curation.view_report", "operations.view_heartbeat"])
    assert [found(each, "wegener") for each in (ana, cy)] == [{"My weak spots"}, set()]
    assert [found(each, "pumice") for each in (cy, ben)] == [{"Pumice floats"}, set()]
    assert (found(ben, "hexagons"), found(ana, "gabbro")) == ({"Basalt columns"}, {"A talk"})
    with Upload.objects.get().file.open() as file:
        assert file.read() == CAPTIONS

    api = Client(headers={"Authorization": f"Token {ana.auth_token.key}"})
    assert (
        api.post("/api/v1/posts/", {"url": "https://example.org/new"}, "application/json").status_code == 201
    )
    assert len(Tools().pack) > 0
    snapshots.refresh()
    recommended = api.get("/api/v1/recommendations/").json()["results"]
    assert {"Geysers", "Obsidian"} <= {item["title"] for item in recommended}
    jobs.run_unfinished()
    assert ben.posts.filter(url="https://example.org/waiting").exists()
    assert not LogImport.objects.exclude(due_at=None, error="").exists()
    assert not Erasure.objects.exclude(user=None).exists()
