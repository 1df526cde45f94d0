"""The migration of trees that were left in a state that the services do not allow."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from crokodil.library import groups, trash
from crokodil.library.activities import add_activity, share_activity
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post, Share

migration = import_module("crokodil.library.migrations.0008_mend_trees")


def paths(user):
    return {path for _, path in Forest.visible_to(user).choices()}


@pytest.mark.parametrize(("in_team", "path"), [(True, "Team › Live"), (False, "Live")])
def test_a_live_activity_below_a_deleted_one_outlasts_the_purge(school, in_team, path):
    gone = add_activity(user=school.ana, name="Gone", parent=school.team.root if in_team else None)
    share_activity(user=school.ana, activity=gone, recipient=school.cy)
    add_activity(user=school.ana, name="Live", parent=gone)
    Activity.objects.filter(pk=gone.pk).update(deleted_at=timezone.now() - timedelta(days=99))

    migration.rescue_live_parts(apps, None)
    trash.remove_expired()

    assert (path in paths(school.ana), paths(school.cy), paths(school.dee)) == (True, {"Live"}, set())


def test_a_live_activity_in_a_deleted_group_comes_back_with_it(school):
    groups.delete_group(user=school.ana, group=school.team)
    Activity.objects.create(name="Late", parent=school.project)

    migration.rescue_live_parts(apps, None)

    assert not Activity.objects.live()
    groups.restore_group(user=school.ana, group=school.team)
    assert "Team › Project › Late" in paths(school.ben)


@pytest.mark.parametrize("ben_still_sees_it", [False, True])
def test_a_members_post_in_a_branch_that_was_moved_out_and_shared_is_taken_out(school, ben_still_sees_it):
    part = add_activity(user=school.ana, name="Part", parent=school.project)
    anas, bens = (school.post(person, into=[part]) for person in (school.ana, school.ben))
    Activity.objects.filter(pk=school.project.pk).update(parent=None, owner=school.ana)
    Share.objects.create(activity=school.project, user=school.cy)
    if ben_still_sees_it:
        Share.objects.create(activity=school.project, group=school.team)

    migration.unfile_posts_moved_out(apps, None)

    assert set(Post.objects.visible_to(school.cy)) == ({anas, bens} if ben_still_sees_it else {anas})
    assert bens in Post.objects.visible_to(school.ben)


@pytest.mark.parametrize("change", ["moved to 9c", "9b is deleted"])
def test_a_post_that_was_filed_for_a_class_in_its_teachers_tree_stays(school, change):
    old, _new = (school.klass(school.ben, name=name) for name in ("9b", "9c"))
    unit = add_activity(user=school.tess, name="Unit")
    share_activity(user=school.tess, activity=unit, recipient=old)
    post = school.post(school.ben, into=[unit])
    if change == "9b is deleted":
        groups.delete_group(user=school.tess, group=old)
        school.ben.events.all().delete()
    else:
        old.memberships.filter(user=school.ben).delete()

    migration.unfile_posts_moved_out(apps, None)

    assert post.filings.get().activity == unit
