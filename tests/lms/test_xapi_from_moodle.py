"""Moodle sends a whole site's events. A class gets only what learners opened in its own course."""

import pytest
from django.urls import reverse

from crokodil.lms.models import Course, EarlyVisit, StaffMark, StatementKey
from tests.lms.logs import seen_by
from tests.lms.moodle_site import (
    CREATED,
    GEOLOGY,
    SITE,
    did,
    module,
    no_material,
    opened,
    person,
    thing,
)

LAVA, ANSWERS = module(11, "Lava"), module(19, "Exam answers")
KIM, BO, FOX, OWL = "Kim Lee", "Bo Berg", "Mr Fox", "Ms Owl"


@pytest.fixture
def choose(school, group, send):
    page = reverse("class_key", args=[group.pk])
    return lambda address: school.browser(school.tess).post(page, {"course": address}, follow=True)


@pytest.fixture
def moodle(send, choose):
    choose(f"{GEOLOGY}&section=2#module-11")

    def sending(batch):
        answer = send(batch)
        assert (answer.status_code, len(answer.json())) == (200, len(batch))

    return sending


def test_only_the_chosen_courses_material_reaches_the_class(school, group, moodle):
    chapter = thing("/mod/book/view.php?id=12&chapterid=2", "chapter", "Basalt")
    note = did(FOX, "note_created", thing("/notes/view.php?id=1", "note", "Kim seems low"), CREATED)

    moodle([*no_material(KIM), *no_material(BO), note])

    assert [rows.count() for rows in (group.events, group.guests, Course.objects, EarlyVisit.objects)] == [
        0
    ] * 4
    assert not school.tess.posts.exists()

    moodle([*opened(LAVA, KIM, BO), *(did(who, "chapter_viewed", chapter) for who in (KIM, BO))])

    assert seen_by(school.ana) == ["Basalt", "Lava"]
    assert [activity.name for activity in group.root.children.all()] == ["Geology"]
    assert sorted(map(str, group.guests.all())) == [BO, KIM]
    assert not school.tess.posts.filter(unread=True).exists()


def test_nothing_is_taken_until_the_teacher_chooses_a_course(school, group, send, choose):
    assert send(opened(LAVA, KIM, BO)).status_code == 200
    page = school.browser(school.tess).get(reverse("class_logs", args=[group.pk])).text
    assert ("none is taken" in page, "Geology" in page, group.guests.exists()) == (True, False, False)

    assert "not the address of a course" in choose(LAVA["id"]).text
    assert "course is saved" in choose(GEOLOGY).text
    send(opened(LAVA, KIM, BO))

    assert seen_by(school.ana) == ["Lava"]
    send(no_material(KIM))
    assert "Statements arrive, but" not in choose(GEOLOGY).text


def test_a_new_key_asks_for_the_course_and_a_replaced_one_keeps_it(school, group):
    tess, page = school.browser(school.tess), reverse("class_key", args=[group.pk])

    assert not tess.post(page, {"course": "Geology"}).context["key"]
    assert tess.post(page, {"course": GEOLOGY}).context["password"] != tess.post(page).context["password"]

    assert StatementKey.objects.get().course == GEOLOGY


def test_one_visitor_may_be_a_teacher_so_their_visits_count_once_a_second_comes(school, group, moodle):
    moodle(opened(LAVA, KIM, KIM) + opened(ANSWERS, FOX))
    assert not school.tess.posts.exists()

    moodle(opened(LAVA, BO))

    assert seen_by(school.ana) == ["Lava"]
    assert group.events.filter(action="open", activity__name="Geology").count() == 3


def test_the_classs_list_tells_its_learners_and_teachers(school, moodle):
    moodle(opened(LAVA, "Ana") + opened(ANSWERS, "Tess", FOX))

    assert seen_by(school.ana) == ["Lava"]


@pytest.mark.parametrize(
    "sign",
    [
        did(FOX, "course_module_created", ANSWERS, CREATED),
        did(FOX, "question_created", thing("/question?id=9", "cmi.interaction", "Why?"), CREATED),
        did(KIM, "submission_graded", module(6, "Essay", "assign"), "urn:scored", instructor=person(FOX)),
    ],
)
def test_what_only_staff_opened_is_not_published(school, group, moodle, sign):
    enrolling = did(
        BO, "user_enrolment_created", thing(GEOLOGY, "course", ""), "urn:x", instructor=person(BO)
    )
    moodle([sign, enrolling])
    assert not group.guests.exists()
    assert "Fox" not in str(StaffMark.objects.values().get())

    moodle(opened(ANSWERS, FOX, OWL) + opened(LAVA, FOX, KIM, BO))

    assert seen_by(school.ana) == ["Lava"]


def test_material_is_withdrawn_if_all_who_opened_it_turn_out_to_be_staff(school, moodle):
    moodle(opened(ANSWERS, FOX, OWL) + opened(LAVA, FOX, KIM))

    moodle([did(who, "course_updated", thing(GEOLOGY, "course", "Geology"), "urn:x") for who in (FOX, OWL)])

    assert seen_by(school.ana) == ["Lava"]


def test_a_title_that_names_a_learner_is_not_used(school, moodle):
    moodle(opened(module(30, "Resit for KIM LEE", "assign"), KIM, BO))

    assert [title[:11] for title in seen_by(school.ana)] == ["Course item"]


def test_a_faulty_statement_from_elsewhere_on_the_site_does_not_hold_up_the_rest(school, moodle):
    faulty = did(KIM, "badge_awarded", {"id": f"{SITE}/badges/1", "definition": {"name": None}}, course=None)

    moodle([faulty, faulty, *opened(LAVA, KIM, BO)])

    assert seen_by(school.ana) == ["Lava"]
