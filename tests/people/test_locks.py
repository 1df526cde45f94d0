"""Whoever hands out a password gets at nothing private with it."""

import pytest
from django.test import Client
from django.urls import reverse

from crokodil.accounts.models import User
from crokodil.library.activities import add_activity
from crokodil.library.groups import add_part
from crokodil.library.models import Post
from crokodil.privacy.closing import close_account
from crokodil.rosters.cards import reset_password
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.reader import read_text
from crokodil.teaching.splitting import place
from tests.people.browsing import PASSWORD, choose, sign_in, signed_in_as
from tests.school import notices

EVA = "eva.berg"


@pytest.fixture
def group(school):
    return school.klass(school.ana)


@pytest.fixture
def first_card(school, group):
    return enrol(teacher=school.tess, group=group, roster=read_text("Eva Berg")).cards.valid[0].password


@pytest.fixture
def phone(school, first_card):
    """Eva's own browser, in which she has used her card. She keeps a diary."""
    browser = using(first_card, PASSWORD)
    school.post(eva(), "Diary", url="https://example.org/d", note="Nobody knows", audience="private")
    return browser


@pytest.fixture
def reset(school, group):
    return lambda: reset_password(teacher=school.tess, group=group, learner=eva()).valid[0].password


@pytest.fixture
def root(school):
    return school.browser(school.user("root", admin=True))


def eva():
    return User.objects.get(username=EVA)


def using(given, chosen, browser=None, **more):
    """Sign in as Eva, and choose a password."""
    browser = browser or Client()
    sign_in(browser, EVA, given)
    choose(browser, chosen, **more)
    return browser


def reads_diary(browser):
    return "Diary" in browser.get(reverse("library"), follow=True).text


def test_a_card_opens_nothing_until_its_owner_has_chosen_a_password_and_then_is_dead(school, first_card):
    browser = Client()
    sign_in(browser, EVA, first_card)
    school.post(eva(), "Diary", audience="private")

    assert not reads_diary(browser)
    asked = browser.get(reverse("library")).url
    assert "sign-in card" in choose(browser, first_card).context["form"].errors["password1"][0]
    page = browser.post(asked, {"password1": PASSWORD, "password2": PASSWORD}, follow=True)

    assert "Diary" in page.text
    assert (signed_in_as(EVA, first_card), signed_in_as(EVA, PASSWORD)) == (None, eva())


def test_a_teacher_who_resets_and_chooses_a_password_reads_nothing_however_often(phone, reset):
    assert reads_diary(phone)
    teachers = Client()

    for number in range(2):
        using(reset(), f"the teacher's {number}", teachers)
        assert not reads_diary(teachers)
        teachers.post(reverse("account_logout"))
        sign_in(teachers, EVA, f"the teacher's {number}")
        choose(teachers, "yet another one")
        assert not reads_diary(teachers)

    assert reads_diary(using(reset(), "hers again", phone))


def test_her_own_browser_unlocks_only_with_a_password_that_was_not_chosen_elsewhere(phone, reset):
    elsewhere = using(reset(), "who chose this")

    assert "unlock" in sign_in(phone, EVA, "who chose this").text
    assert "somebody else may know" in choose(phone, "who chose this").text
    assert not reads_diary(phone)
    choose(phone, "only hers now")

    assert (reads_diary(phone), reads_diary(elsewhere)) == (True, False)
    sign_in(elsewhere, EVA, "only hers now")
    assert reads_diary(elsewhere)


@pytest.mark.parametrize("sign", ["a classmate before", "the teacher after", "she said so", "in settings"])
def test_a_shared_computer_unlocks_nothing(school, first_card, reset, sign):
    computer, other = Client(), school.user("other", password=PASSWORD, teacher="teacher" in sign)

    def visit():
        sign_in(computer, other.username, PASSWORD)
        computer.post(reverse("account_logout"))

    if sign == "a classmate before":
        visit()
    using(first_card, PASSWORD, computer, **({"is_shared": "on"} if sign == "she said so" else {}))
    if sign == "in settings":
        computer.post(reverse("browser_shared"))
    computer.post(reverse("account_logout"))
    if sign == "the teacher after":
        visit()
    phone = Client()
    sign_in(phone, EVA, PASSWORD)
    school.post(eva(), "Diary", audience="private")

    assert not reads_diary(using(reset(), "the teacher's", computer))
    assert reads_diary(using(reset(), "hers again", phone))


def test_a_teacher_who_used_the_card_first_gains_nothing_and_locks_nobody_out(school, first_card, reset):
    teachers = using(first_card, "the teacher's")
    phone = using(reset(), PASSWORD)
    school.post(eva(), "Diary", audience="private")
    assert reads_diary(phone)

    assert not reads_diary(using(reset(), "the teacher's", teachers))


def test_changing_a_password_that_the_teacher_chose_takes_the_teachers_browser_off(school, first_card, reset):
    teachers, phone = using(first_card, "the teacher's"), Client()
    sign_in(phone, EVA, "the teacher's")
    change = {"oldpassword": "the teacher's", "password1": PASSWORD, "password2": PASSWORD}
    phone.post(reverse("account_change_password"), change)
    school.post(eva(), "Diary", audience="private")

    assert not reads_diary(using(reset(), "the teacher's", teachers))
    assert reads_diary(using(reset(), "hers again", phone))


def test_a_locked_learner_goes_on_with_the_lesson_and_keeps_that_work(school, group, phone, reset):
    part = add_part(user=school.tess, whole=group, name="Red")
    place(teacher=school.tess, group=group, places={eva().pk: part, school.ana.pk: part})
    school.post(school.ana, "Basalt", into=[part.root])
    at_school = using(reset(), "for the lesson")

    page = at_school.get(part.root.get_absolute_url())
    assert "Basalt" in page.text
    assert "How to unlock" in page.text
    assert "that you used before" in at_school.get(reverse("settings"), follow=True).text
    link = {"url": "https://e.org/lava", "title": "Lava", "tags": "rock", "audience": "activity"}
    at_school.post(reverse("post_new"), link | {"activities": part.root.pk})
    at_school.post(reverse("explore_begin"), {"topic": "lava"})
    assert "Basalt" in at_school.get(reverse("search"), {"q": "basalt", "scope": "all"}, follow=True).text
    assert school.found(school.ana, "lava") == ["Lava"]
    assert not using(reset(), "the teacher's").get(reverse("library")).context["page"]

    using(reset(), "hers again", phone)

    assert school.found(eva(), "#rock") == school.found(school.ana, "by:eva.berg") == ["Lava"]
    assert eva().explorations.count() == 1
    assert not group.guests.exists()
    assert "How to unlock" not in phone.get("/").text


@pytest.mark.parametrize("audience", ["private", "activity"])
def test_saving_a_link_again_while_locked_gives_nothing_away(school, group, phone, reset, audience):
    mine = add_activity(user=eva(), name="Mine")
    post = school.post(eva(), "Help", note="Nobody knows", into=[mine], audience=audience)
    link = {"url": post.url, "note": "For class", "activities": group.root.pk, "audience": "activity"}

    saved = using(reset(), "the teacher's").post(reverse("post_new"), link, follow=True)
    assert "Nobody knows" not in saved.text
    assert Post.objects.visible_to(school.tess).get().note == "For class"

    sign_in(phone, EVA, reset())
    assert "fewer people see" in " ".join(notices(choose(phone, "hers again")))
    assert eva().posts.get(url=post.url).note == "Nobody knows\n\nFor class"
    assert not Post.objects.visible_to(school.tess).exists()


def test_the_guest_is_only_in_classes_of_the_teacher_who_made_the_card(school, group, phone, reset):
    tess, tom = school.tess, school.user("tom", teacher=True)
    hers, his = school.klass(eva(), name="Art", teacher=tess), school.klass(eva(), name="Music", teacher=tom)
    school.tess = tess
    browser = using(reset(), "the teacher's")

    assert [browser.get(each.get_absolute_url()).status_code for each in (group, hers, his)] == [
        200,
        200,
        404,
    ]
    eva().memberships.all().delete()
    assert browser.get(group.get_absolute_url()).url == reverse("account_locked")


def test_a_guests_searches_are_in_each_of_its_classes_for_as_long_as_its_owner_is(
    school, group, phone, reset
):
    art = school.klass(eva(), name="Art")
    at_school, teacher = using(reset(), "for the lesson"), school.browser(school.tess)
    for each in (group, art):
        at_school.get(reverse("search"), {"q": "pumice", "scope": "all", "in": each.root.pk})

    def is_told():
        return ["pumice" in teacher.get(reverse("class_material", args=[g.pk])).text for g in (group, art)]

    assert is_told() == [True, True]
    eva().memberships.filter(group=group).delete()
    assert is_told() == [False, True]


def test_a_token_is_no_way_in_even_if_one_is_made(school, phone, reset):
    assert school.api(eva()).get("/api/v1/posts/").status_code == 200
    card = reset()

    assert school.api(eva()).post("/api/v1/me/password/", {"old": card, "new": PASSWORD}).status_code == 401
    using(card, "the teacher's")
    assert school.api(eva()).get("/api/v1/posts/").status_code == 401


def test_an_admins_password_locks_too_unless_it_is_for_unlocking(phone, root):
    page = reverse("admin:auth_user_password_change", args=[eva().pk])
    given = {"password1": "from the admin", "password2": "from the admin"}
    assert 'name="unlock"' in root.get(page).text

    root.post(page, given)
    assert not reads_diary(using("from the admin", "the teacher's"))

    root.post(page, given | {"unlock": "on"})
    assert reads_diary(using("from the admin", "hers again"))
    assert signed_in_as(EVA, "from the admin") is None


def test_an_admin_unlocks_many_but_none_whose_card_still_works(phone, reset, root):
    def unlock():
        fields = {"action": "unlock", "_selected_action": eva().pk}
        return notices(root.post(reverse("admin:accounts_user_changelist"), fields, follow=True))

    card = reset()
    assert "stays locked" in unlock()[-1]
    browser = using(card, "hers again")
    assert not reads_diary(browser)

    assert unlock() == ["1 account was unlocked."]
    assert reads_diary(browser)


def test_staff_who_are_no_admins_cannot_set_a_password(school, phone):
    school.tess.is_staff = True
    school.tess.save()
    school.tess.user_permissions.set(school.tess.user_permissions.model.objects.all())
    given = {"password1": "the teacher's", "password2": "the teacher's", "unlock": "on"}

    page = school.browser(school.tess).post(
        reverse("admin:auth_user_password_change", args=[eva().pk]), given
    )

    assert page.status_code == 403
    assert reads_diary(phone)


def test_an_account_that_an_admin_adds_must_choose_its_password(root):
    given = {"password1": "from the admin", "password2": "from the admin"}
    root.post(reverse("admin:accounts_user_add"), {"username": "finn", **given})

    assert "Choose your own password" in sign_in(Client(), "finn", "from the admin").text


def test_deleting_a_locked_account_takes_its_guests_work_along(school, group, phone, reset):
    link = {"url": "https://e.org/lava", "title": "Lava", "audience": "everyone"}
    using(reset(), "for the lesson").post(reverse("post_new"), link)
    assert school.found(school.dee, "lava") == ["Lava"]

    close_account(eva())

    assert (school.found(school.dee, "lava"), list(group.guests.all())) == ([], [])


def test_a_guests_work_outlasts_the_class(school, group, phone, reset):
    link = {"url": "https://e.org/lava", "title": "Lava", "audience": "activity"}
    using(reset(), "for the lesson").post(reverse("post_new"), link)
    from_a_log = User.objects.guest(group, "moodle-1", name="Finn")

    group.delete()

    assert not User.objects.filter(pk=from_a_log.pk).exists()
    assert school.found(eva(), "lava") == []
    using("for the lesson", "hers again", phone)
    assert school.found(eva(), "lava") == ["Lava"]
