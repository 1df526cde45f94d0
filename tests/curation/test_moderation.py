"""Posts that an admin edits or deletes in the admin site."""

import pytest
from django.urls import reverse

from crokodil.curation import reports
from crokodil.curation.models import Deed, Report
from crokodil.library.models import Post, PublicChange
from crokodil.usage.actions import amend_post
from tests.people.test_privacy import told
from tests.tabs import Tab


def logged():
    return list(Deed.objects.order_by("pk").values_list("actor_name", "action", "posts"))


def form_for(desk, post):
    return Tab(desk.browser, reverse("admin:library_post_change", args=[post.pk]), "note")


def test_an_edit_is_told_and_logged_unless_it_changes_nothing(school, desk):
    post = school.publish("Lava", note="Hot\nrock", tags="rock")

    form_for(desk, post).send()
    assert (told(school, school.dee), logged()) == ([], [])

    form_for(desk, post).send(title="Magma")
    assert (told(school, school.dee), logged()) == (
        ["An admin has edited “Magma”."],
        [("root", "edit_post", 1)],
    )


def test_an_edit_keeps_what_the_owner_has_changed_meanwhile(school, desk):
    post = school.publish("Lava", into=[school.klass(school.dee).root])
    stale = form_for(desk, post)
    amend_post(post, note="Mine", audience="activity")

    stale.send(title="Magma")

    assert Post.objects.values_list("title", "note", "audience").get() == ("Magma", "Mine", "activity")


def test_an_admins_words_are_tidied_like_anybodys(school, desk):
    wrapped = "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fe.org%2Fa&data=root%40e.org"

    form_for(desk, school.publish("Lava")).send(title=wrapped, note=f"See\n{wrapped}")

    assert Post.objects.values_list("title", "note").get() == ("https://e.org/a", "See\nhttps://e.org/a")


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_deletion_is_told_and_logged_and_settles_its_reports(school, desk, in_bulk):
    post = school.publish("Rude", url="https://e.org/a")
    reports.report_post(reporter=school.ana, post=post, reason="spam")
    PublicChange.objects.all().delete()

    chosen = {"action": "delete_selected", "_selected_action": post.pk}
    url = reverse(
        "admin:library_post_changelist" if in_bulk else "admin:library_post_delete",
        args=[] if in_bulk else [post.pk],
    )
    desk.browser.post(url, chosen | {"post": "yes"})

    assert not Post.objects.exists()
    assert told(school, school.dee) == ["An admin has deleted your post of e.org/a."]
    assert logged() == [("root", "delete_posts", 1)]
    assert Report.objects.values_list("title", "state").get() == ("Rude", "deleted")
    assert PublicChange.objects.filter(post_id=post.pk).exists()


@pytest.mark.parametrize(("model", "thing"), [("library_activity", "project"), ("accounts_group", "team")])
def test_deleting_an_activity_or_a_group_tells_those_who_filed_there(school, desk, model, thing):
    for title, audience in (("Diary", "private"), ("Lava", "activity")):
        school.post(school.ben, title, into=[school.project], audience=audience)
    url = reverse(f"admin:{model}_delete", args=[getattr(school, thing).pk])

    question = desk.browser.get(url)
    desk.browser.post(url, {"post": "yes"})

    assert dict(question.context["model_count"])["filings"] == 1
    assert "Diary" not in question.text
    assert "An admin has deleted an activity in which you had filed" in told(school, school.ben)[0]
    assert logged() == [("root", "unfile_posts", 1)]
    assert school.ben.posts.live().count() == 2
