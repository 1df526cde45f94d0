"""The migration that unwraps the links which were stored as they came."""

import json
import sqlite3
from contextlib import closing
from importlib import import_module

import pytest
from django.apps import apps
from django.db.migrations.loader import MigrationLoader

from crokodil.curation.merging import merge_links
from crokodil.curation.reports import report_post
from crokodil.library import posts
from crokodil.library.activities import add_activity
from crokodil.library.identities import hashed_id
from crokodil.library.links import match_key
from crokodil.library.models import Hiding, Post, Resource, Ruling, Withholding
from crokodil.library.rulings import judge_again
from crokodil.library.tags import tags_of
from crokodil.operations.backups.upgrading import standing_in
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.models import Dismissal, RoundItem
from crokodil.teaching.models import Comment
from crokodil.usage.models import Event
from tests.library.test_wrappers import as_before, safelink
from tests.operations.sites import RELEASES, run, unpack

PAGE = "https://sea.example/tides"
WRAPPED = safelink(PAGE)


@pytest.fixture(scope="module")
def historical():
    return MigrationLoader(None).project_state().apps


@pytest.fixture
def migrate(historical):
    def migrate(*watched):
        import_module("crokodil.operations.migrations.0002_unwrap_links").unwrap(historical, None)
        assert "mara" not in everything()
        for row in watched:
            row.refresh_from_db()

    return migrate


def everything():
    rows = [list(model._base_manager.values_list()) for model in apps.get_models()]
    return json.dumps(rows, default=str)


def test_the_saver_is_left_in_no_table_and_all_else_follows_the_link(school, migrate):
    group = school.klass(school.ana)
    with as_before():
        post = school.publish(WRAPPED, url=WRAPPED, note=f"Tides: {WRAPPED}", text=f"Moon {WRAPPED}")
        noted = school.post(school.ben, "Other", note=f"See {WRAPPED}.")
        posts.delete_post(deleted := school.post(school.cy, url=WRAPPED))
        activity = add_activity(user=school.ana, name="Sea", description=WRAPPED)
        Comment.objects.create(post=post, group=group, author=school.tess, text=WRAPPED)
        report_post(reporter=school.cy, post=post, reason="spam", details=WRAPPED)
    plain = school.post(school.ben, "Ben's", url=PAGE)
    school.rate(school.explore(school.ana, topic="tides"), {str(post): 5}, more=False)
    Dismissal.objects.create(learner=school.cy, resource=post.resource)
    Hiding.objects.create(group=group, resource=post.resource, owner=school.dee)
    events = Event.objects.filter(resource__in=[post.resource, plain.resource]).count()
    snapshots.rebuild()

    migrate(post, noted, deleted, activity)

    assert (post.url, post.title, post.note, post.excerpt) == (PAGE, PAGE, f"Tides: {PAGE}", f"Moon {PAGE}")
    assert (noted.note, deleted.url, activity.description) == (f"See {PAGE}.", PAGE, PAGE)
    assert (post.audience, post.resource) == ("everyone", plain.resource)
    assert RoundItem.objects.get(stars=5).resource == Dismissal.objects.get().resource == plain.resource
    assert Event.objects.filter(resource=plain.resource).count() == events
    assert [school.found(each, "site:sea.example moon") for each in (school.cy, school.ana)] == [[PAGE], []]
    assert (snapshots.current(), snapshots.is_stale()) == (None, True)
    assert school.post(school.dee, url=WRAPPED) == post
    before = everything()
    migrate()
    assert everything() == before


def test_two_posts_of_one_person_become_one_that_holds_both(school, migrate):
    mine = add_activity(user=school.ana, name="Mine")
    with as_before():
        school.post(school.ana, "Ebb", url=WRAPPED, note="First", tags="sea", text="Neap", into=[mine])
    post = school.post(school.ana, "Flood", url=PAGE, note="Second", tags="moon", text="Spring")
    events = Event.objects.count()

    migrate(post)

    assert (Post.objects.get(), post.title, post.note) == (post, "Flood", "Second\n\nEbb\nFirst")
    assert {tag.label for tag in tags_of(post)} == {"sea", "moon"}
    assert (post.filings.get().activity, Event.objects.filter(post=post).count()) == (mine, events)
    assert (school.found(school.ana, "neap spring first #sea"), post.restriction) == (["Flood"], "")


@pytest.mark.parametrize("wrapped_first", [True, False])
@pytest.mark.parametrize(
    ("audience", "note", "is_seen"),
    [("private", "", False), ("activity", "Secret", False), ("activity", "", True)],
)
def test_that_one_shows_nobody_more_than_either_did(school, migrate, wrapped_first, audience, note, is_seen):
    first, second = (WRAPPED, PAGE) if wrapped_first else (PAGE, WRAPPED)
    with as_before():
        school.post(school.ana, url=first, note=note, audience=audience)
        school.post(school.ana, url=second, into=[school.project])

    migrate()

    post = Post.objects.get()
    assert (post in Post.objects.visible_to(school.ben), post.note) == (is_seen, note)
    assert post.restriction == ("" if is_seen else "narrowed")


def test_two_that_do_not_fit_into_one_both_stay(school, migrate):
    with as_before():
        wrapped = school.post(school.ana, url=WRAPPED, note="a" * 40_000, audience="private")
    plain = school.post(school.ana, url=PAGE, note="b" * 40_000, audience="everyone")

    migrate(wrapped, plain)

    assert (wrapped.url, wrapped.note, wrapped.audience) == (f"{PAGE}#!{wrapped.pk}", "a" * 40_000, "private")
    assert (plain.note, plain.audience) == ("b" * 40_000, "everyone")


@pytest.mark.parametrize(
    ("rule", "restriction"),
    [
        (lambda post: Ruling.objects.create(kind="block", resource=post.resource), "blocked"),
        (lambda post: Ruling.objects.create(kind="block", domain="sea.example"), "blocked"),
        (lambda post: Ruling.objects.create(kind="block", domain="outlook.com"), "narrowed"),
        (lambda post: Withholding.objects.create(owner=post.owner, resource=post.resource), "withheld"),
        (lambda post: Ruling.objects.create(kind="feature", resource=post.resource), ""),
    ],
)
def test_rulings_hold_for_the_address_inside(school, migrate, rule, restriction):
    with as_before():
        post = school.publish(url=WRAPPED)
    rule(post)
    judge_again([post.pk])

    migrate(post)

    assert (post.restriction, bool(post.featured)) == (restriction, not restriction)
    assert (post in Post.objects.visible_to(school.ana)) is not bool(restriction)
    assert judge_again([post.pk]) == []


@pytest.mark.parametrize("other", [PAGE, "https://mirror.example/tides"])
@pytest.mark.parametrize("wrapper_survived", [True, False])
def test_what_an_admin_merged_stays_one_resource(school, migrate, other, wrapper_survived):
    with as_before():
        both = [school.publish(url=WRAPPED), school.post(school.ben, url=other, audience="everyone")]
    survivor, duplicate = both if wrapper_survived else both[::-1]
    admin = school.user("root", admin=True)
    merge_links(actor=admin, survivor=survivor.resource_id, duplicates=[duplicate.resource_id])

    migrate(*both)

    later = [school.post(school.cy, url=url) for url in (PAGE, other)]
    assert {post.resource for post in [*both, *later]} == {Resource.objects.get(merged_into=None)}


def test_other_addresses_that_name_their_saver_are_mended_too(school, migrate):
    urls = [
        f"{PAGE}/1?email=mara@school.example",
        f"{PAGE}/2?utm_term=mara@school.example",
        safelink("data:x"),
    ]
    with as_before():
        saved = [school.post(school.ana, url=url) for url in urls]

    migrate(*saved)

    assert [post.url for post in saved] == [
        f"{PAGE}/1",
        f"{PAGE}/2",
        safelink("data:x").partition("&")[0],
    ]
    assert [post.resource.key for post in saved] == [match_key(post.url) for post in saved]


@pytest.mark.long
@pytest.mark.django_db(transaction=True)
def test_the_first_releases_own_database_is_mended(settings, tmp_path):
    settings.DATA_DIR, file = tmp_path, tmp_path / "crokodil.sqlite3"
    unpack(RELEASES[0], tmp_path, settings)
    key = match_key(WRAPPED)
    with closing(sqlite3.connect(file)) as stored, stored:
        stored.execute("INSERT INTO library_resource (id, key) VALUES (?, ?)", [hashed_id(0, (key,)), key])
        readdress = "UPDATE library_post SET url = ?, resource_id = ? WHERE title = 'Basalt columns'"
        stored.execute(readdress, [WRAPPED, hashed_id(0, (key,))])
        stored.execute("UPDATE library_searchentry SET notes = 'mara'")
        stored.execute("UPDATE library_searchentry SET notes = '' WHERE title NOT LIKE 'basalt column%'")

    with standing_in(file):
        run("migrate", "--verbosity=0", "--no-backup")

        assert {post.url for post in Post.objects.filter(title="Basalt columns")} == {PAGE}
        assert "mara" not in everything()
