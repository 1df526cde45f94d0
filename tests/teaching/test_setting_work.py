from datetime import date

from django.urls import reverse

from crokodil.accounts import notices
from crokodil.accounts.models import User
from crokodil.library import groups
from crokodil.library.activities import add_activity
from crokodil.library.models import Hiding
from crokodil.teaching import comments, goals, material
from crokodil.teaching.dashboard import gaps
from crokodil.teaching.ledger import Ledger


def page(course, user, url):
    return course.school.browser(user).get(url).text


def test_a_hidden_post_counts_towards_a_goal_for_nobody_and_the_teacher_sees_who_is_behind(course):
    ana, ben, _cy = course.learners
    goals.set_goal(teacher=course.tess, group=course.group, activity=course.lava, links_each=1)
    course.save(ana, "Basalt")
    game = course.save(ben, "A game")
    assert "You have filed 1 of 1" in page(course, ben, course.lava.get_absolute_url())

    material.hide(teacher=course.tess, post=game, groups=[course.group], whole_link=False)

    assert "You have filed 0 of 1" in page(course, ben, course.lava.get_absolute_url())
    [[_activity, met, *_goal, behind]] = gaps.goals(Ledger(course.group)).rows
    assert (met.text, behind) == ("1 of 3", "Ben, Cy")


def test_a_due_date_in_another_year_says_so(course):
    goals.set_goal(teacher=course.tess, group=course.group, activity=course.lava, due_on=date(2020, 1, 4))

    assert (
        "2020" in page(course, course.school.ana, course.lava.get_absolute_url()).partition("Was due")[2][:20]
    )


def test_only_the_owner_of_a_hidden_post_is_told_and_only_while_it_is_hidden(course):
    ana, ben, _cy = course.learners
    game = course.save(ben, "A game")
    course.save(ana, "The same game", url=game.url)

    material.hide(teacher=course.tess, post=game, groups=[course.group], whole_link=False)

    assert "Tess hid “A game”" in page(course, ben, "/notices/")
    assert not ana.notices.filter(kind="hidden").exists()
    Hiding.objects.all().delete()
    assert "Tess hid" not in page(course, ben, "/notices/")


def test_a_pinned_link_takes_a_public_title_but_none_that_only_the_teacher_sees(course):
    known = course.school.publish("Mitosis")
    secret = course.school.post(
        course.school.dee, "Dee’s", into=[course.school.klass(course.school.dee, name="7a").root]
    )

    for post in (known, secret):
        course.press("activity_pin", course.cells.pk, links=post.url)

    assert [post.title for post in material.pinned_in(course.school.ana, course.cells)] == ["Mitosis", ""]


def test_sharing_a_tree_of_private_links_says_that_the_class_will_not_see_them(course):
    imported, shown = (add_activity(user=course.tess, name=name) for name in ("Imported", "Shown"))
    course.school.post(course.tess, into=[imported], audience="private")
    course.school.post(course.tess, into=[shown])

    warned, unwarned = (
        course.press("class_share", course.group.pk, activity=a.pk) for a in (imported, shown)
    )

    assert "1 of your links in it is private" in warned.text
    assert "is private" not in unwarned.text


def test_adding_a_group_keeps_the_seating_that_was_not_saved_yet(course):
    red, ana = groups.add_part(user=course.tess, whole=course.group, name="Red"), course.school.ana

    url = reverse("class_new_part", args=[course.group.pk])
    course.school.browser(course.tess).post(url, {"name": "Green", str(ana.pk): red.pk})

    assert {part.name: list(part.learners()) for part in course.group.parts.all()} == {
        "Red": [ana],
        "Green": [],
    }


def test_the_form_for_a_log_begins_in_the_teachers_time_zone(course):
    course.tess.time_zone = "Europe/Berlin"
    course.tess.save()

    assert 'value="Europe/Berlin" selected' in page(
        course, course.tess, reverse("class_logs", args=[course.group.pk])
    )


def test_a_notice_of_added_material_goes_when_that_is_hidden(course):
    ana, [post] = course.school.ana, course.material("Unsuitable")
    notices.send([ana], "material", actor=course.tess, subject=post.pk)
    assert "Unsuitable" in page(course, ana, "/notices/")

    material.hide(teacher=course.tess, post=post, groups=[course.group], whole_link=True)

    assert "Unsuitable" not in page(course, ana, "/notices/")


def test_long_comments_and_notes_can_be_read_to_their_end(course):
    ana, ben, _cy = course.learners
    note, comment = ("Lava flows. " * 100 + end for end in ("End of the note", "End of the comment"))
    post = course.save(ana, "Basalt", note=note)
    comments.add_comment(author=course.tess, post=post, text=comment, for_class=True)
    material.pin(teacher=course.tess, filing=post.filings.get(), pinned=True)
    entry = course.school.post(User.objects.catalogue(), note=note, audience="everyone")

    for url in (course.lava.get_absolute_url(), post.get_absolute_url()):
        assert all(text in page(course, ben, url) for text in (note, comment))
    assert note in page(course, course.tess, reverse("post_comments", args=[post.pk]))
    assert note in page(course, ben, entry.get_absolute_url())
