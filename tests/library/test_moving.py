"""Posts do not follow an activity to people whom their owners could never see there."""

import pytest

from crokodil.accounts.memberships import end_membership
from crokodil.library.activities import add_activity, end_share, move_activity, share_activity
from crokodil.library.models import Activity, Post
from tests.tabs import Tab


@pytest.fixture
def filed(school):
    """Ana's and Ben's posts in a part of the team's project."""
    part = add_activity(user=school.ben, name="Part", parent=school.project)
    return [school.post(person, into=[part]) for person in (school.ana, school.ben)]


def seen(user):
    return set(Post.objects.visible_to(user))


def places(post):
    return [filing.activity for filing in post.filings.all()]


def test_a_move_out_of_a_group_names_who_is_cut_off_first(school, filed):
    tab = Tab(school.browser(school.ana), f"/activities/{school.project.pk}/move/", "parent")

    tab.send(parent="")

    assert "Team will no longer see this activity" in tab.text
    assert school.project in Activity.objects.visible_to(school.ben)
    tab.send()
    assert school.project not in Activity.objects.visible_to(school.ben)
    assert "Ana moved an activity out of “Team”" in school.browser(school.ben).get("/notices/").text


def test_the_question_before_a_move_can_be_answered_with_no(school, filed):
    page = school.browser(school.ana).post(f"/activities/{school.project.pk}/move/", {"parent": ""})

    assert "Move it anyway" in page.text
    assert f'href="{school.project.get_absolute_url()}">Cancel<' in page.text


def test_the_api_asks_before_it_cuts_anybody_off_from_their_work(school, filed):
    ana, url = school.api(school.ana), f"/api/v1/activities/{school.project.pk}/move/"

    assert "take it away from Team" in ana.post(url, {"parent": None}).json()["detail"]
    assert ana.post(url, {"parent": None, "confirmed": True}).status_code == 200


def test_nobody_is_said_to_be_cut_off_who_keeps_a_share(school, filed):
    share_activity(user=school.ana, activity=school.project, recipient=school.ben)

    moved = school.api(school.ana).post(f"/api/v1/activities/{school.project.pk}/move/", {"parent": None})

    assert (moved.status_code, seen(school.ben)) == (200, set(filed))


def test_members_posts_stay_with_the_group_and_never_reach_an_outsider(school, filed):
    anas, bens = filed

    move_activity(user=school.ana, activity=school.project, parent=None)
    share_activity(user=school.ana, activity=school.project, recipient=school.cy)

    assert (seen(school.cy), seen(school.ana)) == ({anas}, {anas, bens})
    assert places(bens) == [school.team.root]


def test_a_move_within_the_group_leaves_every_filing_where_it_is(school, filed):
    end_membership(user=school.ana, membership=school.ben.memberships.get())
    elsewhere, before = add_activity(user=school.ana, name="Other", parent=school.team.root), places(filed[1])

    move_activity(user=school.ana, activity=school.project, parent=elsewhere)

    assert places(filed[1]) == before


def test_the_posts_of_somebody_who_has_left_are_not_shared_onwards(school, filed):
    anas, bens = filed
    end_membership(user=school.ben, membership=school.ben.memberships.get())
    tab = Tab(school.browser(school.ana), f"/activities/{school.project.pk}/share/", "recipient")
    assert "1 post here is from somebody who no longer has access" in tab.text

    tab.send(recipient=f"user-{school.cy.pk}")

    assert (seen(school.cy), seen(school.ana)) == ({anas}, {anas, bens})


def test_last_years_class_is_not_shown_to_the_next_one(school):
    old, new = school.klass(school.ben), school.klass(school.dee, name="9c")
    task = add_activity(user=school.tess, name="Task")
    share = share_activity(user=school.tess, activity=task, recipient=old)
    bens, teachers = (school.post(person, into=[task]) for person in (school.ben, school.tess))
    end_share(user=school.tess, share=share)

    share_activity(user=school.tess, activity=task, recipient=new)

    assert (seen(school.dee), seen(school.ben)) == ({teachers}, {bens})


def test_a_share_that_is_ended_and_given_again_keeps_its_recipients_posts(school):
    trip = add_activity(user=school.ana, name="Trip")
    share = share_activity(user=school.ana, activity=trip, recipient=school.cy)
    post = school.post(school.cy, into=[trip])
    end_share(user=school.ana, share=share)

    share_activity(user=school.ana, activity=trip, recipient=school.cy)

    assert places(post) == [trip]
