from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import Site
from crokodil.demo.loader import load_demo
from crokodil.library.activities import add_activity, move_activity, share_activity
from crokodil.operations.tasks import clear_out
from crokodil.teaching.goals import set_goal
from crokodil.teaching.models import Alert
from crokodil.teaching.splitting import place, split
from crokodil.usage import relations
from crokodil.usage.models import Event
from tests.teaching.conftest import on_screen

PAGES = ["class", "class_material", "class_paths", "class_groups"]


def everything(course):
    pages = {name: course.page(name, period="all") for name in PAGES}
    pages["Ana"] = course.page("class_learner", course.school.ana.pk, period="all")
    return {name: on_screen(page) for name, page in pages.items()}


def busy(course):
    ash, pumice, tuff = course.material("Ash", "Pumice", "Tuff")
    course.school.publish("Lava lakes")
    set_goal(teacher=course.tess, group=course.group, activity=course.lava, links_each=1)
    for learner in course.learners:
        course.open(learner, ash, pumice, tuff, hours=3)
        course.search(learner, "obsidian", hours=1)
    course.save(course.school.ana, "Basalt", tags="rock", note="Dark")
    current = course.school.explore(course.school.ana, activity=course.lava)
    course.school.rate(current, {"Lava lakes": 5}, more=False)
    relations.refresh()


def test_every_table_is_right_and_equal_to_its_file(course):
    busy(course)
    today = str(timezone.localdate())

    def rows(page, table):
        return course.table(page, table)[1:]

    heading, ana, *_others = course.table("class", "heat-map")
    assert heading == ["Learner", "All", "In general", "Lava", "Cells", "Last active"]
    assert ana == ["Ana", "7", "1", "6", "0", today]
    days = rows("class", "over-time")
    assert len(days) == 30
    assert [sum(int(day[at]) for day in days) for at in (1, 2, 3)] == [9, 3, 3]
    assert rows("class_material", "searches")[0][:4] == ["obsidian", "3", "3", "3"]
    assert rows("class_material", "empty-activities") == [["Cells", "", "0"]]
    assert rows("class_material", "goals") == [["Lava", "1 of 3", "", "1", "", "Ben, Cy"]]
    assert rows("class_material", "liked") == [["Lava lakes", "1", "0", "5.0"]]
    assert rows("class_paths", "paths") == [["A", "Ash → Pumice → Tuff", "3", "3"]]
    assert rows("class_groups", "contributions")[0] == [
        "Ana",
        "The whole class",
        "1",
        "100%",
        "1",
        "1",
        "Basalt",
    ]
    assert len(course.table("class_learner", "events", course.school.ana.pk)) == 1 + 7


def test_thirty_students_make_thirty_rows_though_two_are_in_no_group_and_one_never_came(course):
    course.enrol(27)
    split(teacher=course.tess, group=course.group, count=7)
    place(teacher=course.tess, group=course.group, places={one.pk: None for one in course.learners[:2]})
    [post] = course.material("Ash")
    for learner in course.learners[:-1]:
        course.open(learner, post)
    course.press("student_view", course.group.pk)

    rows = course.table("class", "heat-map")[1:]

    assert [row[0] for row in rows] == list(map(str, course.learners))
    assert (rows[-1][1], rows[-1][-1]) == ("0", "")
    groups = [row[1] for row in course.table("class_groups", "contributions")[1:]]
    assert (groups.count("The whole class"), len(groups)) == (30, 58)


def test_what_learners_type_stays_text_on_the_page_and_in_a_spreadsheet(course):
    course.search(course.school.ana, '=HYPERLINK("x") <b>')

    assert course.table("class_material", "searches")[1][0] == '=HYPERLINK("x") <b>'
    assert "\"'=HYPERLINK" in course.page("class_material", csv="searches").text
    assert course.page("class_material", csv="nothing").status_code == 404


def test_a_search_that_led_somewhere_is_not_listed(course):
    [ash] = course.material("Ash clouds")
    for learner in course.learners[:2]:
        course.search(learner, "ash")
    course.open(course.school.ana, ash)

    assert course.table("class_material", "searches")[1][:4] == ["ash", "1", "0", "1"]


def test_nothing_private_and_nothing_from_elsewhere_changes_any_table(course):
    school, ana = course.school, course.school.ana
    busy(course)
    before = everything(course)
    browser, other = (
        school.browser(ana),
        school.klass(ana, name="Art", teacher=school.user("tom", teacher=True)),
    )

    private = course.save(ana, "Obsidian diary", tags="secret", audience="private")
    friends = school.post(school.cy, "Lava for friends", audience="friends")
    course.open(ana, private, friends)
    own = add_activity(user=ana, name="Mine")
    course.open(ana, course.tess.posts.first(), where=own)
    browser.get("/search/", {"q": "my illness", "activity": own.pk, "in": own.pk})
    course.search(ana, "painting", other.root)
    browser.get("/go/preview/", {"q": "private matters", "in": ""})
    school.rate(school.explore(ana, activity=course.lava), {"Lava for friends": 5}, more=False)

    assert everything(course) == before
    move_activity(user=ana, activity=own, parent=course.cells)
    assert everything(course)["Ana"] == before["Ana"]


def test_the_number_of_results_counts_nothing_private(course):
    course.save(course.school.ana, "Obsidian", audience="private")
    course.school.post(course.school.cy, "Obsidian", audience="friends")
    course.school.publish("Obsidian glass")

    page = course.search(course.school.ana, "obsidian")

    assert [str(post) for post in page.context["page"]] == ["Obsidian glass"]
    assert course.group.events.get(action="search").value == 1


def test_a_post_made_private_leaves_the_dashboard_at_once(course):
    post = course.save(course.school.ana, "Basalt", tags="rock")
    course.open(course.school.ana, post)
    assert "Basalt" in str(everything(course))

    course.school.edit(post, audience="private", activities=[course.lava.pk])

    assert not {"Basalt", "rock"} & set(str(everything(course)).replace("'", " ").split())
    assert course.table("class", "heat-map")[1][1] == "0"


def test_what_was_done_with_a_post_while_it_was_private_stays_unseen(course):
    post = course.save(course.school.ana, "Basalt", tags="diagnosis", audience="private")

    course.school.edit(post, audience="activity", tags=[], activities=[course.lava.pk])

    assert "Basalt" in str(everything(course))
    assert "diagnosis" not in str(everything(course))


def test_a_learner_sees_exactly_what_the_teacher_sees_about_them(course):
    busy(course)
    course.check()
    ana = course.school.ana

    own, teachers = (on_screen(course.page("class_learner", ana.pk, by=by)) for by in (ana, course.tess))

    assert own == teachers
    assert own.keys() >= {"alerts", "activities", "links", "events"}
    assert "Ben" not in str(own)


def test_a_tree_shared_with_two_classes_keeps_their_events_apart(course):
    school = course.school
    other, tree = school.klass(school.dee, name="9c"), add_activity(user=course.tess, name="Rocks")
    for group in (course.group, other):
        share_activity(user=course.tess, activity=tree, recipient=group)
    course.search(school.ana, "ash", tree)
    course.search(school.dee, "tuff", tree)

    assert [row[0] for row in course.table("class_material", "searches")[1:]] == ["ash"]
    assert other.events.get().text == "tuff"

    join_group(user=school.ana, group=other)
    school.post(school.ana, tags="rock", into=[add_activity(user=school.ana, name="Mine"), tree])
    for group in (course.group, other):
        assert {event.action for event in group.events.filter(user=school.ana)} >= {"save", "tag"}


def test_a_wide_tree_is_summed_up_and_can_be_looked_into(course):
    parts = [add_activity(user=course.tess, name=f"Week {n}", parent=course.lava) for n in range(15)]
    course.open(course.school.ana, *course.material("Ash"), where=parts[3])

    assert course.table("class", "heat-map")[1][:4] == ["Ana", "1", "1", "0"]
    heading, ana, *_others = course.table("class", "heat-map", **{"in": course.lava.pk})
    assert dict(zip(heading, ana, strict=True))["Week 3"] == "1"
    assert course.table("class", "heat-map", **{"in": parts[3].pk})[0] == [
        "Learner",
        "All",
        "Ash",
        "Last active",
    ]


def test_a_period_bounds_the_events_and_a_course_that_is_over_shows_all_of_its(course):
    [post] = course.material("Ash")
    course.open(course.school.ana, post, days=200)
    assert course.table("class", "heat-map")[1][1] == "1"

    course.open(course.school.ana, post, days=10)

    totals = [course.table("class", "heat-map", period=period)[1][1] for period in ("7", "", "all")]
    assert totals == ["0", "1", "2"]
    assert course.table("class", "over-time", period="all")[0][0] == "Week from"


def test_events_expire_and_an_imported_log_counts_from_its_import(course):
    Site.objects.update_or_create(pk=1, defaults={"event_days": 30})
    [post] = course.material("Ash")
    for days in (29, 31):
        course.open(course.school.ana, post, days=days)
    for days in (29, 31):
        imported_at = timezone.now() - timedelta(days=days)
        course.school.ben.events.create(
            action="other", at=imported_at - timedelta(days=900), imported_at=imported_at
        )

    clear_out()

    assert [learner.events.count() for learner in course.learners] == [1, 1, 0]


def test_query_counts_do_not_grow_with_the_class(course):
    def counts():
        course.check()
        found = []
        for name in PAGES:
            with CaptureQueriesContext(connection) as queries:
                course.page(name)
            found.append(len(queries))
        return found

    busy(course)
    split(teacher=course.tess, group=course.group, count=1)
    few = counts()
    for learner in course.enrol(6):
        course.search(learner, "scoria")
        course.open(learner, course.save(learner, "More"), *course.tess.posts.all())
    split(teacher=course.tess, group=course.group, count=4)

    assert counts() == few


@pytest.mark.django_db
def test_the_demos_alerts_come_from_its_events(client):
    load_demo()
    client.post(reverse("demo_sign_in"), {"username": "okafor"})
    group = Alert.objects.first().group

    reports = client.get(reverse("class", args=[group.pk])).context["reports"]

    assert sorted(report.alert.kind for report in reports) == sorted(Alert.Kind)
    assert all(report.events for report in reports if report.alert.kind != Alert.Kind.EMPTY)
    assert Event.objects.filter(group=group).count() > 300
    assert on_screen(client.get(reverse("class_paths", args=[group.pk]))).keys() == {
        "paths",
        "alike",
        "topic-groups",
    }
