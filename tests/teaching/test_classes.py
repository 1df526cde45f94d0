from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse
from django.utils import timezone

from crokodil.accounts import memberships
from crokodil.accounts.models import Group, User
from crokodil.library import activities, groups, posts
from crokodil.library.models import Activity, Hiding, Post
from crokodil.recommendations import lists
from crokodil.recommendations.corpus import snapshots
from crokodil.teaching.models import Comment
from crokodil.teaching.splitting import split
from crokodil.usage.actions import amend_post
from tests.school import notices, titles


def sees(viewer, post):
    return Post.objects.visible_to(viewer).filter(pk=post.pk).exists()


def test_splitting_makes_even_groups_and_moves_nobody_the_second_time(course):
    course.enrol(7)

    def seating():
        return [set(part.learners()) for part in course.group.parts.order_by("pk")]

    course.press("class_split", course.group.pk, count=3)
    first = seating()
    [late] = course.enrol(1)
    course.press("class_split", course.group.pk, count=3)

    assert sorted(map(len, first)) == [3, 3, 4]
    assert [members - {late} for members in seating()] == first
    assert sorted(map(len, seating())) == [3, 4, 4]


def test_a_groups_work_is_for_it_and_the_teachers_and_ends_with_the_place_in_the_class(course):
    school = course.school
    part = groups.add_part(user=course.tess, whole=course.group, name="Red")
    seats = {str(one.pk): part.pk for one in (school.ana, school.cy)}
    course.press("class_seating", course.group.pk, **seats)
    post = school.post(school.ana, into=[part.root])
    tom = school.user("tom", teacher=True)
    seat = memberships.join_group(user=tom, group=course.group)
    assert [sees(one, post) for one in (school.cy, course.tess, school.ben, tom)] == [
        True,
        True,
        False,
        False,
    ]

    memberships.make_manager(user=course.tess, membership=seat)
    memberships.end_membership(user=tom, membership=school.cy.memberships.get(group=course.group))
    memberships.end_membership(user=tom, membership=course.tess.memberships.get(group=course.group))

    assert [sees(one, post) for one in (school.cy, course.tess, tom)] == [False, False, True]
    assert school.browser(school.dee).post(reverse("join", args=[part.join_code])).status_code == 404


def test_a_stale_seating_page_moves_only_those_who_were_changed_on_it(course):
    ana, ben, _cy = course.learners
    split(teacher=course.tess, group=course.group, count=1)

    course.press(
        "class_seating",
        course.group.pk,
        **{
            str(ana.pk): "",
            f"initial-{ana.pk}": "",
            str(ben.pk): "",
            f"initial-{ben.pk}": course.group.parts.get().pk,
        },
    )

    assert set(course.group.parts.get().learners()) == {ana, course.school.cy}


def test_a_class_is_deleted_and_restored_with_its_groups(course):
    split(teacher=course.tess, group=course.group, count=2)
    first, second = course.group.parts.order_by("pk")
    groups.delete_group(user=course.tess, group=first)

    groups.delete_group(user=course.tess, group=course.group)
    assert list(groups.restorable_groups(course.tess)) == [course.group]
    assert not Activity.objects.visible_to(course.tess).exists()
    groups.restore_group(user=course.tess, group=course.group)

    assert set(Group.objects.of(course.tess)) == {course.group, second}
    assert second.root in Activity.objects.visible_to(course.tess)


def test_learners_cannot_undo_what_a_teacher_set(course):
    ana = course.school.ana
    with pytest.raises(PermissionDenied):
        activities.mark_done(user=ana, activity=course.lava, done=True)
    with pytest.raises(PermissionDenied):
        activities.describe_activity(user=ana, activity=course.lava, name="Rude", description="")
    own = activities.add_activity(user=ana, name="Mine", parent=course.lava)
    activities.mark_done(user=ana, activity=own, done=True)

    with pytest.raises(ValidationError):
        memberships.make_manager(user=course.tess, membership=ana.memberships.get(group=course.group))
    with pytest.raises(ValidationError):
        memberships.end_membership(user=course.tess, membership=course.tess.memberships.get())


def test_a_group_that_gets_a_teacher_is_run_by_them_alone(school):
    seat = memberships.join_group(user=school.user("tom", teacher=True), group=school.team)

    memberships.make_manager(user=school.ana, membership=seat)

    assert [memberships.manages(one, school.team) for one in (seat.user, school.ana)] == [True, False]


def test_a_new_address_is_not_pinned_and_does_not_end_a_hiding(course):
    pinned, hidden = (course.save(course.school.ana) for _ in range(2))
    course.press("post_pin", pinned.pk, course.lava.pk)
    course.press("post_hide", hidden.pk, groups=course.group.pk)
    assert pinned.filings.get().pinned

    for post in (pinned, hidden):
        amend_post(post, url=f"{post.url}?a=1")

    assert not pinned.filings.get().pinned
    assert not sees(course.school.ben, hidden)
    assert course.press("post_comments", hidden.pk, text="Why?").status_code == 200


def test_a_teacher_shares_a_tree_pins_links_and_sets_a_goal(course):
    school, tree = course.school, activities.add_activity(user=course.tess, name="Rocks")
    due_on = timezone.localdate() + timedelta(days=5)
    course.press("class_share", course.group.pk, activity=tree.pk)
    popular = [
        school.post(one, "Popular", url="https://e.org/p", into=[tree]) for one in (school.ben, school.cy)
    ]
    course.press("activity_pin", tree.pk, links="Read me first https://e.org/start")
    course.press(
        "class_goal", course.group.pk, tree.pk, statement="Know granite", due_on=due_on, links_each=2
    )

    page = school.browser(school.ben).get(tree.get_absolute_url())

    assert [str(post) for post in page.context["lesson"].pinned] == ["Read me first"]
    assert all(text in page.text for text in ("Know granite", "You have filed 1 of 2 links"))
    assert [goal.activity for goal in school.browser(school.ana).get("/").context["due"]] == [tree]
    assert titles(lists.for_you(school.ana)) == ["Read me first", "Popular"]
    course.press("post_pin", popular[0].pk, tree.pk)
    course.press("post_pin", course.tess.posts.get().pk, tree.pk, unpin="")
    assert [filing.post for filing in tree.filings.filter(pinned=True)] == [popular[0]]


def test_a_comment_reaches_the_owner_who_can_answer_and_the_class_only_if_asked(course):
    school, post = course.school, course.save(course.school.ana, "Basalt")

    def reads(viewer):
        page = school.browser(viewer).get(course.lava.get_absolute_url())
        return [comment.text for comment in page.context["marks"].comments.get(post.pk, [])]

    for _click in range(2):
        course.press("post_comments", post.pk, text="Is it reliable?")
    course.press("post_comments", post.pk, text="Everybody, read this.", for_class="on")
    assert "Tess commented on “Basalt”" in school.browser(school.ana).get("/notices/").text
    course.press("post_comments", post.pk, by=school.ana, text="I <think> so.", for_class="on")

    assert (
        reads(school.ana)
        == reads(course.tess)
        == ["Is it reliable?", "Everybody, read this.", "I <think> so."]
    )
    assert reads(school.ben) == ["Everybody, read this."]
    assert "Ana commented" in school.browser(course.tess).get("/notices/").text
    school.edit(post, audience="private")
    assert "Basalt" not in school.browser(course.tess).get("/notices/").text
    assert Comment.objects.count() == 3


@pytest.mark.parametrize("audience", ["activity", "friends", "everyone"])
def test_a_hidden_post_leaves_the_class_and_its_recommendations_as_if_it_had_never_been(course, audience):
    school, ana, cy = course.school, course.school.ana, course.school.cy
    school.post(cy, "Lava flows", tags="lava")
    school.publish("Lava lakes", tags="lava")

    def seen():
        cards = [(str(card.face.post), card.score, card.reasons) for card in lists.for_you(cy)]
        return cards, school.found(cy, "lava"), school.browser(cy).get("/tags/complete/?q=ru").text

    before = seen()
    post = course.save(ana, "Rude lava", tags="lava, rude", audience=audience)
    snapshots.rebuild()
    assert seen() != before

    course.press("post_hide", post.pk, groups=course.group.pk, reason="Mind your words.")

    assert seen() == before
    assert sees(school.dee, post) is (audience == "everyone")
    assert "Mind your words." in school.browser(ana).get(course.lava.get_absolute_url()).text
    assert "Rude lava" in course.page("class_settings").text
    course.press("hiding_end", Hiding.objects.get().pk)
    assert sees(cy, post)


def test_saving_it_again_does_not_bring_it_back_and_a_whole_link_can_be_hidden(course):
    school = course.school
    anas, bens = (course.save(one, url="https://e.org/bad") for one in (school.ana, school.ben))
    course.press("post_hide", anas.pk, groups=course.group.pk)
    posts.delete_post(anas)
    again = course.save(school.ana, url="http://www.e.org/bad/")
    assert [sees(school.cy, post) for post in (again, bens)] == [False, True]

    course.press("post_hide", bens.pk, groups=course.group.pk, whole_link="on")

    assert not sees(school.cy, bens)
    assert not sees(school.cy, school.publish(url="https://e.org/bad"))


def test_the_student_view_shows_what_a_newcomer_sees_and_leaves_no_trace(course):
    school, teacher = course.school, course.school.browser(course.tess)
    part = groups.add_part(user=course.tess, whole=course.group, name="Red")
    groups.add_part(user=course.tess, whole=course.group, name="Blue")
    school.post(course.tess, "The answers", into=[course.lava], audience="private")
    course.save(school.ana, "Diary", audience="private")
    [start] = course.material("Start")

    home = teacher.post(reverse("student_view", args=[course.group.pk]), {"part": part.pk}, follow=True)

    assert "as a new student does" in home.text
    assert titles(home.context["cards"]) == ["Start"]
    trees = teacher.get("/activities/").context["trees"]
    assert [root.name for root, _outline in trees] == ["9b", "Red"]
    assert teacher.get(reverse("class_paths", args=[course.group.pk])).status_code == 404
    refused = teacher.post(reverse("resource_save", args=[start.resource_id]), follow=True)
    assert notices(refused) == ["The student view is for looking. Leave it to change anything."]
    teacher.get("/go/", {"q": "start", "in": course.root.pk}, follow=True)
    assert "Student" not in school.browser(school.ana).get(course.group.get_absolute_url()).text
    assert course.table("class", "heat-map")[-1][0] == "Cy"

    back = teacher.post(reverse("student_view_end"), follow=True)

    assert back.context["user"] == course.tess
    assert not User.objects.exclude(guest_of=None).exists()
    assert not course.group.events.filter(action="search").exists()


def test_the_home_box_shows_its_scope_and_remembers_leaving_it(course):
    browser = course.school.browser(course.school.ana)
    assert browser.get("/").context["chosen_scope"].group == course.group
    page = browser.get("/go/", {"q": "ash", "in": course.root.pk}, follow=True)
    assert "Your teacher sees the searches that you send" in page.text

    browser.get("/go/preview/", {"q": "ash", "in": ""})

    assert browser.get("/").context["chosen_scope"] is None
    assert not course.group.events.exists()
    assert not course.school.browser(course.tess).get("/").context["scopes"]
