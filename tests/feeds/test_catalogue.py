import pytest
from django.urls import reverse

from crokodil.accounts.models import User
from crokodil.feeds.models import Subscription
from crokodil.feeds.subscriptions import unsubscribe
from crokodil.library import posts
from crokodil.library.drafts import Draft
from crokodil.library.models import Post
from crokodil.library.tags import tags_of
from tests.feeds.sources import (
    CHANGES,
    catalogue,
    check,
    deleted,
    item,
    record,
    records,
    repository,
    rss,
    subscribe,
    titles,
    worked_off,
    xml,
)

LIST = "admin:feeds_subscription_changelist"


@pytest.fixture
def feed(server):
    return lambda *versions, path="/feed": server.serve(path, *(xml(rss(*items)) for items in versions))


@pytest.fixture
def root(school):
    return school.browser(school.user("root", admin=True))


def add_by_hand(name):
    draft = Draft.of(f"http://www.example.org/{name}/", title=f"Own {name}", audience="everyone")
    return posts.save_posts(owner=User.objects.catalogue(), drafts=[draft])[0].post


def test_nothing_is_added_twice_and_what_falls_off_stays(feed):
    first = [item("a", "<guid>1</guid>"), item("b", "<guid>2</guid>"), "c", "c"]
    second = [item("moved", "<guid>1</guid>"), item("b", "<guid>new</guid>"), "d"]

    subscription = check(subscribe(feed(first, second)))

    assert (titles(), subscription.entries.count()) == (["a", "b", "c", "d"], 4)


def test_entries_that_share_an_id_are_all_taken(feed):
    subscribe(feed([item(name, "<guid>same</guid>") for name in "ab"]))

    assert titles() == ["a", "b"]


def test_an_admins_edits_are_kept(feed):
    address = feed([item("a", "<category>Spam</category>")])
    subscription = subscribe(address)
    posts.edit_post(catalogue().get(), Draft.of("https://example.org/a", title="Better"))

    check(subscription)
    subscribe(address, tags="other")

    assert (titles(), tags_of(catalogue().get())) == (["Better"], ())


@pytest.mark.parametrize("is_purged", [False, True])
def test_what_an_admin_removed_does_not_come_back(feed, is_purged):
    posts.delete_post(add_by_hand("c"))
    subscription = subscribe(feed("abc"))
    posts.delete_post(catalogue().get(title="a"))
    if is_purged:
        Post.objects.exclude(deleted_at=None).delete()

    unsubscribe(check(subscription), remove_links=True)
    subscribe(feed("abc", path="/other"))

    assert titles() == ["b"]


def test_unsubscribing_removes_only_what_nothing_else_accounts_for(feed, school):
    add_by_hand("a")
    first, second = subscribe(feed("abc")), subscribe(feed("b", path="/other"))
    school.post(school.ana, "Mine", url="https://example.org/c")

    assert unsubscribe(first, remove_links=True) == 1
    assert titles() == ["Own a", "b"]

    unsubscribe(second, remove_links=True)
    assert (titles(), school.ana.posts.live().count()) == (["Own a"], 1)


def test_removed_links_return_with_a_new_subscription_and_kept_ones_stay_for_good(feed):
    for _time in range(2):
        unsubscribe(subscribe(feed("a")), remove_links=True)
    unsubscribe(subscribe(feed("a")), remove_links=False)
    unsubscribe(subscribe(feed("a")), remove_links=True)

    assert titles() == ["a"]


def test_a_deleted_record_leaves_a_link_that_is_there_for_another_reason(server):
    add_by_hand("a")
    twin = record("twin", [("identifier", "https://example.org/b")])
    server.serve(CHANGES, xml(records(*map(deleted, "abc"))))

    check(subscribe(repository(server, xml(records("a", "b", twin, "c")))))

    assert titles() == ["Own a", "b"]


def add(root, address, **fields):
    data = {"address": address, "hours": 24, "max_entries": 10, **fields}
    return root.post(reverse("admin:feeds_subscription_add"), data)


def test_an_admin_subscribes_checks_and_unsubscribes(feed, root):
    add(root, feed("a", "ab"))
    subscription = worked_off(Subscription.objects.get())
    assert "RSS feed" in root.get(reverse(LIST)).text

    root.post(reverse(LIST), {"action": "check_now", "_selected_action": subscription.pk})
    worked_off(subscription)
    assert titles() == ["a", "b"]

    url = reverse("admin:feeds_subscription_delete", args=[subscription.pk])
    assert "Open Science, with 2 entries" in root.post(url, {"confirmed": ""}).text  # It must be answered.
    assert "2 links were removed" in root.post(url, {"confirmed": "", "links": "remove"}, follow=True).text
    assert (titles(), Subscription.objects.count()) == ([], 0)


def test_a_changed_address_is_found_out_afresh(feed, server, root):
    subscription = subscribe(feed("a"))
    address = repository(server, xml(records("b")), path="/oai?verb=ListRecords&metadataPrefix=oai_dc&set=s")
    data = {"address": f"{address}?verb=ListRecords&set=s", "hours": 24, "max_entries": 10}

    root.post(reverse("admin:feeds_subscription_change", args=[subscription.pk]), data)

    assert (worked_off(subscription).oai_set, titles()) == ("s", ["a", "b"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"address": "javascript:alert(1)"}, "Only http and https"),
        ({"address": "feed://www.example.org/feed/"}, "already subscribes"),
        ({"max_entries": 20_001}, "less than or equal to 20000"),
        ({"prefix": "two words"}, "not a web address"),
        ({"tags": ",".join(map(str, range(21)))}, "at most 20 tags"),
    ],
)
def test_bad_options_are_refused(root, fields, message):
    add(root, "https://example.org/feed")

    assert message in add(root, **{"address": "https://example.org/other", **fields}).text
    assert Subscription.objects.count() == 1


def test_staff_without_the_permission_cannot_unsubscribe(feed, school):
    subscription = subscribe(feed("a"))
    User.objects.filter(pk=school.ana.pk).update(is_staff=True)
    url = reverse("admin:feeds_subscription_delete", args=[subscription.pk])

    assert school.browser(school.ana).post(url, {"confirmed": "", "links": "remove"}).status_code == 403
    assert titles() == ["a"]
