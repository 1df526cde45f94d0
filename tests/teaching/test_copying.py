"""A class for next term."""

import pytest
from django.urls import reverse

from crokodil.accounts.memberships import make_manager
from crokodil.accounts.models import Group
from crokodil.library.activities import add_activity, describe_activity, share_activity
from crokodil.library.groups import add_part
from crokodil.library.models import Filing
from crokodil.teaching import goals, material
from tests.school import notices

COPIED = "The activities and starter links of “9b” were copied, without its learners or their work."


def pin(course, post):
    material.pin(teacher=course.tess, filing=post.filings.get(), pinned=True)
    return post


def copy(course):
    """Return the new class, and what its teacher is told beyond that it was copied."""
    browser = course.school.browser(course.tess)
    page = browser.post(reverse("class_copy", args=[course.group.pk]), {"name": "Next"}, follow=True)
    return Group.objects.get(name="Next"), [said for said in notices(page) if said != COPIED]


def pins(group):
    filings = Filing.objects.filter(pinned=True, activity__in=[group.root, *group.root.children.all()])
    return {(filing.activity.name, filing.post.url) for filing in filings}


@pytest.fixture
def tom(course):
    tom = course.school.user("tom", teacher=True)
    make_manager(user=course.tess, membership=course.group.memberships.create(user=tom))
    return tom


def test_a_goal_leads_to_no_learners_post_of_last_term(course):
    essay = course.save(course.school.ana, "Ana’s essay", audience="everyone")
    [starter] = course.material("Starter", into=course.cells)
    for activity, post in ((course.lava, essay), (course.cells, starter)):
        goals.set_goal(
            teacher=course.tess, group=course.group, activity=activity, links_each=2, target=post.resource_id
        )

    group, said = copy(course)

    kept = {goal.activity.name: (goal.links_each, goal.target_id) for goal in group.goals.all()}
    assert kept == {"Lava": (2, None), "Cells": (2, starter.resource_id)}
    assert said == ["The goal of “Lava” pointed to a link that was not copied. Choose another."]


def test_pins_in_the_activities_of_learners_and_groups_move_up(course):
    school = course.school
    corner = add_activity(user=school.ana, name="Ana’s corner", parent=course.lava)
    team = add_part(user=course.tess, whole=course.group, name="Red")
    first, second, third = (
        pin(course, school.post(by, into=[place]))
        for by, place in ((course.tess, corner), (course.tess, team.root), (school.ana, course.cells))
    )

    group, said = copy(course)

    assert pins(group) == {("Lava", first.url), ("Next", second.url), ("Cells", third.url)}
    assert said == ["2 pins were in activities that were not copied. They are now in the activity above."]


def test_a_colleagues_pinned_file_is_copied_and_a_learners_is_not(course, tom):
    school = course.school
    sheet = pin(course, school.upload(tom, "sheet.txt", b"A worksheet", into=[course.lava]))
    essay = pin(course, school.upload(school.ana, "essay.txt", b"My essay", into=[course.lava]))

    group, said = copy(course)

    group.memberships.create(user=school.dee)
    assert pins(group) == {("Lava", sheet.url)}
    assert [school.browser(school.dee).get(post.url).status_code for post in (sheet, essay)] == [200, 404]
    assert said == ["1 file was left out, because a learner uploaded it."]


def test_a_pin_that_would_show_the_teachers_private_post_is_left_out_and_named(course):
    pinned = pin(course, course.save(course.school.ana))
    course.school.post(course.tess, "Answers", url=pinned.url, audience="private")

    group, [said] = copy(course)

    assert (pins(group), said.startswith("“Answers” was left out")) == (set(), True)


def test_a_pin_is_kept_if_the_teachers_own_post_says_no_more_than_the_class_saw(course):
    pinned = pin(course, course.save(course.school.ana, "Basalt"))
    course.school.post(course.tess, "Basalt", url=pinned.url)

    group, said = copy(course)

    assert (pins(group), said) == ({("Lava", pinned.url)}, [])


def test_two_activities_of_one_name_become_one_with_both_descriptions(course):
    describe_activity(user=course.tess, activity=course.lava, description="Ours")
    shared = add_activity(user=course.tess, name="Lava", description="Shared")
    share_activity(user=course.tess, activity=shared, recipient=course.group)

    group, _said = copy(course)

    assert group.root.children.get(name="Lava").description == "Ours\n\nShared"
