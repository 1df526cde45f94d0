"""No address shows or changes anything of an account that is not open."""

import io
import zipfile

import pytest
from django.core.cache import caches
from django.test import Client

from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import User
from crokodil.library import activities
from crokodil.library.groups import create_group
from crokodil.library.models import Activity, Post, Tagging
from crokodil.privacy.archive import tables
from crokodil.rosters.cards import reset_password
from tests.people.browsing import choose, sign_in
from tests.school import rolled_back
from tests.web.test_access import TABLE, make_things, request_of, sent

SECRET = "zyxsecret"


@pytest.fixture
def things(school):
    """Ana, who owns all of the table's things, learns in Tess's class. All that she has written is secret."""
    things, ana = make_things(school), school.ana
    ana.memberships.filter(role="teacher").update(role="manager")
    school.post(ana, f"Lava {SECRET}", note=SECRET, tags=f"lava, lava{SECRET}", audience="private")
    school.post(ana, f"Lava {SECRET}", audience="friends")
    school.post(school.cy, f"Lava {SECRET}", audience="friends")
    activities.add_activity(user=ana, name=SECRET)
    school.explore(ana, topic=SECRET)
    ana.posts.update(note=SECRET)
    Activity.objects.update(description=SECRET)
    school.tess = school.user("tess", teacher=True)
    ana.created_for = create_group(user=school.tess, name="Her class")
    ana.save()
    join_group(user=ana, group=ana.created_for)
    return things


def showing_the_secret(school, things, browser, rows=TABLE):
    """The addresses that show it, and those that change what the site holds about Ana."""
    shown, changed, before, cookies = set(), set(), held_about(school.ana), browser.cookies
    for row in rows:
        method, name = row[:2]
        url, body = request_of(row, things)
        caches["default"].clear()
        with rolled_back():
            browser.cookies = type(cookies)({name: each.value for name, each in cookies.items()})
            client = school.api(school.ana) if name.startswith("api:") else browser
            if SECRET.encode() in content_of(getattr(client, method.lower())(url, **sent(body))):
                shown.add(name)
            if method != "GET" and held_about(school.ana) != before:
                changed.add(name)
    return shown, changed


def content_of(response):
    content = response.getvalue()
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as zipped:
        return b"".join(map(zipped.read, zipped.namelist()))


def held_about(user):
    account, posts = User.objects.filter(pk=user.pk), Post.objects.filter(owner=user)
    own = {
        "account": account.values(),
        "posts": posts.values(),
        "tags": Tagging.objects.filter(post__in=posts),
    }
    return {name: list(rows.order_by("pk")) for name, rows in (tables(user) | own).items()}


def test_the_trial_finds_what_an_open_account_shows_and_changes(school, things):
    showing, changing = {"library", "export", "my_data", "explore", "api:posts"}, {"post_delete", "api:me"}
    rows = [row for row in TABLE if row[1] in showing | changing]

    shown, changed = showing_the_secret(school, things, school.browser(school.ana), rows)

    assert shown >= showing
    assert changed >= changing


@pytest.mark.long
@pytest.mark.parametrize("has_chosen", [False, True])
def test_whoever_has_the_card_finds_nothing_at_any_address(school, things, has_chosen):
    ana, browser = school.ana, Client()
    [card] = reset_password(teacher=school.tess, group=ana.created_for, learner=ana).valid
    sign_in(browser, "ana", card.password)
    if has_chosen:
        assert "Go on with the lesson" in choose(browser, "the teacher's").text

    assert showing_the_secret(school, things, browser) == (set(), set())
