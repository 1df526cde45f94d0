"""Whatever the quotas allow goes out and comes back whole."""

import gzip
import io
import json
import secrets
import tracemalloc

import hypothesis
import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from crokodil.core.jobs import run_unfinished
from crokodil.enrichment import findings, uploads
from crokodil.enrichment.documents import Document
from crokodil.enrichment.models import Fetch, Upload
from crokodil.enrichment.status import Status
from crokodil.exchange.formats import WRITERS, entries_in, json_stream, library_json
from crokodil.exchange.scope import Scope
from crokodil.library import posts
from crokodil.library.activities import add_activity
from crokodil.privacy.archive import archive
from crokodil.web.middleware import refusals
from tests.exchange.helpers import bookmarks, counts, export, import_file
from tests.school import CAPTIONS

PAGE = Document("pdf", description="On lava.", text="Basalt cools into columns.", language="en", minutes=3)


def vanished(school, owner, **fields):
    post = school.post(owner, "Gone", **fields)
    with posts.changing(post, by_owner=False) as change:
        findings.take_page(change, PAGE)
        change.post.dead = True
    Fetch.objects.update_or_create(post=post, defaults={"gaps": [{"kind": "pages", "count": 5, "total": 9}]})
    return post


@pytest.fixture
def full(school, settings, monkeypatch):
    """Dee's uploads take nearly all her quota, which is more than any other file to import may."""
    settings.IMPORT_LIMIT, settings.UPLOAD_QUOTA = 10_000, 40_000
    monkeypatch.setattr(refusals, "MAX_BYTES", 10_000)
    monkeypatch.setattr(refusals, "_FORM_BYTES", 1000)
    part = add_activity(user=school.dee, name="Lava", parent=add_activity(user=school.dee, name="Earth"))
    for number in range(4):
        school.upload(
            school.dee, f"{number}.txt", secrets.token_hex(4900).encode(), title="Notes", into=[part]
        )
    video = school.post(school.dee, "Talk", url="https://www.youtube.com/watch?v=abc", audience="friends")
    uploads.attach(video, uploads.File.of("talk.srt", CAPTIONS))
    vanished(school, school.dee, text="An abstract.", into=[part])
    run_unfinished()


def by_page(school, content, tmp_path):
    cy = school.browser(school.cy)
    page = cy.post("/library/import/", {"file": SimpleUploadedFile("a", content)}).url
    run_unfinished()
    cy.post(f"{page}confirm/")


def by_api(school, content, tmp_path):
    cy = school.api(school.cy)
    job = cy.post("/api/v1/imports/", {"file": SimpleUploadedFile("a", content)}, format="multipart").json()
    run_unfinished()
    cy.post(f"/api/v1/imports/{job['id']}/confirm/", {})


def by_command(school, content, tmp_path):
    (tmp_path / "a").write_bytes(content)
    call_command("import_library", tmp_path / "a", "--user=cy")


def downloaded(school):
    return school.browser(school.dee).get("/library/export.json").getvalue()


@pytest.mark.parametrize(
    ("goes_out", "comes_back"),
    [
        (downloaded, by_page),
        (lambda school: archive(school.dee).read(), by_api),
        (lambda school: gzip.compress(downloaded(school)), by_command),
    ],
)
def test_a_full_library_comes_back_whole(school, full, tmp_path, goes_out, comes_back):
    comes_back(school, goes_out(school), tmp_path)
    school.work()

    assert export(school.cy) == export(school.dee)
    assert Upload.objects.filter(post__owner=school.cy).count() == 5
    assert sorted(str(post) for post in school.cy.posts.filter(texts__text__contains="asalt")) == [
        "Gone",
        "Talk",
    ]
    assert school.found(school.cy, "columns") == ["Gone"]
    assert "first 5 of its 9 pages" in Status.of(school.cy.posts.get(title="Gone")).gaps


def test_other_files_and_visitors_keep_the_lower_limit(school, full, client):
    large, cy = bookmarks(" " * 20_000), school.browser(school.cy)

    assert "is larger than" in cy.post("/library/import/", {"file": SimpleUploadedFile("a", large)}).text
    assert client.post("/library/import/", {"file": SimpleUploadedFile("a", large)}).status_code == 413
    with pytest.raises(ValidationError, match="larger than"):
        import_file(school.cy, gzip.compress(b'{"format_version": 1, "posts": [' + b" " * 200_000 + b"]}"))


def test_memory_does_not_grow_with_the_number_of_files(school, tmp_path):
    for number in range(40):
        school.upload(school.dee, f"{number}.txt", secrets.token_hex(250_000).encode())

    tracemalloc.start()
    with (tmp_path / "export").open("w+b") as file:
        file.writelines(piece.encode() for piece in library_json.write(Scope(school.dee)))
        file.seek(0)
        size = sum(len(entry.file.content) for entry in entries_in(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert size == 20_000_000
    assert peak < size / 2


@pytest.mark.parametrize(("audience", "found"), [("private", ["Mine"]), ("everyone", [])])
def test_a_kept_text_joins_an_earlier_post_unless_more_people_see_that(school, audience, found):
    url = vanished(school, school.dee, audience="private").url
    school.post(school.cy, "Mine", url=url, audience=audience)

    import_file(school.cy, downloaded(school))

    assert school.found(school.cy, "columns") == found


def test_a_file_that_the_site_has_lost_is_named(school):
    post = school.upload(school.dee, "a.txt", b"Words")
    post.upload.file.storage.delete(post.upload.file.name)

    [(what, reason)] = import_file(school.cy, downloaded(school)).remarks

    assert (what, "lost its file" in reason) == (post.url, True)


def test_the_keys_of_an_export_may_come_in_any_order(school):
    vanished(school, school.dee, into=[add_activity(user=school.dee, name="Earth", description="Rocks")])
    library = export(school.dee)

    import_file(school.cy, json.dumps(dict(reversed(library.items())), indent=1).encode("utf-16"))

    assert export(school.cy) == library


@pytest.mark.parametrize("format", [name for name in WRITERS if name != "sources"])
def test_no_format_drops_a_post(school, format):
    part = add_activity(user=school.ana, name="Part", parent=school.project)
    deleted = add_activity(user=school.ben, name="Deleted")
    school.post(school.ben, "In a group's tree", into=[part])
    school.post(school.ben, "In a deleted activity", into=[deleted])
    school.post(school.ben, note="No title, and {an open brace", audience="private")
    school.upload(school.ben, "my notes.txt", b"Words")
    type(deleted).objects.filter(pk=deleted.pk).update(deleted_at=school.ben.date_joined)

    content = school.browser(school.ben).get(f"/library/export.{format}").getvalue()

    assert counts(import_file(school.dee, content)) == (4, 0, 0)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@hypothesis.settings(max_examples=40)
@given(st.dictionaries(st.text(), values), st.booleans(), st.integers(1, 9))
def test_json_reads_the_same_wherever_its_pieces_end(document, escaped, piece):
    file = io.BytesIO(json.dumps(document, ensure_ascii=escaped, indent=1).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", piece)
        stream = json_stream.JsonStream(file, longest=10**6, check_size=lambda size: None)

        read = {
            key: list(stream.items()) if stream.is_at_list else stream.value() for key in stream.members()
        }

    assert read == document
