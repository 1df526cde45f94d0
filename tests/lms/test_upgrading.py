"""What 0.1.0 published from a Moodle site's statements is taken back."""

from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from crokodil.library.models import Activity, Post
from crokodil.lms import events, guests
from crokodil.lms.material import Shelf
from crokodil.lms.xapi import statements
from crokodil.lms.xapi.keys import choose_course
from tests.lms.logs import WEEK, seen_by, upload
from tests.lms.moodle_site import CREATED, DRAMA, GEOLOGY, did, module, no_material, opened, thing

LAVA, KIM, BO = module(11, "Lava"), "Kim Lee", "Bo Berg"
ONE_COURSE = [
    *(
        each
        for each in no_material(KIM) + no_material("Far Away")
        if "view.php?id=" not in each["object"]["id"]
    ),
    did(KIM, "message_viewed", thing(GEOLOGY, "chat-message", "About your parents")),
    did("Mr Fox", "note_created", thing("/notes/view.php?id=1", "note", "Kim seems low"), CREATED),
    did("Mr Fox", "course_module_created", module(19, "Exam answers"), CREATED),
    *opened(LAVA, KIM, BO),
]


@pytest.fixture
def taken_whole(school, group):
    """Store statements as 0.1.0 did: each object becomes material, and each actor a guest."""

    def take(batch, group=group):
        for given, read in zip(batch, statements.read_statements(batch, now := timezone.now()), strict=True):
            item, [user] = (
                statements._item(given["object"]),
                guests.admit(group, {read.actor: read.guest}).values(),
            )
            shelf, query = (
                Shelf(group, school.tess, read.source, [item.key]),
                given.get("result", {}).get("response"),
            )
            shelf.stock([] if query else [item], fetched=True)
            resource = None if query else shelf.known([item.key])[item.key].resource_id
            where = (resource, shelf.activity(), query or "", read.fingerprint)
            events.store(group, [events.Happening(user.pk, "search" if query else "open", now, *where)], now)

    return take


def migrate():
    import_module("crokodil.lms.migrations.0004_withdraw_site_statements").withdraw(apps, None)


def test_of_one_course_the_modules_that_learners_opened_stay(school, group, taken_whole):
    taken_whole(ONE_COURSE)
    assert {"I feel awful", "Attempt 7", "Kim seems low", "Exam answers"} < set(seen_by(school.ana))

    migrate()

    assert seen_by(school.ana) == [str(post) for post in Post.objects.all()] == ["Lava"]
    assert group.events.filter(action="open").count() == 2
    assert not group.events.exclude(text="").exists()
    assert sorted(name for name in map(str, group.guests.all()) if "xAPI" not in name) == [BO, KIM]
    assert [each.name for each in Activity.objects.live().filter(parent=group.root)] == ["Geology"]


def test_of_several_courses_the_chosen_one_comes_back_with_its_visits(school, group, taken_whole, send):
    taken_whole(ONE_COURSE + opened(module(40, "Casting list"), "Far Away", "Out There", course=DRAMA))

    migrate()

    assert seen_by(school.tess) == []
    assert not Activity.objects.live().filter(parent=group.root).exists()
    assert all("xAPI" in str(guest) for guest in group.guests.all())

    choose_course(teacher=school.tess, group=group, address=GEOLOGY)
    send(opened(LAVA, KIM))

    assert seen_by(school.ana) == ["Lava"]
    assert group.events.filter(action="open").count() == 3
    assert group.guests.filter(name=KIM).exists()


def test_posts_that_two_classes_share_are_taken_back_from_both(school, taken_whole):
    taken_whole(ONE_COURSE)
    taken_whole(ONE_COURSE, school.klass(school.ben, name="9c"))

    migrate()

    assert seen_by(school.ana) == seen_by(school.ben) == seen_by(school.tess) == ["Lava"]


def test_the_teachers_work_logs_and_other_senders_are_left_alone(school, group, taken_whole):
    upload(school, group, WEEK, site="https://moodle.example.edu/old")
    taken_whole([*ONE_COURSE, did(KIM, "", thing("https://example.org/ash", "page", "Ash"), course=None)])
    school.edit(school.tess.posts.get(title="Exam answers"), note="For after the exam")
    school.edit(school.tess.posts.get(title="Kim seems low"), note="Talk to her")

    migrate()

    assert "Kim seems low" not in seen_by(school.ana)
    assert {"Ash", "Lava & ash", "Übung für 5 €"} < set(seen_by(school.ana))
    assert school.tess.posts.exclude(note="").count() == 2
