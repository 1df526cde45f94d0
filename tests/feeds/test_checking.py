import gzip
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from crokodil.core.jobs import run_unfinished
from crokodil.feeds import checking, subscriptions
from crokodil.feeds.models import Kind, Subscription
from crokodil.library.tags import tags_of
from tests.enrichment.web_server import Reply, redirect
from tests.feeds.sources import (
    CHANGES,
    LIST,
    atom,
    catalogue,
    check,
    deleted,
    index,
    item,
    oai_error,
    records,
    repository,
    rss,
    sitemap,
    subscribe,
    titles,
    worked_off,
    xml,
)

NEXT = "/oai?verb=ListRecords&resumptionToken="


def minutes_to_wait(subscription):
    return round((subscription.next_at - timezone.now()) / timedelta(minutes=1))


def test_a_feed_becomes_public_posts(server, school):
    lava = item("Lava", "<description>Molten rock.</description><category>Geology</category>")
    content = rss(lava, "<item><link>javascript:alert(1)</link></item>")

    subscription = subscribe(server.serve("/feed", xml(content)), tags="genre:News")

    [post] = catalogue()
    assert (post.title, post.summary) == ("Lava", "Molten rock.")
    assert list(map(str, tags_of(post))) == ["genre:News", "Geology"]
    assert school.found(school.ana, "molten") == ["Lava"]
    assert (subscription.kind, subscription.name) == (Kind.RSS, "Open Science")
    assert (subscription.remark, minutes_to_wait(subscription)) == ("1 entry has no web address.", 24 * 60)


def test_a_page_leads_to_its_feed_which_is_asked_only_for_changes(server):
    validators = {"ETag": '"1"', "Last-Modified": "Tue, 02 Jan 2024 10:00:00 GMT"}
    server.serve(
        "/atom", xml(atom('<title>A</title><link href="/a"/>'), headers=validators), Reply(status=304)
    )
    home = Reply(b'<!doctype html><link rel=alternate type="application/atom+xml" href="atom">')

    subscription = check(check(subscribe(server.serve("/", home))))

    assert (subscription.kind, subscription.error, titles()) == (Kind.ATOM, "", ["A"])
    assert server.paths == ["/", "/atom", "/atom", "/atom"]
    assert server.requests[-1].headers["If-None-Match"] == '"1"'
    assert server.requests[-1].headers["If-Modified-Since"] == validators["Last-Modified"]


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(b"<html>Hello</html>"), "This is no feed"),
        (Reply(b"\x89PNG\x00\xff", content_type="image/png"), "This is no feed"),
        (Reply(), "This is no feed"),
        (Reply(status=404), "does not exist"),
        (xml(sitemap("/a")[:-4]), "damaged or cut short"),
    ],
)
def test_what_cannot_be_read_says_why(server, reply, error):
    subscription = subscribe(server.serve("/x", reply))

    assert error in subscription.error
    assert (subscription.succeeded_at, subscription.kind) == (None, "")


def test_only_allowed_addresses_are_fetched(server, start_server, settings):
    other = start_server("127.0.0.2")
    hidden = other.serve("/feed", xml(rss("a")))
    advert = Reply(f'<link rel=alternate type="application/rss+xml" href="{hidden}">'.encode())

    for address in (hidden, server.serve("/moved", redirect(hidden)), server.serve("/page", advert)):
        assert "not on the public web" in subscribe(address).error
    assert not other.requests


def test_nothing_is_fetched_while_offline(server, settings):
    subscription = Subscription(address=server.serve("/feed", xml(rss("a"))))
    subscriptions.save_subscription(subscription)
    settings.OFFLINE = True

    check(subscription)
    assert not server.requests

    settings.OFFLINE = False
    assert worked_off(subscription).succeeded_at


def test_errors_are_waited_out_for_longer_and_longer(server):
    subscription = subscribe(server.serve("/feed", *[Reply(status=500)] * 3, xml(rss("a"))))
    waits = [minutes_to_wait(subscription), *(minutes_to_wait(check(subscription)) for _ in range(3))]

    assert waits == [5, 10, 20, 24 * 60]
    assert (subscription.error, titles()) == ("", ["a"])


def test_the_limit_takes_the_newest_and_can_be_raised(server):
    dated = [item(f"day{day}", f"<pubDate>2024-01-0{day}</pubDate>") for day in (1, 3, 2)]
    address = server.serve("/feed", xml(rss(*dated), headers={"ETag": "1"}))
    subscription = check(subscribe(address, max_entries=2))
    assert titles() == ["day2", "day3"]

    subscription.max_entries = 3
    subscriptions.save_subscription(subscription, ["max_entries"])
    worked_off(subscription)

    assert len(titles()) == 3
    assert "If-None-Match" not in server.requests[-1].headers


def test_an_index_gives_the_pages_of_its_own_site_under_the_prefix(server):
    pages = sitemap(f"{server.url}/learn/a", f"{server.url}/shop/b", "https://example.org/learn/c")
    server.serve("/1.xml.gz", Reply(gzip.compress(pages.encode()), content_type="application/gzip"))
    server.serve("/inner", xml(index("/2.xml", "/inner", "/1.xml.gz")))
    server.serve("/2.xml", xml(sitemap("/learn/d")))
    address = server.serve("/index", xml(index("/gone", "/1.xml.gz", "/inner")))

    subscription = subscribe(address, prefix="/learn/")

    assert {post.url for post in catalogue()} == {f"{server.url}/learn/a", f"{server.url}/learn/d"}
    assert server.paths == ["/index", "/gone", "/1.xml.gz", "/inner", "/2.xml"]
    assert subscription.kind == Kind.INDEX
    assert subscription.remark == "1 address is not on its site. 1 of its sitemaps was not read."


def test_a_sitemap_that_keeps_failing_is_passed_over(server):
    server.serve("/bad", Reply(status=500))
    server.serve("/good", xml(sitemap("/a")))

    subscription = check(check(subscribe(server.serve("/index", xml(index("/bad", "/good"))))))

    assert server.paths == ["/index", "/bad", "/bad", "/bad", "/good"]
    assert (subscription.error, catalogue().count()) == ("", 1)


def test_a_repository_is_harvested_and_then_asked_for_changes(server):
    address = repository(server, xml(records("a", deleted("never"), token="x/1+2")))
    server.serve(f"{NEXT}x%2F1%2B2", xml(records("b")))
    server.serve(
        CHANGES, xml(oai_error("noRecordsMatch")), xml(records(deleted("a"), "c")), xml(records("a"))
    )

    subscription = check(subscribe(address))
    assert (subscription.kind, subscription.name, subscription.error) == (Kind.OAI, "Archive", "")
    assert titles() == ["a", "b"]

    check(subscription)
    assert titles() == ["b", "c"]

    check(subscription)
    assert titles() == ["a", "b", "c"]


def test_a_full_subscription_stops_harvesting_but_hears_of_deletions(server):
    address = repository(server, xml(records("a", "b", token="1")))
    server.serve(CHANGES, xml(records("c", token="2")))
    server.serve(f"{NEXT}2", xml(records(deleted("a"))))

    subscription = subscribe(address, max_entries=1)
    assert titles() == ["a"]

    assert (check(subscription).error, titles()) == ("", [])


@pytest.mark.parametrize(
    ("answer", "said"),
    [("noRecordsMatch", "Nothing matches the set"), ("noSetHierarchy", "has no sets"), ("x", "refused")],
)
def test_a_set_that_gives_nothing_says_why(server, answer, said):
    address = repository(server, xml(oai_error(answer)), path=f"{LIST}&set=a%3Ab")

    subscription = subscribe(address, oai_set="a:b")

    assert said in subscription.error + subscription.remark


def test_a_repository_that_wants_a_verb_is_found(server):
    address = repository(server, xml(records("a")))
    server.serve("/oai", Reply(status=400))

    assert subscribe(address).kind == Kind.OAI


def test_a_harvest_pauses_as_it_is_told_and_goes_on_where_it_was(server):
    address = repository(server, xml(records("a", token="1")))
    server.serve(f"{NEXT}1", Reply(status=503, headers={"Retry-After": "120"}), xml(records("b")))

    subscription = subscribe(address)
    assert (minutes_to_wait(subscription), subscription.since, titles()) == (2, None, ["a"])

    check(subscription)
    assert (server.paths.count(LIST), titles()) == (1, ["a", "b"])


def test_an_expired_token_begins_the_harvest_again(server):
    address = repository(server, xml(records("a", token="1")), xml(records("a", "b")))
    server.serve(f"{NEXT}1", xml(oai_error("badResumptionToken")))

    assert (check(subscribe(address)).error, titles()) == ("", ["a", "b"])


def test_a_list_that_goes_in_a_circle_ends(server):
    server.serve(f"{NEXT}1", xml(records("b", token="1")))

    assert "does not end" in subscribe(repository(server, xml(records("a", token="1")))).error


def test_a_run_is_bounded_and_catch_up_finishes_the_check(server, monkeypatch):
    monkeypatch.setattr(checking, "STEPS", 2)
    monkeypatch.setattr("crokodil.enrichment.schedule.catch_up", lambda: 0)  # The pages are not served.
    server.serve(f"{NEXT}1", xml(records("b")))
    subscriptions.save_subscription(Subscription(address=repository(server, xml(records("a", token="1")))))

    run_unfinished(Subscription)
    assert titles() == ["a"]

    call_command("catch_up")
    assert titles() == ["a", "b"]


def test_a_run_stores_nothing_once_it_is_called_off(server):
    subscription = Subscription(address=server.serve("/feed", xml(rss("a"))))
    subscriptions.save_subscription(subscription)
    running = Subscription.claim(subscription.pk)

    subscriptions.unsubscribe(subscription, remove_links=True)
    checking.run(running)

    assert (server.paths, titles(), Subscription.objects.count()) == (["/feed"], [], 0)


def test_a_feed_and_its_pages_are_read_only_as_far_as_robots_txt_allows(server, school):
    server.serve("/robots.txt", Reply(b"User-agent: *\nDisallow: /shut"))
    links = (server.serve(path, Reply(b"<title>Read</title>")) for path in ("/free", "/shut/a"))
    feed = xml(rss(*(f"<item><link>{url}</link></item>" for url in links)))

    shut, free = (subscribe(server.serve(path, feed)) for path in ("/shut/feed", "/feed"))
    call_command("catch_up")

    assert ("robots.txt" in shut.error, free.error) == (True, "")
    assert (titles(), sorted(server.paths)) == (["", "Read"], ["/feed", "/free"])
