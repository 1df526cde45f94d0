"""Two people who change one tree at the same moment."""

from datetime import timedelta

import pytest
from django.utils import timezone

from crokodil.library import trash
from crokodil.library.activities import add_activity, delete_activity
from crokodil.library.models import Activity
from tests.races import race

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def ana(school):
    return school.api(school.ana)


@pytest.fixture
def ben(school):
    return school.api(school.ben)


def _url(activity, action=""):
    return f"/api/v1/activities/{activity.pk}/{action}"


def _names(parent):
    return sorted(parent.children.live().values_list("name", flat=True))


@pytest.mark.parametrize("deleted_first", [True, False])
@pytest.mark.parametrize("arrival", ["move", "add", "path", "restore"])
def test_nothing_live_ends_up_in_a_deleted_activity(school, ana, ben, arrival, deleted_first):
    branch = add_activity(user=school.ben, name="Branch", parent=school.team.root)
    old = add_activity(user=school.ben, name="Old", parent=school.project)
    delete_activity(user=school.ben, activity=old)
    place, link = {"parent": school.project.pk}, {"url": "https://e.org"}
    arrive = {
        "move": lambda: ben.post(_url(branch, "move/"), place),
        "add": lambda: ben.post("/api/v1/activities/", {"name": "Part", **place}),
        "path": lambda: ben.post("/api/v1/posts/", {"activities": [["Team", "Project", "Part"]], **link}),
        "restore": lambda: ben.post(_url(old, "restore/")),
    }[arrival]
    calls = [lambda: ana.delete(_url(school.project)), arrive]

    race(*(calls if deleted_first else calls[::-1]), head_start=0.05)

    live = set(Activity.objects.live())
    assert school.project not in live
    Activity.objects.exclude(deleted_at=None).update(deleted_at=timezone.now() - timedelta(days=99))
    trash.remove_expired()
    assert set(Activity.objects.all()) == live


def test_a_part_added_while_the_group_is_deleted_goes_with_it(school, ana, ben):
    race(
        lambda: ben.post("/api/v1/activities/", {"name": "Part", "parent": school.project.pk}),
        lambda: ana.delete(f"/api/v1/groups/{school.team.pk}/"),
        head_start=0.05,
    )

    assert not Activity.objects.live()


def test_renaming_a_group_while_it_is_deleted_is_no_deadlock(school, ana):
    browser = school.browser(school.ana)

    renamed, deleted = race(
        lambda: browser.post(f"/groups/{school.team.pk}/rename/", {"name": "Crew"}),
        lambda: ana.delete(f"/api/v1/groups/{school.team.pk}/"),
    )

    assert (renamed.status_code, deleted.status_code) == (302, 204)
    assert not Activity.objects.live()


def _renaming(school, user, activity):
    browser = school.browser(user)
    return lambda: browser.post(f"/activities/{activity.pk}/edit/", {"name": "Lava"})


@pytest.mark.parametrize("other_way", ["rename", "add", "move"])
def test_two_siblings_never_get_one_name(school, ben, other_way):
    first, second = (add_activity(user=school.ana, name=name, parent=school.project) for name in "AB")
    outside, place = add_activity(user=school.ana, name="Lava", parent=school.team.root), school.project.pk
    other = {
        "rename": _renaming(school, school.ben, second),
        "add": lambda: ben.post("/api/v1/activities/", {"name": "Lava", "parent": place}),
        "move": lambda: ben.post(_url(outside, "move/"), {"parent": place}),
    }[other_way]

    race(_renaming(school, school.ana, first), other)

    assert _names(school.project).count("Lava") == 1


def test_two_top_level_activities_never_get_one_name(school):
    tops = [add_activity(user=school.ana, name=name) for name in "AB"]

    race(*(_renaming(school, school.ana, top) for top in tops))

    assert Activity.objects.filter(name="Lava").count() == 1


def test_a_name_and_a_description_sent_at_once_are_both_kept(school, ana, ben):
    race(
        lambda: ana.patch(_url(school.project), {"name": "Lava"}),
        lambda: ben.patch(_url(school.project), {"description": "Why?"}),
    )

    assert Activity.objects.filter(name="Lava", description="Why?")
