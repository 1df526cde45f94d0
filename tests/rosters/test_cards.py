import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from crokodil.accounts.models import Notice, User
from crokodil.library.groups import create_group
from crokodil.rosters.cards import reset_password
from tests.people.browsing import PASSWORD, choose
from tests.school import notices


@pytest.fixture
def group(school):
    return school.klass(school.ana)


@pytest.fixture
def post(school, group):
    browser = school.browser(school.tess)
    return lambda name, *more, **data: browser.post(reverse(name, args=[group.pk, *more]), data, follow=True)


def cards(response):
    found = LexborHTMLParser(response.text).css(".sign-in-card")
    return {card.css_first(".username").text(): card.css_first(".password").text() for card in found}


def signed_in(username, password):
    browser = Client()
    browser.post(reverse("account_login"), {"login": username, "password": password})
    return browser if "_auth_user_id" in browser.session else None


def test_one_submit_gives_cards_that_work_and_are_not_cached(post, settings):
    settings.SITE_URL = "http://192.168.1.7:8000"

    response = post("class_roster", file=SimpleUploadedFile("9b.csv", b"Name\nEva Berg\n<b>Finn</b>"))

    assert len(cards(response)) == 2
    assert all(signed_in(*card) for card in cards(response).items())
    assert "no-store" in response["Cache-Control"]
    assert "<b>" not in response.text
    assert response.context["cards"][0][1] == "http://192.168.1.7:8000/accounts/login/?username=eva.berg"


def test_sending_a_form_again_gives_the_same_cards(post):
    first, again = (cards(post("class_roster", names="Eva Berg\nEva Berg", submission="a")) for _ in range(2))
    assert len(first) == 2
    assert first == again

    renewed, again = (cards(post("class_cards", submission="a")) for _ in range(2))
    assert renewed == again != first
    assert all(signed_in(*card) for card in renewed.items())


def test_reloading_an_old_card_neither_shows_it_nor_resets_again(post):
    post("class_roster", names="Eva Berg")
    eva = User.objects.get(username="eva.berg")
    assert cards(post("class_card", eva.pk, submission="a"))
    eva.set_password("her own choice")
    eva.save()

    response = post("class_card", eva.pk, submission="a")

    assert not cards(response)
    assert "not shown again" in response.text
    assert signed_in("eva.berg", "her own choice")


def test_a_reset_ends_sessions_and_the_token_and_tells_the_learner(post, school):
    [old] = cards(post("class_roster", names="Eva Berg")).items()
    eva = User.objects.get(username="eva.berg")
    browser = signed_in(*old)
    choose(browser, PASSWORD)
    api = school.api(eva)
    assert browser.get("/library/").status_code == api.get("/api/v1/posts/").status_code == 200

    [new] = cards(post("class_card", eva.pk)).items()

    assert (browser.get("/library/").status_code, api.get("/api/v1/posts/").status_code) == (302, 401)
    assert signed_in(*new)
    assert not signed_in("eva.berg", PASSWORD)
    assert eva.notices.get(kind=Notice.Kind.NEW_PASSWORD).actor == school.tess


@pytest.mark.parametrize(
    "change",
    ["created_for", "is_active", "is_teacher", "is_staff", "is_superuser", "guest_of", "other class", "left"],
)
def test_no_other_account_can_be_reset(post, school, group, change):
    post("class_roster", names="Eva Berg\nFinn Ito")
    eva = User.objects.get(username="eva.berg")
    if change == "left":
        eva.memberships.all().delete()
    elif change == "other class":
        tom = school.user("tom", teacher=True)
        eva.created_for = create_group(user=tom, name="9a")
    else:
        setattr(eva, change, {"created_for": None, "is_active": False, "guest_of": group}.get(change, True))
    eva.save()

    assert post("class_card", eva.pk).status_code == 404
    with pytest.raises(PermissionDenied):
        reset_password(teacher=school.tess, group=group, learner=eva)
    assert list(cards(post("class_cards"))) == ["finn.ito"]
    assert User.objects.get(pk=eva.pk).password == eva.password


def test_new_cards_for_all_spare_those_who_have_signed_in(post):
    first = cards(post("class_roster", names="Eva Berg\nFinn Ito"))
    signed_in("eva.berg", first["eva.berg"])

    assert list(cards(post("class_cards"))) == ["finn.ito"]
    assert signed_in("eva.berg", first["eva.berg"])


def test_a_refused_list_stays_in_the_form(post, group):
    response = post("class_roster", names="Eva Berg,Red\nFinn Ito,Blue")

    assert "not clear where the names are" in response.text
    assert "Finn Ito,Blue</textarea>" in response.text
    assert not group.accounts.exists()


def test_undo_can_be_clicked_twice(post, group):
    handout = post("class_roster", names="Eva Berg\nFinn Ito").context["enrolment"].handout

    first, second = (post("class_roster_undo", handout.pk) for _ in range(2))

    assert notices(first) == ["The roster was taken back. 2 learners were removed."]
    assert second.status_code == 200
    assert not group.accounts.exists()
