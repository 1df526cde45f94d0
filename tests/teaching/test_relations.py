"""Relations from usage on the site, and the limits that rule 1 sets them."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db.models import F
from django.urls import reverse

from crokodil.library.groups import delete_group
from crokodil.library.posts import unfile_post
from crokodil.recommendations import lists
from crokodil.recommendations.habits import habits_around
from crokodil.recommendations.recipe import SWITCHABLE, use_methods
from crokodil.usage import relations, tasks
from crokodil.usage.actions import record_open
from crokodil.usage.models import Event, RelationSet
from tests.school import titles


def browse(learners, *posts):
    for learner in learners:
        for post in posts:
            record_open(user=learner, resource=post.resource_id)
    relations.refresh()


def listed(school, title="", **fields):
    """By a teacher, so that the save is no use of it."""
    school.klass()
    return school.post(school.tess, title, audience="everyone", **fields)


def together(viewer, post):
    return [str(face.post) for face in habits_around(viewer, post.resource_id).used_with]


@pytest.fixture
def crowd(school):
    return [school.user(f"reader{number}") for number in range(5)]


def test_a_relation_needs_five_different_learners_and_teachers_do_not_count(school, crowd):
    first, second = listed(school, "Alpha"), listed(school, "Beta")
    browse([*crowd[:4], crowd[0], school.user("tom", teacher=True)], first, second)
    assert together(school.ana, first) == []

    browse(crowd[4:], first, second)

    assert together(school.ana, first) == ["Beta"]


def test_videos_without_text_are_related_on_their_page_in_the_api_and_in_similar(school, crowd):
    videos = [listed(school, url=f"https://youtu.be/{key}") for key in ("q1", "z2", "x3")]
    browse(crowd, *videos)
    pk = videos[0].resource_id

    page = school.browser(school.ana).get(reverse("resource", args=[pk]))
    answer = school.api(school.ana).get(f"/api/v1/resources/{pk}/usage/").json()

    assert all(text in page.text for text in ("What others opened next", "Used together with", "topic group"))
    assert answer["opened_next"][0] == {
        "id": videos[1].resource_id,
        "url": videos[1].url,
        "title": "youtu.be/z2",
        "is_direct": True,
    }
    assert {each["url"] for each in answer["topic_group"]} == {video.url for video in videos[1:]}
    assert page.context["cards"][0].reasons[0] == "Learners use it together with this page."


def test_a_teachers_material_needs_no_minimum_but_only_for_that_class_and_its_events(course):
    school = course.school
    first, second, third = (
        school.post(course.tess, title, into=[course.lava], audience="everyone")
        for title in ("Alpha", "Beta", "Gamma")
    )
    learners_own = course.save(school.ben, "Delta")
    course.open(school.ana, first, second, learners_own)
    browse([school.dee, school.cy], first, third)

    assert together(school.cy, first) == ["Beta"]
    assert together(school.dee, first) == []


def test_only_what_the_viewer_may_see_is_related(course):
    school = course.school
    public, shared = listed(school, "Alpha"), course.save(school.ana, "Beta")
    course.enrol(2)
    browse(course.learners, public, shared)
    assert [together(viewer, public) for viewer in (school.ben, school.dee)] == [["Beta"], []]

    school.edit(shared, audience="private")

    assert together(school.ben, public) == []


@pytest.mark.parametrize("audience", ["private", "activity", "friends"])
def test_events_on_posts_that_nobody_else_sees_are_left_out_from_the_next_rebuild(school, crowd, audience):
    first, second = listed(school, "Alpha"), listed(school, "Beta")
    browse(crowd[:4], first, second)
    own = school.post(crowd[4], url=second.url, audience="everyone")
    browse(crowd[4:], first, second)
    assert together(school.ana, first) == ["Beta"]

    school.edit(own, audience=audience)
    relations.refresh()

    assert together(school.ana, first) == []


def test_a_post_that_is_taken_out_of_the_class_leaves_its_relations(course):
    [first], [second] = course.material("Alpha"), course.material("Beta")
    ana = course.school.ana
    course.open(ana, first)
    own = course.school.post(ana, url=second.url, into=[course.lava])
    relations.refresh()
    assert together(course.school.ben, first) == ["Beta"]

    unfile_post(own, course.lava)
    relations.refresh()

    assert together(course.school.ben, first) == []


def test_for_you_follows_the_current_sitting_and_says_so(school, crowd):
    chains = [[listed(school, title) for title in names] for names in (["Alpha", "Beta"], ["Kappa", "Sigma"])]
    for chain in chains:
        browse(crowd, *chain)
        Event.objects.update(at=F("at") - timedelta(hours=2))
    relations.refresh()

    for opened, following in chains:
        record_open(user=school.ana, resource=opened.resource_id)
        best = lists.for_you(school.ana)[0]
        assert best.resource == following.resource_id
        assert best.reasons == [f"Learners went on to it from “{opened}”, which you opened."]

    use_methods(set(SWITCHABLE) - {"usage"})
    assert not any(card.shares for card in lists.for_you(school.ana))


def test_an_activitys_suggestions_follow_only_what_was_opened_in_it(course):
    first, second = course.material("Alpha", "Beta")
    course.open(course.school.ben, first, second)
    relations.refresh()
    ana = course.school.ana

    course.open(ana, first)
    assert titles(lists.for_activity(ana, course.cells)) == []
    course.open(ana, first, where=course.cells)
    assert titles(lists.for_activity(ana, course.cells)) == ["Beta"]


def test_only_changed_sets_are_rebuilt_and_a_lost_or_needless_file_is_mended(course):
    first, second = course.material("Alpha", "Beta")
    course.open(course.school.ana, first, second)
    relations.refresh()
    built = RelationSet.objects.get(scope=course.group.pk).file.name
    relations.refresh()
    assert RelationSet.objects.get(scope=course.group.pk).file.name == built

    default_storage.delete(built)
    assert together(course.school.ben, first) == []
    relations.refresh()
    assert together(course.school.ben, first) == ["Beta"]

    rebuilt = RelationSet.objects.get(scope=course.group.pk).file.name
    delete_group(user=course.tess, group=course.group)
    relations.refresh()
    assert not default_storage.exists(rebuilt)


def test_on_a_large_site_a_class_waits_its_turn_unless_it_has_news_or_a_post_is_withdrawn(
    course, monkeypatch
):
    monkeypatch.setattr(relations, "_TURNS", 0)
    monkeypatch.setattr(relations, "_REST", 0)
    school, site, group = course.school, RelationSet.SITE, course.group.pk
    post = school.post(school.ana, "Alpha", into=[course.cells])
    assert relations.due() == [site, group]
    tasks.refresh_sets([site, group])
    assert relations.due() == [site]

    for change in (lambda: course.open(school.ben, post), lambda: school.edit(post, audience="private")):
        change()
        assert relations.due() == [site, group]
        tasks.refresh_sets([group])
        assert relations.due() == [site]

    monkeypatch.setattr(relations, "_TURNS", 2)
    assert relations.due() == [site, group]


def test_a_slow_build_does_not_bring_back_what_was_erased_meanwhile(school, crowd, monkeypatch):
    first, second = listed(school, "Alpha"), listed(school, "Beta")
    browse(crowd, first, second)
    assert together(school.ana, first) == ["Beta"]
    record_open(user=crowd[0], resource=first.resource_id)
    read = relations.read

    def overtaken(events):
        rows = read(events)
        monkeypatch.undo()
        Event.objects.filter(user__in=crowd).delete()
        relations.refresh()
        return rows

    monkeypatch.setattr(relations, "read", overtaken)
    relations.refresh()

    assert together(school.ana, first) == []
