import pytest
from django.test import Client
from django.urls import reverse

from crokodil.accounts.models import Site, User
from crokodil.library.activities import add_activity, share_activity
from crokodil.library.groups import add_part
from crokodil.library.models import Activity, Post
from crokodil.rosters.cards import resettable
from crokodil.teaching.goals import set_goal
from tests.school import notices

PASSWORD = "a long enough one"


def sign_up(client, username):
    fields = {"username": username, "password1": PASSWORD, "password2": PASSWORD}
    client.post(reverse("account_signup"), fields)
    return User.objects.named(username).first()


def sign_in(username, password):
    client = Client()
    client.post(reverse("account_login"), {"login": username, "password": password})
    return "_auth_user_id" in client.session


@pytest.mark.parametrize("typed", ["{a}-{b}", " {a} {b} ", "https://school.example/join/{a}{b}/"])
def test_a_code_is_taken_as_people_type_it_and_the_class_makes_the_account(school, typed):
    group, client = school.klass(), Client()
    code = group.join_code.lower()

    assert "Join 9b" in client.get("/join/", {"code": typed.format(a=code[:4], b=code[4:])}).text
    assert "joins <strong>9b" in client.get(reverse("account_signup")).text
    sam = sign_up(client, "sam")

    assert (list(group.learners()), sam.created_for, sam.email) == ([sam], group, "")


def test_a_learners_own_group_brings_no_stranger_onto_the_site_and_owns_no_account(school):
    client = Client()
    assert "This code makes no accounts" in client.get(reverse("join", args=[school.team.join_code])).text
    assert sign_up(client, "sam") is None

    Site.objects.update(signup="open")

    assert sign_up(client, "sam").created_for is None
    assert school.team.memberships.filter(user__username="sam").exists()


@pytest.mark.parametrize(
    ("signup", "without_code", "with_code"),
    [("open", True, True), ("invited", False, True), ("closed", False, False)],
)
def test_who_may_sign_up(school, signup, without_code, with_code):
    assert Site.current().signup == "invited"
    Site.objects.update(signup=signup)
    invited = Client()
    invited.get(reverse("join", args=[school.klass().join_code]))

    assert (bool(sign_up(Client(), "sam")), bool(sign_up(invited, "kim"))) == (without_code, with_code)


@pytest.mark.long
def test_thirty_students_behind_one_address_get_in_though_each_mistypes_twice(school):
    group = school.klass()
    for number in range(30):
        client = Client()
        assert [client.get("/join/", {"code": code}).status_code for code in ("A", "B", group.join_code)] == [
            404,
            404,
            200,
        ]
        assert sign_up(client, f"student{number}")
        assert [sign_in(f"student{number}", typed) for typed in ("a typo", PASSWORD)] == [False, True]


@pytest.mark.long
def test_guessing_codes_is_stopped_on_pages_and_in_the_api(school):
    right, api = school.team.join_code, school.api(school.dee)
    for number in range(10):
        assert api.post("/api/v1/groups/join/", {"code": f"wrong{number}"}).status_code == 404
    assert "Too many" in api.post("/api/v1/groups/join/", {"code": right}).text
    assert Client().get("/join/", {"code": right}).status_code == 200

    for number in range(140):
        Client().get("/join/", {"code": number})

    assert Client().get("/join/", {"code": right}).status_code == 429
    assert Client(REMOTE_ADDR="192.0.2.7").get("/join/", {"code": right}).status_code == 200


def test_guessing_passwords_is_stopped(school):
    sam = school.user("sam", password=PASSWORD)
    school.user("kim", password=PASSWORD)

    assert not any(sign_in("sam", typed) for typed in [*"abcde", PASSWORD])
    sam.set_password("a new one")
    sam.save()
    assert sign_in("sam", "a new one")
    assert sign_in("kim", PASSWORD)
    assert not any(sign_in(f"nobody{number}", "guess") for number in range(60))
    assert not sign_in("kim", PASSWORD)


def test_the_invitation_carries_the_address_that_phones_reach(school, settings):
    settings.SITE_URL = "http://192.0.2.5:8000"
    group = school.klass(school.ana)

    page = school.browser(school.tess).get(reverse("group_invitation", args=[group.pk]))

    assert page.context["link"] == f"http://192.0.2.5:8000/join/{group.join_code}/"
    assert all(part in page.text for part in (group.spelt_code, 'class="qr"', "1 learner is in"))


def test_a_newcomer_is_offered_the_classs_activities_until_they_begin(school):
    group, browser = school.klass(school.dee), school.browser(school.dee)
    lava = add_activity(user=school.tess, name="Lava", parent=group.root)
    home = browser.get("/")
    assert (home.context["is_new"], home.context["starts"]) == (True, [lava])

    browser.post(reverse("explore_begin"), {"activity": lava.pk})

    assert not browser.get("/").context["is_new"]
    assert not school.browser(school.tess).get("/").context["is_new"]


def test_a_copy_has_the_tree_and_the_starter_links_and_nothing_of_the_learners(school):
    old, tess, ana = school.klass(school.ana), school.tess, school.ana
    lava = add_activity(user=tess, name="Lava", parent=old.root, description="Hot")
    rocks = add_activity(user=tess, name="Rocks")
    share_activity(user=tess, activity=rocks, recipient=old)
    add_activity(user=ana, name="Ana’s part", parent=lava)
    add_part(user=tess, whole=old, name="Red")
    school.post(tess, "Start", note="Read this", into=[lava])
    school.post(tess, "Answers", audience="private", into=[lava])
    school.post(ana, "Her find", into=[rocks])
    school.post(ana, "Her words", url="https://e.org/pinned", note="Hers", into=[rocks]).filings.update(
        pinned=True
    )
    set_goal(
        teacher=tess,
        group=old,
        activity=lava,
        statement="Know lava",
        due_on=old.memberships.first().joined_at.date(),
    )
    teacher = school.browser(tess)

    page = teacher.post(reverse("class_copy", args=[old.pk]), {"name": "9b next"}, follow=True)
    again = teacher.post(reverse("class_copy", args=[old.pk]), {"name": "9b next"})

    new = page.context["group"]
    assert "already" in again.text
    assert ["were copied" in notice for notice in notices(page)] == [True]
    assert not new.learners().exists()
    assert not new.parts.exists()
    new.memberships.create(user=school.dee)
    seen = Activity.objects.visible_to(school.dee)
    assert sorted(seen.values_list("name", "description")) == [
        ("9b next", ""),
        ("Lava", "Hot"),
        ("Rocks", ""),
    ]
    assert {(str(post), post.note, post.owner) for post in Post.objects.visible_to(school.dee)} == {
        ("Start", "Read this", tess),
        ("e.org/pinned", "", tess),
    }
    assert seen.get(name="Rocks").filings.get().pinned
    assert list(new.goals.values_list("statement", "due_on")) == [("Know lava", None)]


def test_next_terms_class_can_reset_an_account_only_if_all_its_teachers_taught_the_last(school):
    old, new = school.klass(school.ana), school.klass(school.ana, school.ben, name="10b")
    User.objects.filter(pk=school.ana.pk).update(created_for=old)
    assert list(resettable(new)) == [school.ana]

    new.memberships.create(user=school.user("tom", teacher=True), role="teacher")

    assert not resettable(new)
