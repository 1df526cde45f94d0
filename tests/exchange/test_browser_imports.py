import os
import sys
import time
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from crokodil.core.jobs import run_unfinished
from crokodil.exchange import importer, imports
from crokodil.exchange.models import Import
from crokodil.library.activities import add_activity
from crokodil.library.models import Post
from tests.exchange.helpers import bookmarks, counts, export, folder, link

FILE = bookmarks(
    folder(
        "A",
        folder("B", link("https://e.org/new", "New", 'TAGS="x"')) + folder("C", link("https://e.org/other")),
    )
    + folder("Old", link("https://e.org/old", "Title", 'TAGS="y"') + "<DD>More" + link("javascript:x"))
)


class Upload:
    def __init__(self, school, content):
        self.browser = school.browser(school.dee)
        self.url = self.browser.post("/library/import/", {"file": SimpleUploadedFile("a.html", content)}).url

    def page(self):
        return self.browser.get(self.url).text

    def do(self, action, **form):
        run_unfinished()
        for _ in range(2):  # A double click.
            self.browser.post(f"{self.url}{action}/", form)
        return self


def test_an_upload_is_previewed_and_then_imported_in_the_background(school):
    school.post(school.dee, url="https://e.org/old")
    upload = Upload(school, FILE)
    stored = Import.objects.get().file
    assert "<progress" in upload.page()

    run_unfinished()
    assert "2 new, 1 to merge, 1 to skip." in upload.page()
    assert "A › B" in upload.page()
    upload.do("confirm", audience="friends")
    assert Post.objects.count() == 1

    run_unfinished()
    assert "2 added, 1 merged, 1 skipped." in upload.page()
    assert Post.objects.filter(audience="friends").count() == 2
    assert not stored.storage.exists(stored.name)


def test_an_unreadable_upload_says_why(school):
    upload = Upload(school, b"Just some words").do("confirm")

    assert run_unfinished() == 0
    assert "not in a format" in upload.page()


def test_undoing_gives_the_library_back_as_it_was(school, monkeypatch):
    monkeypatch.setattr(importer, "BATCH", 2)
    school.post(
        school.dee,
        url="https://e.org/old",
        note="Mine",
        tags="a",
        into=[add_activity(user=school.dee, name="A")],
    )
    before = export(school.dee)
    upload = Upload(school, FILE + link("https://e.org/old", "", 'TAGS="z"').encode()).do("confirm")
    run_unfinished()
    assert export(school.dee) != before

    upload.do("undo")
    run_unfinished()

    assert "undone" in upload.page()
    assert export(school.dee) == before


def test_undoing_leaves_what_was_changed_since(school):
    upload = Upload(school, FILE).do("confirm")
    run_unfinished()
    school.post(school.dee, url="https://e.org/new", note="Worth keeping")

    upload.do("undo")
    run_unfinished()

    library = export(school.dee)
    assert [post["note"] for post in library["posts"]] == ["Worth keeping"]
    assert [activity["path"] for activity in library["activities"]] == [["A"], ["A", "B"]]
    assert "1 post that you have changed" in upload.page()


def save_unchanged(browser, post):
    form = browser.get(f"/posts/{post.pk}/edit/").context["form"]
    values = {field.name: field.value() for field in form if field.value() is not None}
    assert browser.post(f"/posts/{post.pk}/edit/", values).status_code == 302


def change_to_what_it_is(browser, post):
    browser.post("/posts/change/", {"post": post.pk, "tags": "X", "remove_tags": "y", "audience": "private"})


def file_where_it_is(browser, post):
    browser.post(f"/posts/{post.pk}/file/{post.filings.get().activity_id}/")


def delete_and_restore(browser, post):
    browser.post(f"/posts/{post.pk}/delete/")
    browser.post(f"/posts/{post.pk}/restore/")


@pytest.mark.parametrize(
    "touch", [save_unchanged, change_to_what_it_is, file_where_it_is, delete_and_restore]
)
def test_undoing_keeps_only_posts_that_were_really_changed(school, touch):
    upload = Upload(school, FILE).do("confirm")
    run_unfinished()
    touch(upload.browser, Post.objects.get(title="New"))
    school.edit(Post.objects.get(title="Title"), note="Mine")

    upload.do("undo")
    run_unfinished()

    assert [post.note for post in Post.objects.live()] == ["Mine"]
    assert "1 post that you have changed" in upload.page()


def test_an_interrupted_import_goes_on_where_it_stopped(school, monkeypatch):
    Upload(school, bookmarks("".join(link(f"https://e.org/{n}") for n in range(importer.BATCH + 5)))).do(
        "confirm"
    )

    store = importer.Importer.store

    def dies_in_the_second_batch(self, entries, summary):
        stored = store(self, entries, summary)
        if len(entries) == 5:
            raise KeyboardInterrupt
        return stored

    with monkeypatch.context() as patch:
        patch.setattr(importer.Importer, "store", dies_in_the_second_batch)
        with pytest.raises(KeyboardInterrupt):
            run_unfinished()
    assert Post.objects.count() == importer.BATCH
    run_unfinished()

    assert counts(importer.Summary(**Import.objects.get().summary)) == (importer.BATCH + 5, 0, 0)


def test_the_entries_that_a_killed_worker_had_stored_are_removed(school, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path
    upload = Upload(school, FILE)
    with monkeypatch.context() as patched:
        patched.setattr(Import, "leased_row", lambda job: sys.exit())
        with pytest.raises(SystemExit):
            run_unfinished()
    run_unfinished()
    stored = list(tmp_path.glob("imports/*"))
    for path in stored:
        os.utime(path, (0, time.time() - 7200))

    imports.remove_expired()

    assert (len(stored), len(default_storage.listdir("imports")[1])) == (2, 1)
    upload.do("confirm", audience="private")
    run_unfinished()
    assert school.dee.posts.count() == 3


def test_an_import_is_cancelled_though_windows_will_not_delete_its_open_file(school, monkeypatch):
    def refuse(path):
        error = PermissionError("It is being used by another process.")
        error.winerror = 32
        raise error

    Upload(school, FILE)
    with monkeypatch.context() as patched:
        patched.setattr(os, "remove", refuse)
        imports.cancel_import(Import.objects.get())

    assert Import.objects.values_list("stage", "file").get() == ("cancelled", "")


def test_a_file_that_is_never_confirmed_is_removed_after_a_day(school):
    upload = Upload(school, FILE)
    run_unfinished()
    stored = Import.objects.get().file
    imports.remove_expired()
    assert stored.storage.exists(stored.name)

    Import.objects.update(created_at=timezone.now() - timedelta(hours=25))
    imports.remove_expired()

    assert not stored.storage.exists(stored.name)
    assert "not confirmed" in upload.page()
