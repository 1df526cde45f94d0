"""Saving a link, and what the workers then do with it, against a local web server."""

import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from crokodil.core.jobs import MAX_ATTEMPTS, run_unfinished
from crokodil.enrichment import fetching, schedule
from crokodil.enrichment.models import Fetch
from crokodil.enrichment.status import Status
from crokodil.exchange.imports import confirm_import, queue_import, undo_import
from crokodil.library import posts
from crokodil.library.drafts import Draft
from crokodil.library.models import Post
from crokodil.recommendations import lists
from tests.enrichment import samples
from tests.enrichment.web_server import ALLOWED, Reply, redirect
from tests.exchange.helpers import export, import_file
from tests.school import titles

LAVA = "When molten basalt cools slowly, it cracks into hexagonal columns that stand side by side. " * 30


def page(title="Lava", text=LAVA, description="How rock cools"):
    head = f'<title>{title}</title><meta name="description" content="{description}">'
    return Reply(f"{head}<article><p>{text}</article>".encode())


@pytest.fixture(autouse=True)
def _online(settings):
    settings.OFFLINE, settings.FETCH_ALLOWED = False, ALLOWED


def work(*watched, after=timedelta(seconds=2)):
    """One turn of the workers, once this much time has passed."""
    for job in Fetch.objects.all():
        job.next_at, job.quiet_until = (at and at - after for at in (job.next_at, job.quiet_until))
        job.save()
    schedule.start_due()
    run_unfinished()
    for post in watched:
        post.refresh_from_db()


def test_a_saved_page_is_described_and_can_be_searched(school, server):
    post = school.post(school.ana, url=server.serve("/a", page()))
    assert Status.of(post).is_waiting

    work(post)

    assert (post.title, post.description, post.kind, post.language, post.minutes) == (
        "Lava",
        "How rock cools",
        "page",
        "en",
        2,
    )
    assert school.found(school.ana, '"hexagonal columns"') == ["Lava"]
    assert not Status.of(post).is_waiting


def test_a_pdf_is_read(school, server):
    reply = Reply(samples.pdf([(24, "Pumice floats")]), content_type="application/octet-stream")
    post = school.post(school.ana, url=server.serve("/download?id=1", reply))

    work(post)

    assert (post.kind, school.found(school.ana, "pumice")) == ("pdf", ["Pumice floats"])


def test_page_text_leads_to_recommendations(school, server):
    school.post(school.ana, url=server.serve("/1", page("First", description="One")))
    school.publish(url=server.serve("/2", page("Second", description="Two")))
    school.publish(url=server.serve("/3", page("Third", "Sonnets have fourteen lines. " * 30, "Three")))

    for _ in range(3):
        work()

    card = lists.for_you(school.ana)[0]
    assert titles([card]) == ["Second"]
    assert card.reasons[0].startswith("Shares the words")


def test_what_a_hidden_post_has_read_does_not_show_through_another(school, server):
    url = server.serve("/a", page("Secret draft"), Reply(status=403))
    school.post(school.ben, url=url, audience="private")
    work()

    post = school.post(school.ana, url=url)
    work(post)

    assert (post.title, school.found(school.ana, "basalt")) == ("", [])
    assert school.found(school.ben, "basalt") == ["Secret draft"]


def test_the_users_title_stays_and_a_later_one_replaces_the_pages(school, server):
    titled = school.post(school.ana, "Mine", url=server.serve("/a", page("Before you continue")))
    untitled = school.post(school.ana, url=server.serve("/b", page()))
    work(), work()

    school.post(school.ana, "Given later", url=untitled.url)
    schedule.fetch_again(untitled)
    work(titled, untitled)

    assert (titled.title, untitled.title, server.paths.count("/b")) == ("Mine", "Given later", 2)


def test_a_link_is_dead_after_two_404s_and_a_busy_one_never(school, server):
    busy = school.post(school.ana, "Busy", url=server.serve("/b", Reply(status=429)))
    gone = school.post(
        school.ana, "Gone", url=server.serve("/a", Reply(status=404), Reply(status=404), page())
    )
    work(), work(gone, after=timedelta(minutes=2))
    assert (gone.dead, server.paths.count("/a")) == (False, 1)

    for _ in range(10):
        work(gone, busy, after=timedelta(days=1))

    assert (gone.dead, busy.dead, Post.objects.live().count()) == (True, False, 2)
    assert school.found(school.ana, "is:dead") == ["Gone"]
    assert Status.of(busy).problem == "The site is busy."

    posts.delete_post(busy)
    work(gone, after=fetching.RECHECK)
    assert (gone.dead, gone.description) == (False, "How rock cools")


def test_a_page_that_dies_later_keeps_its_text(school, server):
    post = school.post(school.ana, url=server.serve("/a", page(), page("For sale", "Buy"), Reply(status=410)))

    for _ in range(4):
        work(post, after=fetching.RECHECK)

    assert (post.dead, school.found(school.ana, "basalt")) == (True, ["Lava"])


def test_tries_come_further_and_further_apart(school, server):
    post = school.post(school.ana, url=server.serve("/a", Reply(status=500)))
    waits = []

    for _ in range(6):
        work(post, after=timedelta(days=1))
        waits.append(post.fetch.next_at - post.fetch.checked_at)

    assert waits == [*fetching.RETRIES, fetching.RECHECK]
    assert not post.dead  # Nothing else has answered, so the fault may be ours.


def test_a_site_that_never_answers_while_others_do_is_dead(school, server):
    post = school.post(school.ana, url=server.serve("/a", Reply(status=500)))
    for _ in fetching.RETRIES:
        work(after=timedelta(days=1))
    school.post(school.ana, url=server.serve("/b", page()))

    work(), work(post, after=fetching.RETRIES[-1] - timedelta(seconds=1))

    assert post.dead


def test_a_host_gets_one_request_at_a_time_and_the_pause_that_it_asks_for(
    school, server, settings, start_server
):
    other = start_server("127.0.0.2")
    settings.FETCH_ALLOWED = [network.supernet(8) for network in ALLOWED]
    school.post(school.ana, url=server.serve("/first", page()))
    school.post(school.ana, url=other.serve("/elsewhere", page()))
    school.post(school.ana, url=server.serve("/busy", Reply(status=429, headers={"Retry-After": "600"})))
    school.post(school.ana, url=server.serve("/latest", page()))

    work()
    assert (server.paths, other.paths) == (["/latest"], ["/elsewhere"])
    Fetch.objects.filter(is_read=True).update(quiet_until=timezone.now() + schedule.SPACING * 60)
    work(after=timedelta(0))
    assert server.paths == ["/latest"]
    work(after=timedelta(minutes=1)), work(after=timedelta(minutes=9))
    assert server.paths == ["/latest", "/busy"]
    work(after=timedelta(minutes=1))
    assert len(server.paths) == 3


def test_a_private_address_is_refused_unless_the_admin_allows_it(school, server, settings, start_server):
    inner = start_server("127.0.0.2")
    redirected = school.post(school.ana, url=server.serve("/a", redirect(inner.serve("/secret", page()))))
    work()
    settings.FETCH_ALLOWED = []
    direct = school.post(school.ana, url=server.serve("/b", page()))
    work(redirected, direct)

    assert (server.paths, inner.paths) == (["/a"], [])
    assert all("not on the public web" in Status.of(post).problem for post in (redirected, direct))


def test_offline_nothing_is_fetched_until_the_site_is_online(school, server, settings):
    settings.OFFLINE = True
    post = school.post(school.ana, url=server.serve("/a", page()))
    call_command("catch_up")
    assert (server.paths, Status.of(post).is_waiting) == ([], False)

    settings.OFFLINE = False
    call_command("catch_up")
    assert school.found(school.ana, "basalt") == ["Lava"]


def test_a_new_address_is_read_afresh_even_during_a_fetch(school, server, monkeypatch):
    post = school.post(school.ana, url=server.serve("/old", page()))
    moved = Draft.of(server.serve("/new", page("Sonnets", "Fourteen lines. " * 30)))
    read = fetching._read

    def edited_meanwhile(url, **options):
        posts.edit_post(post, moved)
        return read(url, **options)

    monkeypatch.setattr(fetching, "_read", edited_meanwhile)
    work(post)
    assert post.title == ""
    work(post)

    assert (post.title, school.found(school.ana, "basalt")) == ("Sonnets", [])


def test_an_import_is_undone_though_its_pages_were_read_and_the_rest_are_left_alone(school, server):
    lines = "\n".join(server.serve(f"/{number}", page()) for number in range(3))
    job = queue_import(owner=school.ana, file=SimpleUploadedFile("links.txt", lines.encode()))
    run_unfinished()
    confirm_import(job, audience="")
    run_unfinished()
    work()

    job.refresh_from_db()
    undo_import(job)
    run_unfinished()
    work()

    assert (Post.objects.live().count(), len(server.paths)) == (0, 1)


def test_the_page_of_a_post_asks_until_it_is_read(school, server):
    post, ana = school.post(school.ana, url=server.serve("/a", page())), school.browser(school.ana)
    assert "every 1500ms" in ana.get(post.get_absolute_url()).text
    assert ana.get(post.get_absolute_url(), headers={"HX-Request": "true"}).status_code == 204

    work()

    header = ana.get(post.get_absolute_url(), headers={"HX-Request": "true"}).text
    assert ("How rock cools" in header, "English" in header, "every 1500ms" in header) == (True, True, False)
    assert "hexagonal" in ana.get(f"/posts/{post.pk}/text/").text


def test_what_was_read_outlives_small_edits_and_an_empty_page(school, server):
    post = school.post(school.ana, url=server.serve("/a", page(), Reply(b"<title>App</title><div></div>")))
    work()

    posts.edit_post(post, Draft.of(f"{post.url}#part2", title=""))  # From a form that was opened before.
    work(post)

    assert (len(server.paths), post.title, school.found(school.ana, "basalt")) == (2, "Lava", ["Lava"])


def test_asking_again_during_a_check_is_not_lost(school, server):
    post = school.post(school.ana, url=server.serve("/a", page(), page("Newer")))
    work()
    Fetch.objects.update(next_at=timezone.now(), quiet_until=None)
    schedule.start_due()

    schedule.fetch_again(post)
    work(), work(post)

    assert post.title == "Newer"


def test_a_page_that_keeps_killing_the_worker_is_left_for_later(school, server):
    post = school.post(school.ana, url=server.serve("/a", page()))
    schedule.start_due()
    Fetch.objects.update(attempts=MAX_ATTEMPTS)

    work()
    assert (Status.of(post).problem, server.paths) == ("Reading the page kept failing.", [])
    work(post, after=fetching.RECHECK)
    assert post.title == "Lava"


def test_a_reason_does_not_quote_a_withdrawn_note_of_a_page_that_was_read(school, server):
    post = school.publish(url=server.serve("/a", page()), note="Zebrafinch: a zebrafinch is in it")
    work(post)
    current = school.explore(school.ana, topic="zebrafinch")
    assert school.cards(current)["Lava"].reasons == ["Mentions “zebrafinch”."]

    school.edit(post, note="")

    assert "withdrawn" in school.cards(current)["Lava"].reasons[0]


@pytest.mark.parametrize("reply", [Reply(b"", status=404), page("For sale", "Buy this domain today. " * 200)])
def test_a_text_that_came_back_with_an_export_outlasts_what_became_of_its_page(school, server, reply):
    work(school.post(school.ana, url=server.serve("/a", page())))
    server.serve("/a", reply)
    asked = server.paths.count("/a")

    import_file(school.ben, json.dumps(export(school.ana)).encode())
    work()
    work(after=timedelta(hours=1))

    assert server.paths.count("/a") > asked
    assert school.found(school.ben, '"hexagonal columns"') == ["Lava"]
