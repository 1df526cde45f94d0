"""Admins, teachers, and members who were removed."""

from functools import partial

import pytest
from django.test import Client
from django.urls import reverse

from crokodil.accounts.memberships import join_group, make_manager
from crokodil.accounts.models import User
from crokodil.accounts.people import create_user
from crokodil.library.groups import add_part
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.reader import read_text
from crokodil.teaching.ledger import Ledger
from crokodil.usage.actions import record_open
from tests.people.browsing import PASSWORD
from tests.races import race
from tests.school import notices

TICKS = ("is_teacher", "is_active", "is_staff", "is_superuser")


@pytest.fixture
def root(school):
    return school.user("root", password=PASSWORD, admin=True)


def tick(browser, user, **changed):
    """Send an account's form in the admin site."""
    ticks = {name: getattr(user, name) for name in TICKS} | changed
    fields = {"username": user.username, "name": user.name} | {name: "on" for name in ticks if ticks[name]}
    page = browser.post(reverse("admin:accounts_user_change", args=[user.pk]), fields, follow=True)
    user.refresh_from_db()
    return page


@pytest.mark.parametrize("box", ["is_active", "is_staff", "is_superuser"])
def test_the_only_admin_cannot_be_unticked_but_one_of_two_can(school, root, box):
    browser, other = school.browser(root), school.user("other", admin=True)
    tick(browser, other, **{box: False})
    assert not getattr(other, box)

    assert "only admin" in tick(browser, root, **{box: False}).text
    assert "only admin" in browser.post(reverse("account_close"), {"proof": PASSWORD}).text
    browser.post(reverse("admin:accounts_user_delete", args=[root.pk]), {"post": "yes"})
    switch_off = {"usable_password": "false", "unset-password": "1"}
    browser.post(reverse("admin:auth_user_password_change", args=[root.pk]), switch_off)

    root.refresh_from_db()
    assert [root.is_active, root.is_staff, root.is_superuser, root.has_usable_password()] == [True] * 4


def open_pages(browser, group):
    names = ("class", "class_roster", "class_alerts", "class_logs", "class_settings")
    return {browser.get(reverse(name, args=[group.pk])).status_code for name in names}


def test_unticking_the_only_teacher_leaves_a_group_that_can_become_a_class_again(school, root):
    group, admin = school.klass(school.ana), school.browser(root)
    part, browser = add_part(user=school.tess, whole=group, name="Red"), school.browser(school.tess)
    assert open_pages(browser, group) == {200}

    page = tick(admin, school.tess, is_teacher=False)

    assert "“9b” has no teacher" in " ".join(notices(page))
    assert open_pages(browser, group) == {404}
    assert [each.memberships.get(user=school.tess).role for each in (group, part)] == ["manager"] * 2
    promote = reverse("membership_promote", args=[group.memberships.get(user=school.tess).pk])
    browser.post(promote)
    assert open_pages(browser, group) == {404}

    tick(admin, school.tess, is_teacher=True)
    browser.post(promote)
    assert open_pages(browser, group) == {200}
    assert part.memberships.get(user=school.tess).role == "teacher"


def test_unticking_one_of_two_teachers_leaves_the_class_to_the_other(school, root):
    group, tom = school.klass(school.ana), school.user("tom", teacher=True)
    make_manager(user=school.tess, membership=join_group(user=tom, group=group))
    part = add_part(user=tom, whole=group, name="Red")

    page = tick(school.browser(root), school.tess, is_teacher=False)

    assert "“9b” stays with its other teachers" in " ".join(notices(page))
    assert [open_pages(school.browser(each), group) for each in (school.tess, tom)] == [{404}, {200}]
    assert [seat.user for seat in part.memberships.all()] == [tom]


def test_the_admin_site_gives_the_role_only_to_a_teacher(school, root):
    group = school.klass()
    for user in (school.ana, school.user("tom", teacher=True)):
        fields = {"group": group.pk, "user": user.pk, "role": "teacher"}
        school.browser(root).post(reverse("admin:accounts_membership_add"), fields)

    assert {seat.user.username for seat in group.memberships.all()} == {"tess", "tom"}


def test_a_new_teacher_makes_their_group_a_class_which_knows_only_what_follows(school, root):
    ana, ben, team = school.ana, school.ben, school.team
    post = school.post(ben, "Lava", into=[school.project])
    record_open(user=ben, resource=post.resource_id, activity=school.project)
    browser = school.browser(ana)
    assert "Make it a class" not in browser.get(team.get_absolute_url()).text

    tick(school.browser(root), ana, is_teacher=True)
    assert "Make it a class" in browser.get(team.get_absolute_url()).text
    page = browser.post(reverse("membership_promote", args=[ana.memberships.get().pk]), follow=True)

    assert "is a class now" in notices(page)[0]
    assert open_pages(browser, team) == {200}
    assert "made “Team” a class" in school.browser(ben).get(reverse("notices")).text
    assert len(Ledger(team).trace["id"]) == 0
    record_open(
        user=ben, resource=school.post(ana, into=[school.project]).resource_id, activity=school.project
    )
    assert len(Ledger(team).trace["id"]) == 1


def remove(school, manager, user, group):
    school.browser(manager).post(reverse("membership_end", args=[group.memberships.get(user=user).pk]))


def is_in(user, group):
    return group.memberships.filter(user=user).exists()


def test_a_removed_member_rejoins_only_once_a_manager_lets_them(school):
    ben, team, manager = school.ben, school.team, school.browser(school.ana)
    link, browser = reverse("join", args=[team.join_code]), school.browser(ben)
    remove(school, school.ana, ben, team)

    assert "You were removed" in browser.get(link).text
    browser.post(link)
    assert school.api(ben).post("/api/v1/groups/join/", {"code": team.join_code}).status_code == 400
    assert not is_in(ben, team)

    assert "Let back in" in manager.get(team.get_absolute_url()).text
    for _click in range(2):
        assert manager.post(reverse("group_readmit", args=[team.pk, ben.pk]), follow=True).status_code == 200
    assert not is_in(ben, team)
    browser.post(link)
    assert is_in(ben, team)


def test_the_api_lists_the_removed_and_lets_them_back_in(school):
    api, group = school.api(school.ana), f"/api/v1/groups/{school.team.pk}"
    api.delete(f"{group}/members/ben/")

    assert api.get(f"{group}/removed/").json()["results"] == [{"username": "ben", "name": "Ben"}]
    assert api.delete(f"{group}/removed/ben/").status_code == 204
    assert (
        school.api(school.ben).post("/api/v1/groups/join/", {"code": school.team.join_code}).status_code
        == 200
    )


def test_whoever_left_by_themselves_can_rejoin(school):
    remove(school, school.ben, school.ben, school.team)

    school.browser(school.ben).post(reverse("join", args=[school.team.join_code]))

    assert is_in(school.ben, school.team)


def test_a_roster_does_not_bring_back_a_removed_learner(school):
    group, roster = school.klass(), read_text("Eva Berg")
    enrol(teacher=school.tess, group=group, roster=roster)
    remove(school, school.tess, User.objects.get(username="eva.berg"), group)

    done = enrol(teacher=school.tess, group=group, roster=roster)

    assert "was removed" in done.remarks[0]
    assert not group.learners().exists()


def test_an_admin_removes_and_readmits_as_a_manager_does(school, root):
    admin, ben, team = school.browser(root), school.ben, school.team
    admin.post(reverse("admin:accounts_membership_delete", args=[ben.memberships.get().pk]), {"post": "yes"})
    school.browser(ben).post(reverse("join", args=[team.join_code]))
    assert not is_in(ben, team)

    admin.post(reverse("admin:accounts_membership_add"), {"group": team.pk, "user": ben.pk, "role": "member"})

    assert is_in(ben, team)
    assert "Let back in" not in school.browser(school.ana).get(team.get_absolute_url()).text


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("other_way", ["unticks", "deletes"])
def test_two_admins_who_step_down_at_once_leave_one(other_way):
    first, second = (create_user(name, password=PASSWORD, admin=True) for name in ("first", "second"))
    browsers = {user: Client() for user in (first, second)}
    for user, browser in browsers.items():
        browser.force_login(user)

    def untick(user):
        tick(browsers[user], user, is_superuser=False)

    def delete():
        browsers[second].post(reverse("account_close"), {"proof": PASSWORD})

    race(partial(untick, first), delete if other_way == "deletes" else partial(untick, second))

    assert User.objects.filter(is_superuser=True).count() == 1
