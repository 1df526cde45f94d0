import base64
import json
import os
import time

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from crokodil.core.jobs import run_unfinished
from crokodil.enrichment import uploads
from crokodil.enrichment.models import Upload
from crokodil.enrichment.status import Status
from crokodil.enrichment.uploads import File
from crokodil.library import posts
from crokodil.library.models import Post
from crokodil.usage.actions import save_found
from tests.enrichment import samples
from tests.exchange.helpers import export, import_file
from tests.school import CAPTIONS, notices

VIDEO = "https://www.youtube.com/watch?v=abc&t=3"


def send(client, name, content, **fields):
    form = {"file": SimpleUploadedFile(name, content), "audience": "activity", **fields}
    return client.post("/posts/new/file/", form, follow=True)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pdf", samples.pdf([(24, "Mitosis")]), "pdf"),
        ("a.pptx", samples.slides(), "slides"),
        ("a.docx", samples.essay(), "document"),
        ("a.md", b"# Mitosis\n\nCells divide.", "document"),
    ],
    ids=["pdf", "pptx", "docx", "md"],
)
def test_an_upload_is_read_found_and_given_back_as_it_was(school, name, content, kind):
    ana = school.browser(school.ana)

    send(ana, name, content)
    run_unfinished()

    post = Post.objects.get()
    assert (post.kind, school.found(school.ana, f"mitosis is:upload is:{kind}")) == (kind, ["Mitosis"])
    assert ana.get(post.url).getvalue() == content


def test_an_upload_has_its_posts_audience_even_for_those_who_saved_it(school):
    post = school.upload(school.ana, "notes.txt", b"Our plan", into=[school.project])
    save_found(owner=school.ben, found=post)
    school.edit(school.ben.posts.get(), audience="everyone")

    def readers():
        people = (school.ana, school.ben, school.dee)
        return [
            person.username for person in people if school.browser(person).get(post.url).status_code == 200
        ]

    assert readers() == ["ana", "ben"]
    school.edit(post, audience="private")
    assert readers() == ["ana"]
    posts.delete_post(post)
    assert readers() == []


def test_a_file_is_not_added_to_a_post_that_others_see_already(school):
    original = school.upload(school.ana, "notes.txt", b"Our plan", into=[school.project])
    school.post(school.ben, url=original.url, audience="everyone")
    with pytest.raises(ValidationError, match="Delete that post first"):
        school.upload(school.ben, "notes.txt", b"Our plan", audience="private")

    captions = {"name": "a.srt", "base64": base64.b64encode(CAPTIONS).decode()}
    twice = [{"url": VIDEO, "audience": "everyone"}, {"url": VIDEO, "audience": "private", "file": captions}]
    summary = import_file(school.ben, json.dumps({"format_version": 1, "posts": twice}).encode())

    assert (Upload.objects.get().post, summary.remarks[0][0]) == (original, "a.srt")


def test_deleting_does_not_make_room_without_end(school, settings):
    settings.UPLOAD_QUOTA = 5
    for text in (b"First", b"Again"):
        posts.delete_post(school.upload(school.ana, "a.txt", text))

    with pytest.raises(ValidationError, match="deleted"):
        school.upload(school.ana, "a.txt", b"Third")


def test_a_file_that_the_disk_has_lost_stops_no_export(school):
    post = school.upload(school.ana, "a.txt", b"Notes")
    default_storage.delete(post.upload.file.name)

    assert school.browser(school.ana).get(post.url).status_code == 404
    assert export(school.ana)["posts"][0]["url"] == post.url


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("run.bat", "run.bat.txt"),
        ("../..\\a\u202eb.TXT", "ab.TXT"),
        ('x"; y=ü.js', 'x"; y=ü.js.txt'),
        ("", "file.txt"),
    ],
)
def test_a_file_is_never_served_as_active_content(school, name, stored):
    post = school.upload(school.ana, name, b"alert(1) // <script>")

    response = school.browser(school.ana).get(post.url.rpartition("/")[0] + "/page.html")

    assert post.upload.name == stored
    assert response["Content-Type"] == "text/plain"
    assert response["Content-Disposition"].startswith("attachment")
    assert response["Content-Security-Policy"].startswith("sandbox")
    assert response["X-Content-Type-Options"] == "nosniff"


def test_a_web_page_is_refused_and_the_form_keeps_what_was_typed(school):
    page = send(school.browser(school.ana), "a.txt", b"<!doctype html><script></script>", note="My words")

    assert ("PDF, PowerPoint" in page.text, "My words" in page.text, Post.objects.exists()) == (
        True,
        True,
        False,
    )


def test_a_file_that_cannot_be_read_is_kept_and_says_why(school):
    post = school.upload(school.ana, "locked.pdf", samples.pdf([(24, "Secret")], locked=True))

    run_unfinished()

    assert "password" in Status.of(post).problem
    assert school.browser(school.ana).get(post.url).status_code == 200


def test_the_same_file_again_is_one_post_and_proposes_the_new_note(school):
    ana = school.browser(school.ana)
    send(ana, "a.txt", b"Same", note="First")

    page = send(ana, "b.txt", b"Same", note="Second")

    assert (Post.objects.get().note, Upload.objects.count()) == ("First", 1)
    assert page.context["form"]["note"].value() == "First\n\nSecond"


def test_fifty_megabytes_are_taken_and_limits_are_named(school, settings):
    ana, large = school.browser(school.ana), samples.pdf([(24, "Large")]) + b" " * 50 * 2**20
    assert notices(send(ana, "large.pdf", large)) == ["Saved “large.pdf”."]

    settings.UPLOAD_QUOTA = len(large) + 3
    assert "Delete some first" in send(ana, "a.txt", b"More").text
    assert Post.objects.count() == 1
    with pytest.raises(ValidationError, match="larger than 100 MB"):
        File.of("a.txt", bytes(uploads.MAX_BYTES + 1))
    too_long = ana.post("/posts/new/file/", CONTENT_LENGTH=str(2**40))
    assert (too_long.status_code, too_long.text) == (413, "The file is larger than 200 MB.")


def test_a_spoken_phrase_is_found_with_its_time(school):
    post, ana = school.post(school.ana, "Volcanoes", url=VIDEO), school.browser(school.ana)
    ana.post(f"/posts/{post.pk}/captions/", {"file": SimpleUploadedFile("talk.srt", CAPTIONS)})
    run_unfinished()

    page = ana.get("/library/", {"q": '"cools into basalt"'}).text
    [found] = school.api(school.ana).get("/api/v1/posts/", {"q": "basalt"}).json()["results"]

    assert 'href="https://www.youtube.com/watch?v=abc&amp;t=65"' in page
    assert ("1:05</a>" in page, "<mark>cools into basalt</mark>" in page) == (True, True)
    assert (found["seconds"], found["kind"], found["title"]) == (65.5, "video", "Volcanoes")
    assert "1:05</a>\n It cools into basalt." in ana.get(f"/posts/{post.pk}/text/").text

    ana.post(f"/posts/{post.pk}/captions/remove/")
    assert (school.found(school.ana, "basalt"), Upload.objects.exists()) == ([], False)


def test_only_captions_go_with_a_link_and_an_upload_stays_its_file(school):
    link, file = school.post(school.ana, url=VIDEO), school.upload(school.ana, "a.txt", b"Notes")

    with pytest.raises(ValidationError, match="Only captions"):
        uploads.attach(link, File.of("a.txt", b"Notes"))
    with pytest.raises(ValidationError, match="another file"):
        uploads.attach(file, File.of("a.srt", CAPTIONS))
    with pytest.raises(ValidationError, match="Delete the post"):
        uploads.remove_captions(file)


def test_uploads_and_captions_survive_an_export(school):
    school.upload(school.ana, "Zellteilung ü.docx", samples.essay(), note="Mine")
    uploads.attach(school.post(school.ana, "Talk", url=VIDEO), File.of("talk.srt", CAPTIONS))
    run_unfinished()
    exported = export(school.ana)

    for _ in range(2):
        summary = import_file(school.dee, json.dumps(exported).encode())
    run_unfinished()

    assert (export(school.dee)["posts"], summary.remarks) == (exported["posts"], [])
    assert sorted(school.found(school.dee, "basalt OR mitosis")) == ["Mitosis", "Talk"]
    assert (
        "http://testserver/files/"
        in school.browser(school.ana).get("/library/export.csv").getvalue().decode()
    )


def test_a_stored_file_goes_once_its_post_has_gone_for_good(school):
    kept, gone, fresh = (school.upload(school.ana, "a.txt", text) for text in (b"One", b"Two", b"Three"))
    files = [post.upload.file for post in (kept, gone, fresh)]
    for file in files[:2]:
        os.utime(file.path, (0, time.time() - 7200))
    Post.objects.exclude(pk=kept.pk).delete()

    uploads.remove_orphans()

    assert [default_storage.exists(file.name) for file in files] == [True, False, True]
