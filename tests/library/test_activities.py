import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from crokodil.accounts.memberships import end_membership, make_manager
from crokodil.library import access, activities
from crokodil.library.activities import add_activity, delete_activity, move_activity
from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.library.paths import PathFinder


def paths(user):
    return [path for _, path in Forest.visible_to(user).choices()]


def test_adding_the_same_activity_twice_makes_one(school):
    assert add_activity(user=school.ben, name=" project ", parent=school.team.root) == school.project


@pytest.mark.parametrize("levels_down", [0, 1, 2])
def test_an_activity_cannot_be_moved_under_itself(school, levels_down):
    target = school.project
    for _ in range(levels_down):
        target = add_activity(user=school.ana, name="Part", parent=target)
    before = paths(school.ana)

    with pytest.raises(ValidationError, match="under itself"):
        move_activity(user=school.ana, activity=school.project, parent=target)
    assert paths(school.ana) == before


def test_a_member_rearranges_the_tree_but_cannot_change_who_sees_it(school):
    plain, guests = (
        add_activity(user=school.ana, name=name, parent=school.team.root) for name in ("Plain", "Guests")
    )
    activities.share_activity(user=school.ana, activity=guests, recipient=school.cy)

    move_activity(user=school.ben, activity=school.project, parent=plain)
    for elsewhere in (guests, None, add_activity(user=school.ben, name="Ben's")):
        with pytest.raises(ValidationError, match="change who sees"):
            move_activity(user=school.ben, activity=school.project, parent=elsewhere)

    assert "Team › Plain › Project" in paths(school.ana)
    move_activity(user=school.ana, activity=school.project, parent=guests)
    assert paths(school.cy) == ["Guests", "Guests › Project"]


def test_an_own_activity_moved_into_a_group_becomes_the_groups(school):
    own = add_activity(user=school.ben, name="Idea")

    move_activity(user=school.ben, activity=own, parent=school.project)

    assert access.holder_of(own) == school.team


def test_renaming_refuses_a_name_that_a_sibling_has(school):
    other = add_activity(user=school.ana, name="Other", parent=school.team.root)

    with pytest.raises(ValidationError, match="already an activity"):
        activities.describe_activity(user=school.ana, activity=other, name="PROJECT", description="")


def test_a_member_may_delete_their_branch_until_it_holds_somebody_elses_work(school):
    branch = add_activity(user=school.ben, name="Mine", parent=school.project)
    school.post(school.ben, into=[branch])
    school.post(school.ana, into=[branch], audience="private")
    assert activities.may_delete(school.ben, branch)

    school.post(school.ana, into=[branch])
    with pytest.raises(PermissionDenied):
        delete_activity(user=school.ben, activity=branch)


def test_restoring_a_branch_leaves_out_what_was_deleted_before_it(school):
    old, kept = (add_activity(user=school.ana, name=name, parent=school.project) for name in ("Old", "Kept"))
    delete_activity(user=school.ana, activity=old)
    delete_activity(user=school.ana, activity=school.project)

    activities.restore_branch(activities.restorable_by(school.ana).get())

    assert paths(school.ana) == ["Team", "Team › Project", f"Team › Project › {kept}"]
    assert list(activities.restorable_by(school.ana)) == [old]


def test_the_deepest_tree_can_be_shown_and_grows_no_deeper(school):
    deepest = PathFinder(school.ana, own_only=True).find(("Level",) * Activity.MAX_DEPTH)

    assert school.browser(school.ana).get(deepest.get_absolute_url()).status_code == 200
    with pytest.raises(ValidationError, match="levels deep"):
        add_activity(user=school.ana, name="More", parent=deepest)
    with pytest.raises(ValidationError, match="levels deep"):
        move_activity(user=school.ana, activity=school.project, parent=deepest)


def test_the_last_manager_can_leave_only_after_naming_another(school):
    with pytest.raises(ValidationError, match="needs a manager"):
        end_membership(user=school.ana, membership=school.ana.memberships.get())

    make_manager(user=school.ana, membership=school.ben.memberships.get())
    end_membership(user=school.ana, membership=school.ana.memberships.get())

    assert paths(school.ana) == []
    assert activities.manages(school.ben, school.project)


def test_a_member_cannot_bring_a_guest_in_by_moving_a_shared_activity(school):
    own = add_activity(user=school.ben, name="With a guest")
    activities.share_activity(user=school.ben, activity=own, recipient=school.dee)

    with pytest.raises(ValidationError, match="Stop sharing it first"):
        move_activity(user=school.ben, activity=own, parent=school.project)


def test_a_guest_cannot_probe_for_the_names_of_hidden_activities(school):
    add_activity(user=school.ana, name="Therapy")
    trip = add_activity(user=school.ana, name="Trip")
    activities.share_activity(user=school.ana, activity=trip, recipient=school.cy)

    for name in ("Therapy", "Anything"):
        with pytest.raises(ValidationError, match="Only those who shared"):
            activities.describe_activity(user=school.cy, activity=trip, name=name, description="")


def test_a_member_cannot_restore_what_a_manager_deleted(school):
    first, second = (add_activity(user=school.ben, name=name, parent=school.project) for name in "AB")

    delete_activity(user=school.ana, activity=first)
    delete_activity(user=school.ben, activity=second)

    assert list(activities.restorable_by(school.ben)) == [second]
