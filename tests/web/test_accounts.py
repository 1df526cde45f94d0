import pytest
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse

from crokodil.accounts.credentials import replace_token
from crokodil.accounts.memberships import replace_join_link
from crokodil.accounts.models import Group, Site, User
from crokodil.demo.loader import load_demo
from crokodil.library.models import Post
from crokodil.operations.first_run import issue_setup_token
from crokodil.recommendations import lists

SIGNUP = {"username": "Newbie", "name": "New Bie", "password1": "correct horse", "password2": "correct horse"}
SETUP = {"username": "root", "password": "correct horse", "starter": "on"}


def test_sign_up_needs_a_working_join_link_and_joins_its_group(school):
    school.team.memberships.filter(user=school.ana).update(role="teacher")
    uninvited, invited, too_late = Client(), Client(), Client()
    for visitor in (invited, too_late):
        visitor.get(f"/join/{school.team.join_code}/")

    assert "By invitation" in uninvited.post("/accounts/signup/", SIGNUP).text
    assert "Hello, New Bie" in invited.post("/accounts/signup/", SIGNUP, follow=True).text
    replace_join_link(user=school.ana, group=school.team)
    assert "By invitation" in too_late.post("/accounts/signup/", {**SIGNUP, "username": "late"}).text
    assert list(Group.objects.of(User.objects.get(username="Newbie"))) == [school.team]


def test_the_admin_can_open_sign_up(school, client):
    Site.objects.update_or_create(pk=1, defaults={"signup": "open"})

    assert "already exists" in client.post("/accounts/signup/", {**SIGNUP, "username": "ANA"}).text
    assert "Hello, New Bie" in client.post("/accounts/signup/", SIGNUP, follow=True).text


def test_guessing_locks_that_account_but_not_a_classmates(school, client):
    for name in ("eve", "fay"):
        school.user(name, password="correct horse")
    for _ in range(5):
        client.post("/accounts/login/", {"login": "eve", "password": "guess"})

    assert (
        "Too many failed"
        in client.post("/accounts/login/", {"login": "eve", "password": "correct horse"}).text
    )
    assert client.post("/accounts/login/", {"login": "fay", "password": "correct horse"}).status_code == 302


def test_the_set_up_link_makes_one_admin_and_the_catalogue_but_no_demo_account(db, client):
    old, token = issue_setup_token(), issue_setup_token()
    assert client.post(f"/setup/{old}/", SETUP).status_code == 404
    assert "too common" in client.post(f"/setup/{token}/", {**SETUP, "password": "password"}).text

    assert "Your site is ready" in client.post(f"/setup/{token}/", SETUP, follow=True).text

    assert Client().post(f"/setup/{token}/", {**SETUP, "username": "second"}).status_code == 404
    assert list(User.objects.people().values_list("username", "is_superuser")) == [("root", True)]
    assert Post.objects.public().count() == 150
    assert issue_setup_token() == ""
    assert "demo" not in Client().get("/accounts/login/").text.lower()


def test_the_demo_loads_once_says_what_it_is_and_offers_its_accounts(db, client):
    load_demo()
    posts = Post.objects.count()
    load_demo()

    page = client.get("/accounts/login/")
    assert "This is a demo" in page.text
    for person in page.context["demo_people"]:
        home = Client().post("/accounts/demo/", {"username": person.username}, follow=True)
        assert f"Hello, {person.name}" in home.text
        assert len(lists.for_you(home.context["user"])) == 10
    assert Post.objects.count() == posts
    assert issue_setup_token() == ""


def test_the_demo_refuses_a_real_site(school):
    with pytest.raises(ValidationError, match="real site"):
        load_demo()
    assert not Site.current().is_demo


def test_an_admins_edit_of_a_post_reaches_search_and_recommendations(school):
    post = school.publish("Spam")
    school.post(school.ana, "Lava")
    root = school.browser(school.user("root", admin=True))

    root.post(
        f"/admin/library/post/{post.pk}/change/", {"title": "Lava", "audience": "everyone", "tags": "rock"}
    )

    assert Post.objects.filter(search_entry__tags__contains="rock").get() == post
    assert lists.for_you(school.ana)[0].reasons == ["Shares the word “lava” with “Lava” from your library."]


def test_an_admin_deletes_a_tag_only_with_its_posts(school):
    post = school.publish(tags="spam")
    root = school.browser(school.user("root", admin=True))

    assert (
        root.post(f"/admin/library/tag/{post.taggings.get().tag_id}/delete/", {"post": "yes"}).status_code
        == 403
    )
    root.post(f"/admin/library/post/{post.pk}/delete/", {"post": "yes"})
    assert not Post.objects.exists()


def test_the_admin_site_shows_nothing_private_and_widens_no_audience(school):
    school.post(school.ana, "Diary", tags="diary", text="Diary", into=[school.project], audience="private")
    school.upload(school.ana, "diary.txt", b"Diary", audience="private")
    school.explore(school.ana, topic="diary")
    shared, token = school.post(school.ana, "Lava", into=[school.project]), replace_token(school.ana)
    root = school.browser(school.user("root", admin=True))

    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        urls = [reverse(f"{name}_change", args=[row.pk]) for row in model._default_manager.all()[:3]]
        for url in (reverse(f"{name}_changelist"), *urls):
            text = root.get(url).text.lower()
            assert "diary" not in text, url
            assert token.key not in text, url
    page = root.post(reverse("admin:library_post_change", args=[shared.pk]), {"audience": "everyone"})
    assert "Only its owner can show" in page.text
