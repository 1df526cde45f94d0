"""A message says what happened, also after a second click or from an old tab."""

import pytest
from django.urls import reverse

from crokodil.library.posts import delete_post
from crokodil.teaching import material
from tests.school import notices


def said(school, user, url, form=None):
    return notices(school.browser(user).post(url, form, follow=True))


@pytest.mark.parametrize(
    ("action", "first", "second"),
    [
        ("delete", "Deleted “Lava”.", "“Lava” was deleted already."),
        ("file/{root}", "Filed “Lava” in “Team”.", "“Lava” was in “Team” already."),
        (
            "unfile/{project}",
            "Took “Lava” out of “Project”. It is still in your library.",
            "“Lava” was not in “Project”.",
        ),
    ],
)
def test_doing_something_to_a_post_twice_is_reported_once(school, action, first, second):
    post = school.post(school.ana, "Lava", into=[school.project])
    url = f"/posts/{post.pk}/{action.format(root=school.team.root.pk, project=school.project.pk)}/"

    assert [said(school, school.ana, url) for _ in range(2)] == [[first], [second]]


def test_restoring_a_post_twice_is_reported_once(school):
    delete_post(post := school.post(school.ana, "Lava"))

    first, second = (said(school, school.ana, f"/posts/{post.pk}/restore/") for _ in range(2))

    assert (first, second) == (["Restored “Lava”."], ["“Lava” is in your library already."])


def test_saving_a_found_link_twice_is_reported_once(school):
    url = f"/resources/{school.publish('Lava').resource_id}/save/"

    first, second = (said(school, school.ana, url) for _ in range(2))

    assert (first, second) == (["Saved “Lava”."], ["“Lava” is in your library already."])


def test_renaming_a_tag_counts_the_posts_that_changed(school):
    post, _other, gone = (school.post(school.ana, tags=tags) for tags in ("lava", "lava", "lava, ash"))
    delete_post(gone)
    lava, ash = (f"/tags/{tagging.tag_id}/rename/" for tagging in gone.taggings.order_by("pk"))

    assert said(school, school.ana, lava, {"to": "lava"}) == ["Your posts have that tag already."]
    assert said(school, school.ana, lava, {"to": "Magma"}) == ["2 posts of yours are now tagged “Magma”."]
    assert said(school, school.ana, ash, {"to": "dust"}) == ["None of your posts has that tag any more."]
    assert post.taggings.get().label == "Magma"


def test_keeping_liked_links_counts_only_those_that_were_not_kept_yet(school):
    for number in range(3):
        school.publish(f"Lava {number}", tags="lava")
    current = school.explore(school.ana, topic="lava")
    school.rate(current, {"Lava 0": 5, "Lava 1": 5}, more=False)
    items = list(current.items.filter(stars=5).values_list("pk", flat=True))
    url = current.exploration.get_absolute_url()

    told = [said(school, school.ana, url, {"items": chosen}) for chosen in (items[:1], items, items)]

    assert told == [["Saved 1 link."], ["Saved 1 link."], ["You have saved those links already."]]


def test_the_class_is_not_said_to_see_a_post_that_is_hidden_twice_over(school):
    group = school.klass(school.ana)
    post = school.post(school.ana, into=[group.root])
    hidings = [
        material.hide(teacher=school.tess, post=post, groups=[group], whole_link=w) for w in (False, True)
    ]

    first, second = (said(school, school.tess, reverse("hiding_end", args=[one.pk])) for [one] in hidings)

    assert first == ["That is undone, but the class still does not see it."]
    assert second == ["The class sees it again."]


def test_moving_an_activity_to_where_it_is_says_so(school):
    url = f"/activities/{school.project.pk}/move/"

    assert said(school, school.ana, url, {"parent": school.team.root.pk}) == ["“Project” is there already."]


def test_a_build_that_is_over_is_not_said_to_be_stopped(school):
    admin = school.user("root", admin=True)

    assert said(school, admin, reverse("knowledge_stop")) == ["No build was running."]
