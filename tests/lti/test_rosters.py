import pytest
from django.template.loader import render_to_string
from django.urls import reverse

from crokodil.accounts.memberships import end_membership, join_group, lift_ban, stop_teaching
from crokodil.accounts.models import User
from crokodil.core.jobs import run_unfinished
from crokodil.lti import members
from crokodil.lti.models import RosterSync
from crokodil.privacy.closing import close_account
from tests.lti.conftest import account, klass, roles
from tests.lti.platform import ROSTER, member

TINA = member("tina", "Instructor")


@pytest.fixture
def sync(site):
    """Press the button, with these people in the course."""
    site.publish_keys()
    browser = site.teach().client

    def sync(*people):
        site.lms.members = list(people)
        browser.post(reverse("lti_sync", args=[klass().pk]))
        run_unfinished(RosterSync)
        return RosterSync.objects.get()

    return sync


def panel():
    return render_to_string("lti/class_panel.html", {"group": klass(), "csrf_token": "x"})


def test_a_roster_is_read_page_by_page(site, sync):
    others = [member("mum", "Mentor"), member("gone", status="Inactive"), member("max", roles=["Learner"])]

    sync(TINA, member("lea"), *others)

    assert roles() == {"Tina": "teacher", "Lea": "member", "Max": "member"}
    assert site.lms.asked.count("members") == 3
    assert "Added: 2. Removed: 0." in panel()
    site.launch("lea")
    assert User.objects.count() == 3


def test_those_who_left_are_removed_but_not_those_who_joined_otherwise(site, school, sync):
    site.teach("tom", course="8", **{ROSTER: None})
    for user in (school.ana, account("tom")):
        join_group(user=user, group=klass())
    sync(TINA, member("lea"), member("tom", "Instructor"))
    post = school.post(account("lea"), into=[klass().root])

    assert sync(TINA).removed == 1
    assert roles() == {"Tina": "teacher", "Ana": "member", "Tom": "member"}
    assert list(account("lea").posts.live()) == [post]


def test_the_last_teacher_is_replaced_but_never_just_removed(sync):
    sync(member("lea"))
    assert roles() == {"Tina": "teacher", "Lea": "member"}

    sync(member("lea"), member("tom", "Instructor"))
    assert roles() == {"Tom": "teacher", "Lea": "member"}


def linking_to(url):
    return lambda request: request.extra.update(Link=f'<{url}>; rel="next"') or {"members": [TINA]}


@pytest.mark.parametrize(
    ("path", "answer", "reason"),
    [
        ("token", lambda request: 401, "error 401"),
        ("members", lambda request: {"members": []}, "no teacher and no learner"),
        ("members", lambda request: {"error": "busy"}, "could not be read"),
        ("members", lambda request: {"members": [TINA, {"user_id": "lea"}]}, "could not be read"),
        ("members", lambda request: {"members": [TINA], "context": {"id": "8"}}, "could not be read"),
        ("members", linking_to("/missing"), "could not be read"),
        ("members", linking_to("/members"), "come to an end"),
    ],
)
@pytest.mark.long
def test_a_bad_answer_removes_nobody(site, sync, path, answer, reason):
    sync(TINA, member("lea"))
    site.lms.overrides[path] = answer

    sync(TINA)

    assert reason in panel()
    assert "Lea" in roles()


def test_the_token_goes_to_no_other_host(site, sync):
    site.lms.overrides["members"] = linking_to(site.lms.url.replace("localhost", "127.0.0.1") + "/other")

    assert "another server" in sync().error
    assert "other" not in site.lms.asked


def test_a_course_past_the_limit_is_refused(sync, monkeypatch):
    monkeypatch.setattr(members, "MAX_PEOPLE", 2)

    assert "more than 2" in sync(TINA, member("lea"), member("max")).error
    assert roles() == {"Tina": "teacher"}


def test_a_launch_during_a_sync_is_not_undone(site, sync, monkeypatch):
    fetch = members.fetch
    monkeypatch.setattr(members, "fetch", lambda *args: (fetch(*args), site.launch("late"))[0])

    sync(TINA)

    assert "Late" in roles()


def test_a_closed_account_is_neither_named_nor_added_again(sync):
    sync(TINA, member("lea"))
    account("lea").memberships.all().delete()
    User.objects.filter(name="Lea").update(name="", is_active=False)

    sync(TINA, member("lea"))

    assert (roles(), account("lea").name) == ({"Tina": "teacher"}, "")


def test_only_a_teacher_s_launch_starts_a_sync_and_only_a_stale_one(site, sync):
    sync(TINA)
    site.teach()
    assert not run_unfinished(RosterSync)

    RosterSync.objects.update(synced_at="2020-01-01T00:00Z")
    assert site.launch("lea").client.post(reverse("lti_sync", args=[klass().pk])).status_code == 404
    assert not run_unfinished(RosterSync)

    poll = site.teach().client.get(reverse("lti_sync", args=[klass().pk]), headers={"HX-Request": "true"})
    assert "every 2s" in poll.text
    assert run_unfinished(RosterSync) == 1


def test_the_panel_has_no_button_without_a_roster_and_is_empty_without_a_course(site, school):
    site.teach(**{ROSTER: None})

    assert "Biology 7" in panel()
    assert "<button" not in panel()
    assert not render_to_string("lti/class_panel.html", {"group": school.klass()}).strip()


def test_a_deleted_account_comes_back_only_by_its_owners_launch(site, sync):
    sync(TINA, member("lea"))
    close_account(account("lea"))

    sync(TINA, member("lea"))
    assert roles() == {"Tina": "teacher"}

    site.launch("lea")
    assert len(roles()) == 2


def test_neither_a_sync_nor_a_launch_brings_back_somebody_who_was_removed_here(site, sync):
    sync(TINA, member("lea"))
    end_membership(user=account("tina"), membership=account("lea").memberships.get())

    assert sync(TINA, member("lea")).added == 0
    assert "You were removed" in site.launch("lea").text
    assert roles() == {"Tina": "teacher"}

    lift_ban(user=account("tina"), group=klass(), banned=account("lea").pk)
    assert sync(TINA, member("lea")).added == 1


def test_whoever_teaches_the_course_teaches_the_class_again(sync):
    stop_teaching(account("tina"))

    sync(TINA)

    assert roles() == {"Tina": "teacher"}
