"""No file can take the workers for long, and its owner can stop the work on it."""

import gzip
import sys
import time

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from benchmarks.live_site import wait_for
from crokodil.accounts.models import User
from crokodil.core import heartbeats
from crokodil.core.isolation import Limits
from crokodil.core.jobs import run_unfinished
from crokodil.exchange import importer, imports, reading, tasks
from crokodil.exchange.models import Import
from crokodil.lms.imports import queue_log
from crokodil.rosters import reader as rosters
from tests.exchange.helpers import SLOW_FILE, bookmarks, link
from tests.races import race

LINKS = bookmarks("".join(link(f"https://e.org/{number}") for number in range(5)))


def send(school, content):
    file = SimpleUploadedFile("a.html", content)
    answer = school.api(school.ana).post("/api/v1/imports/", {"file": file}, format="multipart")
    return Import.objects.get(pk=answer.json()["id"])


def shown(school, job):
    return school.browser(school.ana).get(job.get_absolute_url()).text


@pytest.mark.parametrize(
    ("repeated", "cause"),
    [
        ("<div><!--</div>-->", "too complex"),
        pytest.param('<div title="</div>">', "too long", marks=pytest.mark.long),
        pytest.param("<div><object></div></object>", "too long", marks=pytest.mark.long),
    ],
)
def test_html_that_hides_its_depth_is_refused_at_the_first_try(school, repeated, cause):
    job = send(school, bookmarks(link("https://e.org/") + repeated * (9_000_000 // len(repeated))))
    began = time.monotonic()

    assert (run_unfinished(), run_unfinished()) == (1, 0)

    assert time.monotonic() - began < 60
    assert cause in shown(school, job)
    assert not Import.objects.get().file


def test_a_file_that_takes_too_long_is_refused_and_the_next_is_read(school, settings, tmp_path):
    slow = send(school, SLOW_FILE)
    (tmp_path / "slow.bib").write_bytes(SLOW_FILE)
    settings.IMPORT_SECONDS = 0

    assert (run_unfinished(), run_unfinished()) == (1, 0)
    with pytest.raises(CommandError, match="takes too long"):
        call_command("import_library", tmp_path / "slow.bib", "--user=ana")

    settings.IMPORT_SECONDS = 60
    quick = send(school, LINKS)
    run_unfinished()
    assert "takes too long to read" in shown(school, slow)
    assert "5 new" in shown(school, quick)


def test_logs_and_rosters_have_a_time_limit_too(school, settings, monkeypatch):
    group, settings.IMPORT_SECONDS = school.klass(), 0
    rows = b"Time,Description\n" + b"2024-03-31 14:05,The user with id '7' viewed\n" * 500_000
    file = SimpleUploadedFile("log.csv", gzip.compress(rows, 1))
    log = queue_log(teacher=school.tess, group=group, file=file, time_zone="UTC")
    monkeypatch.setattr(reading, "_SECONDS_PER_MEGABYTE", 0)
    monkeypatch.setattr(rosters, "LIMITS", Limits(0, 1 << 30))

    run_unfinished()

    assert "takes too long" in school.browser(school.tess).get(log.get_absolute_url()).text
    with pytest.raises(ValidationError, match="takes too long"):
        rosters.read_file(b"Name\n" + b",\n" * 2_000_000)


def test_a_teacher_can_cancel_a_log_that_is_being_read(school):
    group, file = school.klass(), SimpleUploadedFile("log.csv", b"Time,Description")
    page = queue_log(teacher=school.tess, group=group, file=file, time_zone="UTC").get_absolute_url()
    tess = school.browser(school.tess)
    assert "Cancel the import" in tess.get(page).text

    tess.post(f"{page}remove/")
    run_unfinished()

    assert "The import is removed." in tess.get(page).text


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="No limit.")
def test_a_small_file_cannot_take_the_memory_of_a_large_one(school):
    job = send(school, gzip.compress(b'[{"href": "https://e.org"}' + b",[]" * 30_000_000 + b"]"))

    run_unfinished()

    assert "too much memory" in shown(school, job)


def test_unfinished_imports_cannot_fill_the_disk(school, settings):
    settings.IMPORT_LIMIT, settings.UPLOAD_QUOTA = 1000, 0
    waiting = [send(school, b"x" * 1000) for _ in range(20)]

    with pytest.raises(ValidationError, match="Finish or cancel"):
        imports.queue_import(owner=school.ana, file=SimpleUploadedFile("a.html", LINKS))

    imports.cancel_import(waiting[0])
    assert send(school, LINKS)


@pytest.mark.parametrize("is_read", [False, True])
def test_a_cancelled_import_leaves_nothing_and_cannot_be_confirmed(school, is_read):
    job, ana = send(school, LINKS), school.browser(school.ana)
    if is_read:
        run_unfinished()
    stored = Import.objects.get().file
    assert f"{job.get_absolute_url()}cancel/" in shown(school, job)

    for action in ("cancel", "cancel", "confirm", "undo"):
        ana.post(f"{job.get_absolute_url()}{action}/")

    assert run_unfinished() == 0
    assert "Nothing was imported." in shown(school, job)
    assert not stored.storage.exists(stored.name)


def test_an_import_that_is_cancelled_midway_stops_there_and_can_be_undone(school, monkeypatch):
    job, api = send(school, LINKS), school.api(school.ana)
    run_unfinished()
    api.post(f"/api/v1/imports/{job.pk}/confirm/", {})

    def cancelling_after_one(entries):
        yield [next(entries), next(entries)]
        assert api.post(f"/api/v1/imports/{job.pk}/cancel/").json()["stage"] == "cancelled"
        yield from importer.batches(entries)

    monkeypatch.setattr(imports, "batches", cancelling_after_one)
    assert (run_unfinished(), run_unfinished(), school.ana.posts.live().count()) == (1, 0, 2)
    assert "it had added 2 and merged 0" in shown(school, job)

    api.post(f"/api/v1/imports/{job.pk}/undo/")
    run_unfinished()
    assert not school.ana.posts.live().exists()
    assert api.post(f"/api/v1/imports/{job.pk}/cancel/").status_code == 400


def test_an_admin_can_cancel_an_upload_to_the_catalogue(school):
    job = imports.queue_import(owner=User.objects.catalogue(), file=SimpleUploadedFile("a.html", LINKS))
    root, page = school.browser(school.user("root", admin=True)), "/admin/curation/catalogueentry/imports"

    assert "Cancelled" in root.post(f"{page}/{job.pk}/", {"cancel": "1"}, follow=True).text
    assert run_unfinished() == 0


@pytest.mark.django_db(transaction=True)
def test_cancelling_stops_the_reader_that_is_at_the_file(school, monkeypatch):
    monkeypatch.setattr(heartbeats, "SECONDS", 0.05)
    monkeypatch.setattr(tasks.run_import, "delay", lambda pk: None)
    job, began = send(school, SLOW_FILE), time.monotonic()

    def cancel():
        wait_for(Import.objects.filter(claimed=True).exists)
        time.sleep(0.3)
        imports.cancel_import(job)

    race(lambda: tasks.run_import(job.pk), cancel)

    assert time.monotonic() - began < 20
    assert "The import is cancelled." in shown(school, job)
