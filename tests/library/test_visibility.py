import pytest

from crokodil.accounts.friends import befriend, unfriend
from crokodil.accounts.memberships import end_membership, join_group
from crokodil.library.activities import (
    add_activity,
    delete_activity,
    end_share,
    restore_branch,
    share_activity,
)
from crokodil.library.faces import faces
from crokodil.library.forest import Forest
from crokodil.library.groups import delete_group, restore_group
from crokodil.library.models import Activity, Post


def sees(user, thing):
    return thing in type(thing).objects.visible_to(user)


@pytest.mark.parametrize(
    ("audience", "filed", "readers"),
    [
        ("private", True, "ana"),
        ("activity", False, "ana"),
        ("activity", True, "ana ben"),
        ("friends", False, "ana cy"),
        ("friends", True, "ana ben cy"),
        ("everyone", False, "ana ben cy dee"),
    ],
)
def test_who_sees_a_post(school, audience, filed, readers):
    post = school.post(school.ana, audience=audience, into=[school.project] if filed else [])

    people = [school.ana, school.ben, school.cy, school.dee]
    assert [user.username for user in people if sees(user, post)] == readers.split()


def test_a_friendship_counts_only_while_both_agree(school):
    post = school.post(school.dee, audience="friends")

    befriend(user=school.ben, other=school.dee)
    befriend(user=school.ben, other=school.dee)
    assert not sees(school.ben, post)
    befriend(user=school.dee, other=school.ben)
    assert sees(school.ben, post)
    unfriend(user=school.dee, other=school.ben)
    assert not sees(school.ben, post)


def test_a_share_reaches_later_children_but_not_the_parent(school):
    secret = add_activity(user=school.ana, name="Secret")
    shared = add_activity(user=school.ana, name="Shared", parent=secret)
    share = share_activity(user=school.ana, activity=shared, recipient=school.cy)
    child = add_activity(user=school.ana, name="Child", parent=shared)
    inside, above = school.post(school.ana, into=[child, secret]), school.post(school.ana, into=[secret])

    assert (sees(school.cy, inside), sees(school.cy, above)) == (True, False)
    assert Forest.visible_to(school.cy).path(child.pk) == ["Shared", "Child"]
    [shown] = Post.objects.filter(pk=inside.pk).for_display(school.cy)
    assert [filing.activity for filing in shown.places] == [child]

    end_share(user=school.cy, share=share)
    assert not sees(school.cy, inside)


def test_a_newcomer_sees_everything_and_a_removed_member_keeps_only_their_own(school):
    theirs = add_activity(user=school.ben, name="Made by Ben", parent=school.project)
    anas, bens = school.post(school.ana, into=[theirs]), school.post(school.ben, into=[theirs])

    join_group(user=school.dee, group=school.team)
    end_membership(user=school.ana, membership=school.ben.memberships.get())

    assert set(Post.objects.visible_to(school.dee)) == {anas, bens}
    assert set(Post.objects.visible_to(school.ben)) == {bens}
    assert not Activity.objects.visible_to(school.ben)


def test_a_deleted_activity_shares_nothing_until_it_is_restored(school):
    part = add_activity(user=school.ana, name="Part", parent=school.project)
    share_activity(user=school.ana, activity=part, recipient=school.cy)
    post = school.post(school.ben, into=[part])

    delete_activity(user=school.ana, activity=school.project)
    assert [sees(user, post) for user in (school.ana, school.cy, school.ben)] == [False, False, True]
    restore_branch(Activity.objects.get(pk=school.project.pk))
    assert sees(school.ana, post)
    assert sees(school.cy, post)


def test_a_deleted_group_loses_what_was_shared_with_it_until_it_is_restored(school):
    activity = add_activity(user=school.cy, name="Cy's")
    share_activity(user=school.cy, activity=activity, recipient=school.team)

    delete_group(user=school.ana, group=school.team)
    assert not Activity.objects.visible_to(school.ben)
    restore_group(user=school.ana, group=school.team)
    assert set(Activity.objects.visible_to(school.ben)) == {activity, school.team.root, school.project}


def test_a_resource_shows_nothing_of_a_hidden_post_that_came_first(school):
    school.post(
        school.ben, "Secret title", url="http://e.org/a?utm_id=secret", note="Secret", audience="private"
    )
    public = school.publish("Public title", url="https://e.org/a")

    [face] = faces(school.ana, [public.resource_id]).values()

    assert (face.post, face.summary, face.savers) == (public, "", 1)
