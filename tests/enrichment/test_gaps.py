"""A post's owner is told how much of its text could be read."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.models.functions import Left

from crokodil.core.jobs import run_unfinished
from crokodil.enrichment.documents import MAX_TEXT
from crokodil.enrichment.media_types import MAX_HTML
from crokodil.enrichment.models import Fetch, Upload
from crokodil.enrichment.status import Status
from tests.enrichment import samples
from tests.enrichment.samples import PICTURE, PROSE
from tests.enrichment.test_fetching import page, work
from tests.enrichment.web_server import ALLOWED, Reply

WORDS = [(12, PROSE[:60])]


def told(school, post):
    """What the API says, which the post's page must say too."""
    problem = school.api(post.owner).get(f"/api/v1/posts/{post.pk}/text/").json()["problem"]
    assert problem in school.browser(post.owner).get(post.get_absolute_url()).text
    return problem


def uploaded(school, name, content):
    post = school.upload(school.ana, name, content, title="Book")
    run_unfinished()
    return post


@pytest.fixture
def fetched(school, server, settings):
    settings.OFFLINE, settings.FETCH_ALLOWED = False, ALLOWED

    def fetch(*replies):
        post = school.post(school.ana, url=server.serve("/a", *replies))
        work(post)
        return post

    return fetch


def test_a_book_of_a_thousand_pages_is_read_whole(school):
    pages = [[(2, PROSE)] * 11] * 999 + [[(12, "Zygote")]]

    post = uploaded(school, "book.pdf", samples.pdf(*pages))

    assert (school.found(school.ana, "zygote"), told(school, post)) == (["Book"], "")
    ana, text = school.browser(school.ana), f"/posts/{post.pk}/text/"
    assert ("Zygote" in ana.get(text).text, "Zygote" in ana.get(text, {"page": 99}).text) == (False, True)


@pytest.mark.long
def test_a_longer_one_says_at_which_page_it_ends(school):
    pages = [[(1, f"Page{number}")] + [(0.1, "word " * 2000)] * 2 for number in range(1, 261)]

    post = uploaded(school, "book.pdf", samples.pdf(*pages))

    assert "Only the first 249 of its 260 pages were read" in told(school, post)
    assert [school.found(school.ana, word) for word in ("page249", "page250")] == [["Book"], []]


@pytest.mark.long
def test_a_text_that_is_cut_says_so_to_whoever_reads_it(school):
    post = uploaded(school, "notes.txt", b"unforgettable " * (MAX_TEXT // 13))

    assert "Only its first 5,000,000 characters were read" in told(school, post)
    assert "Only its first" in school.browser(school.ana).get(f"/posts/{post.pk}/text/").text


def test_a_text_with_more_words_than_the_index_takes_says_so(school):
    post = uploaded(school, "numbers.txt", " ".join(str(10**20 + n) for n in range(48_000)).encode())

    assert "only about the first 49% of it can be searched" in told(school, post)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (samples.pdf([PICTURE], [PICTURE], []), "It is a scan"),
        (samples.pdf([PICTURE, (8, "Scanned with my phone")]), "It is a scan"),
        (samples.pdf(WORDS, [PICTURE], [], [PICTURE]), "2 of its 4 pages are pictures"),
        (samples.pdf(WORDS, [PICTURE]), "1 of its 2 pages is a picture"),
        (samples.pdf([]), "No text was found"),
        (samples.pdf(WORDS, locked=True), "locked with a password"),
    ],
    ids=range(6),
)
def test_a_pdf_without_text_says_why_whether_uploaded_or_linked(school, fetched, content, says):
    assert says in told(school, uploaded(school, "a.pdf", content))
    assert says in told(school, fetched(Reply(content, content_type="application/pdf")))


def test_blank_pages_and_a_scan_that_has_its_text_are_no_gap(school):
    assert told(school, uploaded(school, "a.pdf", samples.pdf([PICTURE, *WORDS], []))) == ""


def test_a_page_without_text_says_so_until_it_has_some(school, fetched):
    post = fetched(Reply(b"<title>App</title><div></div>"), page())
    assert "No text was found" in told(school, post)

    school.api(school.ana).post(f"/api/v1/posts/{post.pk}/fetch/")
    work()

    assert told(school, post) == ""


def test_a_picture_is_not_expected_to_have_text(school, fetched):
    assert told(school, fetched(Reply(b"", content_type="image/png"))) == ""


def test_a_page_that_is_too_large_says_so(school, fetched):
    post = fetched(Reply(page().body + b"<!--" + b"x" * MAX_HTML + b"--><p>The end"))

    assert "Only its first" in told(school, post)


def test_what_the_first_release_cut_or_found_empty_says_so_and_is_read_again(school, fetched):
    app = fetched(Reply(b"<title>App</title><div></div>"))
    scan, whole = (uploaded(school, "a.pdf", samples.pdf(lines)) for lines in ([PICTURE], WORDS))
    book = uploaded(school, "a.txt", b"unforgettable " * 72_000 + b"zygote")
    book.texts.update(text=Left("text", 1_000_000))
    Fetch.objects.update(gaps=[]), Upload.objects.update(gaps=[])

    import_module("crokodil.operations.migrations.0003_unread_texts").note_gaps(apps, None)

    empty = "No text was found in it, so what it says cannot be searched."
    cut = "It is very long. Only its first 1,000,000 characters were read."
    assert [Status.of(post).gaps for post in (app, scan, book, whole)] == [empty, empty, cut, ""]
    assert run_unfinished() == 2
    assert ("It is a scan" in told(school, scan), told(school, book)) == (True, "")
    assert book.texts.get().text.endswith("zygote")
