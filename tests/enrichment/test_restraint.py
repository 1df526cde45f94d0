"""Which links the server leaves alone until their owner asks."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile

from crokodil.core.guesses import Guesses
from crokodil.core.jobs import run_unfinished
from crokodil.enrichment import fetching, robots, schedule
from crokodil.enrichment.models import Fetch
from crokodil.enrichment.status import Status
from crokodil.exchange.imports import queue_import
from crokodil.library.models import Post
from crokodil.settings.data import CACHES
from tests.enrichment.test_fetching import page, work
from tests.enrichment.web_server import ALLOWED, Reply, redirect
from tests.exchange.helpers import import_file

TOKEN = "9f8A7c6E5d4B3a2F1e0D"


@pytest.fixture(autouse=True)
def _online(settings):
    settings.OFFLINE, settings.FETCH_ALLOWED = False, ALLOWED


def imported(school, url):
    import_file(school.ana, url.encode())
    return Post.objects.get(url=url)


def rules(text):
    return Reply(text.encode(), content_type="text/plain")


def reading(school, post, reader=None):
    return school.api(reader or post.owner).get(f"/api/v1/posts/{post.pk}/text/").json()


@pytest.mark.parametrize("save", [imported, lambda school, url: school.post(school.ana, url=url)])
@pytest.mark.parametrize("path", ["/unsubscribe?id=7", f"/report?token={TOKEN}"])
def test_an_action_or_a_secret_is_not_requested_until_its_owner_asks(school, server, save, path):
    post, ana = save(school, server.serve(path, page())), school.browser(school.ana)

    work(), work(after=fetching.RECHECK)

    assert (server.paths, server.asked_for_rules) == ([], 0)
    shown, told = ana.get(post.get_absolute_url()).text, reading(school, post)
    assert (told["held"], told["waiting"]) == (True, False)
    assert told["problem"] in shown
    assert ("Read it anyway" in shown, "could not be read" in shown) == (True, False)

    ana.post(f"/posts/{post.pk}/fetch/")
    work(post), work(after=fetching.RECHECK)

    assert (post.title, server.paths, Status.of(post).problem) == ("Lava", [path], "")
    assert "Read it anyway" not in ana.get(post.get_absolute_url()).text


def test_only_the_owner_can_ask_and_is_told_that_others_could_use_the_secret(school, server):
    post = school.post(school.ana, url=server.serve(f"/a?token={TOKEN}", page()), audience="everyone")
    work()
    warning = "Whoever sees your post can use the link too"

    assert warning in school.browser(school.ana).get(post.get_absolute_url()).text
    assert warning not in school.browser(school.ben).get(post.get_absolute_url()).text
    assert not reading(school, post, school.ben)["held"]
    assert school.api(school.ben).post(f"/api/v1/posts/{post.pk}/fetch/").status_code in (403, 404)
    work()
    assert server.paths == []
    assert school.api(school.ana).post(f"/api/v1/posts/{post.pk}/fetch/").status_code == 204
    work(post)
    assert post.title == "Lava"


def test_asking_covers_the_retries_but_no_other_address(school, server):
    post = school.post(school.ana, url=server.serve("/logout", Reply(status=500)))
    school.api(school.ana).post(f"/api/v1/posts/{post.pk}/fetch/")
    work(), work(after=fetching.RETRIES[0])

    school.api(school.ana).patch(f"/api/v1/posts/{post.pk}/", {"url": server.serve("/abmelden", page())})
    work(), work(after=fetching.RETRIES[1])

    assert server.paths == ["/logout", "/logout"]


def test_a_redirect_is_followed_to_a_signed_download_but_not_to_an_action(school, server):
    action = school.post(school.ana, url=server.serve("/c/1", redirect(server.serve("/unsubscribe", page()))))
    signed = server.serve(f"/store/a?X-Amz-Signature={TOKEN}", page())
    download = school.post(school.ana, url=server.serve("/c/2", redirect(signed)))

    work(), work(action, download)

    assert ("/unsubscribe" in server.paths, download.title) == (False, "Lava")
    assert "leads on to" in Status.of(action).problem


def test_an_import_obeys_robots_txt_which_is_asked_for_once(school, server):
    server.serve(
        "/robots.txt", rules("\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: crokodil\nDisallow: /*/shut")
    )
    shut, free = (imported(school, server.serve(path, page())) for path in ("/a/shut", "/a/free"))
    detour = imported(school, server.serve("/detour", redirect("/a/shut")))

    work(), work(), work(shut, free, detour)

    assert (sorted(server.paths), server.asked_for_rules, free.title) == (["/a/free", "/detour"], 1, "Lava")
    assert all("robots.txt" in reading(school, post)["problem"] for post in (shut, detour))
    school.browser(school.ana).post(f"/posts/{shut.pk}/fetch/")
    work(shut)
    assert shut.title == "Lava"


def test_a_link_saved_by_hand_is_read_but_checked_again_only_if_the_site_allows(school, server):
    server.serve("/robots.txt", rules("User-agent: *\nDisallow: /"))
    post = school.post(school.ana, url=server.serve("/a", page()))
    school.browser(school.ben).post("/posts/new/many/", {"links": post.url, "audience": "private"})

    work(), work(), work(after=fetching.RECHECK), work(post)

    assert (server.paths, post.title, post.dead, Status.of(post).problem) == (["/a", "/a"], "Lava", False, "")


def test_editing_an_imported_post_does_not_count_as_saving_its_link(school, server):
    server.serve("/robots.txt", rules("User-agent: *\nDisallow: /"))
    post = imported(school, server.serve("/a", page()))

    school.edit(post, note="For Monday")
    work()

    assert server.paths == []


@pytest.mark.parametrize(
    ("replies", "is_read"),
    [
        ([Reply(status=403)], True),
        ([redirect("/robots.txt")], True),
        ([Reply(b"<html>Not here</html>\xff")], True),
        ([redirect("/rules")], False),
        ([rules("User-agent: *\nDisallow: /a\n" + "# filler\n" * 200_000)], False),
        ([Reply(status=500)], False),
    ],
)
def test_rules_that_are_missing_allow_all_and_unreachable_ones_nothing(school, server, replies, is_read):
    server.serve("/robots.txt", *replies)
    server.serve("/rules", rules("User-agent: *\nDisallow: /"))
    post = imported(school, server.serve("/a", page()))

    work(post)

    assert (bool(post.title), bool(Status.of(post).problem)) == (is_read, not is_read)


def test_a_page_is_read_once_its_rules_can_be_had_and_allow_it(school, server):
    server.serve("/robots.txt", Reply(status=500), rules("User-agent: *\nDisallow: /"), rules(""))
    post = imported(school, server.serve("/a", page()))
    work(), work(after=fetching.RETRIES[0])
    assert (server.paths, server.asked_for_rules) == ([], 2)

    caches["robots"].clear()
    work(post, after=fetching.RECHECK)

    assert (post.title, Status.of(post).problem) == ("Lava", "")


def test_the_rules_of_many_sites_do_not_make_the_site_forget_wrong_guesses(settings, monkeypatch):
    settings.CACHES, asked = CACHES, []
    monkeypatch.setattr(robots, "_rules_at", lambda address: asked.append(address) or "")
    guesses, people = Guesses("among-rules", allowed=1, seconds=600), range(50)
    for person in people:
        guesses.count(person)

    for site in [*range(400), 0]:
        robots.check(f"https://{site}.example/a")

    assert all(map(guesses.are_used_up, people))
    assert len(asked) == 400


@pytest.mark.parametrize("is_offline", [False, True])
def test_an_imports_preview_says_whether_pages_will_be_read(school, settings, is_offline):
    settings.OFFLINE = is_offline
    job = queue_import(owner=school.ana, file=SimpleUploadedFile("links.txt", b"https://sea.example/a"))
    run_unfinished()

    shown = school.browser(school.ana).get(job.get_absolute_url()).text
    told = school.api(school.ana).get(f"/api/v1/imports/{job.pk}/").json()

    assert ("will visit these pages" in shown, "is offline" in shown) == (not is_offline, is_offline)
    assert told["preview"]["reads_pages"] is not is_offline


def test_what_the_first_release_left_waiting_follows_the_same_rules(school, server):
    server.serve("/robots.txt", rules("User-agent: *\nDisallow: /"))
    imported(school, server.serve("/imported", page()))
    for path in ("/saved", "/unsubscribe"):
        school.post(school.ana, url=server.serve(path, page()))
    Fetch.objects.all().delete()
    schedule.start_due()

    import_module("crokodil.operations.migrations.0003_unread_texts").note_saved_by_hand(apps, None)
    work(), work(), work()

    assert server.paths == ["/saved"]
