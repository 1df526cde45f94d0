import re

import pytest
from django.test import Client
from django.urls import reverse

from crokodil.library.activities import add_activity
from crokodil.library.models import Activity, Post
from crokodil.recommendations.models import Exploration
from crokodil.usage.models import Event
from tests.school import notices

FORM = {
    "url": "https://e.org/a",
    "title": "A title",
    "note": "A long note",
    "tags": "x",
    "audience": "activity",
}


@pytest.fixture
def ana(school):
    return school.browser(school.ana)


def listed(page):
    return [post.title for post in page.context["page"]]


def undo(browser, page):
    [address] = re.findall(
        r'action="([^"]+)">\s*<input[^>]+><button class="small"><svg[^<]+<use[^<]+</svg>Undo', page.text
    )
    return browser.post(address, follow=True)


def test_a_bad_address_is_explained_and_the_rest_of_the_form_is_kept(ana, school):
    page = ana.post("/posts/new/", {**FORM, "url": "javascript:alert(1)", "activities": [school.project.pk]})

    assert "not “javascript:” addresses" in page.text
    assert "A long note" in page.text
    assert f'value="{school.project.pk}" checked' in page.text
    assert not Post.objects.exists()


def test_the_box_saves_a_link_and_searches_for_anything_else(ana, school):
    school.post(school.ana, "Lava of mine")
    school.post(school.ben, "Lava of the team", into=[school.project])

    form = ana.get("/go/", {"q": "Look https://e.org/a?x=1&y=2"}, follow=True)
    found = ana.get("/go/", {"q": "lava"}, follow=True)

    assert form.context["form"]["url"].value() == "https://e.org/a?x=1&y=2"
    assert listed(found) == ["Lava of mine", "Lava of the team"]
    assert re.search(">You<.*>Ben<", found.text, re.DOTALL)
    assert Event.objects.values_list("text", "value").get(action="search") == ("lava", 2)


def test_saving_a_link_again_shows_the_earlier_post_and_never_widens_it(ana, school):
    earlier = school.post(school.ana, url=FORM["url"], note="Private thoughts", audience="private")

    assert "Private thoughts" in ana.get("/posts/new/", {"url": "http://e.org/a/"}, follow=True).text
    page = ana.post(
        "/posts/new/", {**FORM, "audience": "everyone", "activities": [school.project.pk]}, follow=True
    )

    proposed = page.context["form"]
    assert "check it, then save" in notices(page)[0]
    assert (proposed["note"].value(), proposed["audience"].value()) == (
        "Private thoughts\n\nA long note",
        "private",
    )
    assert proposed.ticked_activities() == {school.project.pk}
    assert Post.objects.values_list("pk", "note", "filings").get() == (earlier.pk, "Private thoughts", None)


def test_the_library_filters_by_tag_type_and_activity(ana, school):
    school.post(school.ana, "City", tags="location:Paris, france", into=[school.project])
    school.post(school.ana, "Prince", tags="person:Paris")
    school.post(school.ben, "Not mine", tags="france", into=[school.project])

    def found(**filters):
        return listed(ana.get("/library/", filters))

    every_filter = {
        "q": "not",
        "scope": "all",
        "tag": "france",
        "type": "topic",
        "activity": school.project.pk,
    }
    assert found(**every_filter) == ["Not mine"]
    assert found(tag="paris") == ["Prince", "City"]
    assert found(tag="person:paris") == found(type="person") == ["Prince"]
    assert found(tag=["paris", "france"]) == found(activity=school.team.root.pk) == ["City"]


def test_others_count_only_the_posts_that_they_see(school):
    for audience in ["activity"] * 2 + ["private"] * 5:
        post = school.post(school.ana, tags="lava", audience=audience, into=[school.project])
    ben = school.browser(school.ben)

    for thing in (school.ana, school.project, post.taggings.get().tag):
        assert "2 posts" in ben.get(thing.get_absolute_url()).text
    assert ben.get("/activities/").context["counts"] == {school.project.pk: 2}


def test_users_text_stays_text(ana, school):
    text = '<script>alert("x")</script>'
    activity = add_activity(user=school.ana, name=text, description=text)
    school.ana.name = text
    school.ana.save()
    post = school.post(
        school.ana, text, url='https://e.org/"><script>', note=text, tags=text, into=[activity]
    )
    school.publish(text + " too", tags=text)
    current = school.explore(school.ana, topic=text)

    things = (post, activity, school.ana, school.team, post.taggings.get().tag, current, current.exploration)
    urls = [
        "/",
        "/library/",
        "/tags/complete/?q=<",
        f"/posts/{post.pk}/edit/",
        f"/library/?q={text}&tag={text}",
    ]
    for url in urls + [thing.get_absolute_url() for thing in things]:
        page = ana.get(url).text
        assert "&lt;script&gt;" in page, url
        assert "<script>" not in page, url


@pytest.mark.parametrize("action", ["post_delete", "post_unfile", "activity_delete", "group_delete"])
def test_deleting_can_be_undone_also_after_a_double_click(ana, school, action):
    post = school.post(school.ana, into=[school.project])
    arguments = {"post": [post.pk], "activity": [school.project.pk], "group": [school.team.pk]}[
        action.split("_")[0]
    ]
    url = reverse(action, args=arguments + [school.project.pk] * (action == "post_unfile"))

    ana.post(url, follow=True)
    page = ana.post(url, follow=True)
    assert not Post.objects.visible_to(school.ben)

    assert undo(ana, page).status_code == 200
    assert list(Post.objects.visible_to(school.ben)) == [post]


def test_moving_an_activity_under_itself_is_explained(ana, school):
    part = add_activity(user=school.ana, name="Part", parent=school.project)

    page = ana.post(f"/activities/{school.project.pk}/move/", {"parent": part.pk})

    assert "cannot be moved under itself" in page.text
    assert Activity.objects.get(pk=school.project.pk).parent == school.team.root


@pytest.mark.parametrize(
    ("url", "form", "model"),
    [
        ("/posts/new/", FORM, Post),
        ("/activities/new/", {"name": "New"}, Activity),
        ("/groups/new/", {"name": "New"}, Activity),
        ("/explore/begin/", {"topic": "lava", "submission": "abc"}, Exploration),
    ],
)
def test_a_double_submit_makes_one_and_leads_to_it(ana, url, form, model):
    before = model.objects.count()

    first, second = ana.post(url, form), ana.post(url, form)

    assert first.url == second.url
    assert model.objects.count() == before + 1


def test_a_round_is_rated_without_javascript(ana, school):
    for n in range(12):
        school.publish(f"Lava {n}")
    first = school.explore(school.ana, topic="lava")
    [field, *_] = re.findall(r'name="(stars-\d+)"', ana.get(first.get_absolute_url()).text)

    refused = ana.post(f"/rounds/{first.pk}/finish/", {field: 6}, follow=True)
    waiting = ana.post(f"/rounds/{first.pk}/finish/", {field: 5}, follow=True)

    assert "less than or equal to 5" in notices(refused)[0]
    assert waiting.context["round"].number == 2
    assert '<noscript><meta http-equiv="refresh"' in waiting.text


def sign_in(school, visitor, page):
    school.ana.set_password("correct horse")
    school.ana.save()
    form = {"login": "ana", "password": "correct horse", "next": page.context["redirect_field_value"]}
    return visitor.post("/accounts/login/", form, follow=True)


@pytest.mark.parametrize(("typist", "is_kept"), [("ana", True), ("ben", False)])
def test_a_form_sent_after_the_session_expired_is_kept_for_whoever_typed_it(school, typist, is_kept):
    visitor = Client()

    page = visitor.post("/posts/new/", {**FORM, "typed_by": getattr(school, typist).pk}, follow=True)

    assert "Your session has expired" in page.text
    assert ("A long note" in sign_in(school, visitor, page).text) is is_kept
    assert not Post.objects.exists()


def test_a_link_shared_from_a_phone_is_in_the_form_after_signing_in(school):
    visitor = Client()

    page = visitor.get("/posts/new/", {"url": "", "text": "Look https://e.org/a"}, follow=True)

    assert 'value="https://e.org/a"' in sign_in(school, visitor, page).text


def test_htmx_is_sent_to_sign_in_and_back_to_the_whole_page(db):
    response = Client().post(
        "/rounds/7/rate/", headers={"HX-Request": "true", "Referer": "http://testserver/rounds/7/"}
    )

    assert response["HX-Redirect"] == "/accounts/login/?next=/rounds/7/"


def test_a_stale_form_is_explained(school):
    response = school.browser(school.ana, enforce_csrf_checks=True).post("/posts/new/", FORM)

    assert response.status_code == 403
    assert "out of date" in response.text


def test_redirects_stay_on_this_site(ana, school):
    post = school.post(school.ana)

    edited = ana.post(f"/posts/{post.pk}/edit/", {**FORM, "next": "https://elsewhere.example/"})
    restored = ana.post(f"/posts/{post.pk}/restore/", headers={"Referer": "https://elsewhere.example/"})

    assert edited.url.startswith("/resources/")
    assert restored.url == "/"


@pytest.mark.parametrize(
    "url",
    [
        f"/resources/{10**30}/",
        f"/activities/{10**30}/",
        f"/rounds/{10**30}/",
        "/library/?activity=x",
        "/library/?q=%00",
        "/library/?page=-1&tag=%00",
        "/library/?tag=" + "x" * 5000,
        "/posts/new/?url=%00&activity=%C2%B2",
        "/tags/complete/?q=%00%22",
    ],
)
def test_odd_addresses_are_no_server_error(ana, url):
    assert ana.get(url).status_code in (200, 400, 404)


def test_a_move_that_lets_people_in_names_them_first_and_can_be_taken_back(school):
    ben, diary = school.browser(school.ben), add_activity(user=school.ben, name="Diary")
    school.post(school.ben, into=[diary])
    url, form = f"/activities/{diary.pk}/move/", {"parent": school.project.pk}

    assert "Team will see this activity" in ben.post(url, form).text
    assert not Post.objects.visible_to(school.ana)
    ben.post(url, {**form, "confirmed": school.project.pk})
    assert Post.objects.visible_to(school.ana)
    ben.post(url, {"parent": ""})
    assert not Post.objects.visible_to(school.ana)


def test_asking_to_be_friends_reveals_nothing_until_it_is_accepted(ana, school):
    eve = school.user("eve")

    page = ana.post("/friends/ask/", {"username": "eve"}, headers={"Referer": "/people/"}, follow=True)

    assert ("eve" in page.text, "Eve" in page.text) == (True, False)
    assert ana.get(eve.get_absolute_url()).status_code == 404
    school.browser(eve).post("/friends/ask/", {"username": "ana"})
    assert "Eve" in ana.get(eve.get_absolute_url()).text


def test_removing_a_member_twice_is_no_error(ana, school):
    url = f"/memberships/{school.ben.memberships.get().pk}/end/"

    assert [ana.post(url, follow=True).status_code for _ in range(2)] == [200, 200]


def test_an_imported_text_is_shown_in_the_form_and_can_be_removed(ana, school):
    post = school.post(school.ana, text="细胞分裂" * 200)
    url = f"/posts/{post.pk}/edit/"

    ana.post(url, FORM)
    assert "细胞分裂" in ana.get(url).text
    ana.post(url, {**FORM, "drop_text": "on"})
    assert Post.objects.values_list("excerpt", "texts").get() == ("", None)
