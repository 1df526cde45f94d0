"""Adding what is there already says so, and drops nothing that was typed."""

import pytest

from crokodil.accounts.models import Group
from crokodil.library.activities import add_activity, share_activity
from crokodil.library.groups import add_part
from crokodil.library.models import Activity
from tests.school import notices
from tests.tabs import Tab

URL = "https://e.org/lava"


@pytest.fixture
def ana(school):
    return school.browser(school.ana)


def test_a_new_activity_with_a_name_in_use_keeps_its_description_in_the_form(ana, school):
    tab = Tab(ana, "/activities/new/", "description")

    tab.send(name="project", description="About lava", parent=school.team.root.pk)

    assert "already an activity called “Project”" in tab.text
    tab.send(name="Lava")
    assert Activity.objects.get(name="Lava").description == "About lava"


@pytest.mark.parametrize(("url", "name"), [("/activities/new/", "Trip"), ("/groups/new/", "Team")])
def test_an_old_one_is_never_opened_silently(ana, school, url, name):
    add_activity(user=school.ana, name="Trip")

    known, new = (notices(ana.post(url, {"name": each}, follow=True)) for each in (name, "Other"))

    assert ("already" in known[0], new) == (True, [])


def test_a_groups_name_is_in_use_in_any_case(school):
    group, tess = school.klass(school.ana, name="Öko"), school.browser(school.tess)
    red, blue = (add_part(user=school.tess, whole=group, name=name) for name in ("Red", "Blue"))

    tess.post("/groups/new/", {"name": "öko"})
    tess.post(f"/classes/{group.pk}/copy/", {"name": "ÖKO"})
    tess.post(f"/classes/{group.pk}/groups/new/", {"name": "red"})
    tess.post(f"/groups/{blue.pk}/rename/", {"name": "RED"})
    tess.post(f"/groups/{red.pk}/rename/", {"name": "rED"})

    assert sorted(each.name for each in Group.objects.of(school.tess)) == ["Blue", "rED", "Öko"]


@pytest.mark.parametrize("path", ["activities", "groups"])
def test_the_api_says_whether_it_made_one(school, path):
    answers = [school.api(school.ana).post(f"/api/v1/{path}/", {"name": "Lava"}) for _ in range(2)]

    assert [answer.status_code for answer in answers] == [201, 200]
    assert answers[0].json()["id"] == answers[1].json()["id"]


def test_the_api_refuses_to_drop_a_description(school):
    add_activity(user=school.ana, name="Lava", description="Old")

    answer = school.api(school.ana).post("/api/v1/activities/", {"name": "Lava", "description": "New"})

    assert (answer.status_code, "another name" in answer.json()["detail"]) == (400, True)


def test_saving_a_known_link_offers_the_typed_title_and_audience(ana, school):
    post = school.post(school.ana, "Old title", url=URL, audience="private")
    tab = Tab(ana, "/posts/new/", "note")

    [told] = notices(tab.send(url=URL, title="New title", audience="everyone"))

    assert "Its title was “Old title”. It was for “Only me”, and will be for “Everyone”." in told
    tab.send()
    post.refresh_from_db()
    assert (post.title, post.audience) == ("New title", "everyone")


def test_a_wider_audience_that_would_show_an_old_note_is_asked_for_again(ana, school):
    school.post(school.ana, url=URL, note="A secret", audience="private")
    tab = Tab(ana, "/posts/new/", "note")

    [told] = notices(tab.send(url=URL, audience="everyone"))

    assert (tab.fields["audience"], "choose “Everyone” again" in told) == ("private", True)


@pytest.mark.parametrize(("is_found", "offered"), [(False, "private"), (True, "activity")])
def test_so_is_one_that_would_show_an_old_title_unless_it_is_the_pages_own(ana, school, is_found, offered):
    school.post(school.ana, "My appointment", url=URL, audience="private")
    school.ana.posts.update(title_found=is_found)
    tab = Tab(ana, "/posts/new/", "note")

    tab.send(url=URL, activities=[school.project.pk])

    assert tab.fields["audience"] == offered


def test_saving_a_link_unchanged_a_day_later_does_not_say_saved(ana, school):
    post = school.post(school.ana, "Lava", url=URL)
    school.ana.posts.update(saved_at=post.saved_at.replace(year=2020))

    page = ana.post("/posts/new/", {"url": URL, "audience": "activity"}, follow=True)

    assert notices(page) == ["“Lava” was in your library already, just like this."]


def test_a_groups_page_has_the_trees_that_are_shared_with_it(school):
    trip, diary = (add_activity(user=school.ana, name=name) for name in ("Trip", "Diary"))
    share_activity(user=school.ana, activity=trip, recipient=school.team)
    school.post(school.ana, "Train times", into=[add_activity(user=school.ana, name="Travel", parent=trip)])
    school.post(school.ana, "Thoughts", into=[diary])

    for member in (school.ana, school.ben):
        page = school.browser(member).get(school.team.get_absolute_url()).context

        assert [row.activity.name for row in page["outline"]] == ["Team", "Project", "Trip", "Travel"]
        assert [post.title for post in page["page"]] == ["Train times"]
