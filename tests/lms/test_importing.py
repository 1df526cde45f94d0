import io
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.library.activities import delete_activity
from crokodil.library.classes import published_in
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity
from crokodil.library.posts import delete_post, edit_post, unfile_post
from crokodil.lms import events, guests, importer, material, removal
from crokodil.lms.imports import answer
from crokodil.lms.models import LogImport
from crokodil.usage.models import Event
from tests.lms.logs import ADDRESS, WEEK, as_csv, as_xlsx, home, remove, row, seen_by, upload, view, worked

TITLES = ["Lava & ash", "Übung für 5 €"]
LATER = [view("20/04/24, 10:00", 9, 11, "Lava &amp; ash"), view("20/04/24, 10:01", 9, 13, "Basalt")]
AMBIGUOUS = [view("1/02/24, 10:00", 7, 11, "Lava"), view("3/02/24, 10:00", 7, 11, "Lava")]
SITE = "https://moodle.example.edu"
LAVA = f"{SITE}/mod/resource/view.php?id=11"


def stored_files(tmp_path):
    return [path.read_text() for path in tmp_path.glob("files/logs/*")]


def test_a_log_becomes_events_guests_and_published_material(school, group, tmp_path):
    job = upload(school, group, WEEK, "Europe/Berlin")

    titles = dict(school.tess.posts.values_list("resource", "title"))
    stored = list(group.events.order_by("pk"))
    assert [(str(e.user), e.action, f"{e.at:%d %H:%M}", titles.get(e.resource_id)) for e in stored] == [
        ("Moodle user 2", "other", "13 07:00", None),
        ("Moodle user 2", "other", "13 07:01", None),
        ("Jürgen Groß", "other", "14 08:05", None),
        ("Jürgen Groß", "open", "14 08:05", TITLES[0]),
        ("Jürgen Groß", "open", "14 08:05", TITLES[1]),
        ("Jürgen Groß", "open", "14 08:05", TITLES[1]),
        ("Moodle user 8", "open", "02 13:30", TITLES[0]),
    ]
    assert {(e.activity.name, e.text, e.imported_at) for e in stored} == {("Geology", "", job.created_at)}
    assert [str(user) for user in group.guests.filter(is_teacher=True)] == ["Moodle user 2"]
    assert (seen_by(school.ana), seen_by(school.dee)) == (TITLES, [])
    assert published_in(group) == set(titles)
    assert stored_files(tmp_path) == []


def test_the_same_events_are_never_added_twice(school, group):
    with_seconds = [[f"{time}:30", *rest] for time, *rest in WEEK]
    upload(school, group, WEEK[:5])

    added = [
        upload(school, group, WEEK).summary["added"],
        upload(school, group, as_xlsx(WEEK), "Asia/Muscat", site=SITE).summary["added"],
        upload(school, group, with_seconds).summary["added"],
        upload(school, group, WEEK[3:] + LATER).summary["added"],
    ]

    assert added == [2, 0, 0, 2]
    assert seen_by(school.ana) == ["Basalt", *TITLES]
    assert set(group.events.values_list("activity__name", flat=True)) == {"Geology"}
    assert upload(school, school.klass(name="9c"), WEEK).summary["added"] == 7


def test_a_later_file_can_make_somebody_staff_but_not_a_learner(school, group):
    upload(school, group, WEEK)
    grading = row(
        "20/04/24, 10:00", 8, "viewed the grading table for the assignment with course module id '5'"
    )

    upload(school, group, [grading, home("20/04/24, 10:01", 2), home("20/04/24, 10:01", 7)])

    assert [str(user) for user in group.guests.filter(is_teacher=False)] == ["Jürgen Groß"]


def test_what_only_staff_opened_is_withdrawn_when_a_later_file_shows_that(school, group):
    upload(school, group, [*WEEK, view("3/04/24, 10:00", 8, 20, "Marking scheme")])
    assert "Marking scheme" in seen_by(school.ana)

    upload(
        school, group, [row("20/04/24, 10:00", 8, "created the note with id '4' for the user with id '7'")]
    )

    assert seen_by(school.ana) == TITLES


def test_the_classs_teacher_is_staff_in_a_log_and_its_learners_are_not_named(school, group):
    User.objects.filter(pk=school.ana.pk).update(name="Ana Alt")
    rows = [
        view("3/04/24, 10:00", 5, 20, "Marking scheme", "Tess"),
        view("3/04/24, 10:00", 7, 21, "For Ana Alt"),
    ]

    upload(school, group, WEEK + rows)

    assert seen_by(school.ana) == ["Course item 21", *TITLES]


def test_a_log_of_a_whole_site_is_refused_and_messages_are_left_out(school, group):
    elsewhere = [home("3/04/24, 10:00", 50, course=4), view("3/04/24, 10:01", 50, 40, "Casting list")]
    assert "several courses" in upload(school, group, WEEK + elsewhere).error
    assert not group.guests.exists()

    outside = [
        row("3/04/24, 10:00", 50, did) for did in ("has logged in", "sent a message to the user with id '7'")
    ]

    assert upload(school, group, WEEK + outside).summary["left_out"] == {"no_course": 2}
    assert group.guests.count() == 3


def test_material_stays_as_the_teacher_left_it(school, group):
    upload(school, group, WEEK)
    lava, exercise = (school.tess.posts.get(title=title) for title in TITLES)
    course = group.root.children.get()
    edit_post(lava, Draft.of("https://example.org/lava", title="Lava", activities=[group.root.pk]))
    delete_post(exercise)
    delete_activity(user=school.tess, activity=course)

    upload(school, group, WEEK + LATER[:1], site=SITE)

    assert seen_by(school.ana) == ["Lava"]
    assert not group.root.children.filter(deleted_at=None)
    assert group.events.filter(resource=lava.resource).count() == 3


def test_with_the_sites_address_material_links_to_moodle_and_is_shared_by_classes(school, group):
    other = school.klass(school.ben, name="9c")

    for each in (group, other):
        upload(school, each, WEEK, site=importer.clean_site(f"{SITE}/course/view.php?id=3"))

    assert school.tess.posts.filter(url=LAVA, unread=False).exists()
    assert school.tess.posts.count() == 2
    assert seen_by(school.ana) == seen_by(school.ben) == TITLES


@pytest.mark.parametrize("audience", ["private", "activity"])
def test_a_post_that_the_class_could_not_see_stays_hidden(school, group, audience):
    own = school.post(school.tess, "Too hard for 9b", url=LAVA, audience=audience)

    upload(school, group, WEEK, site=SITE)

    assert seen_by(school.ana) == TITLES
    assert not own.filings.exists()


def test_removing_an_import_leaves_what_others_need(school, group):
    first, second = upload(school, group, WEEK), upload(school, group, [home("20/04/24, 09:00", 7), *LATER])

    remove(first)

    assert group.events.count() == 3
    assert sorted(map(str, group.guests.all())) == ["Jürgen Groß", "Moodle user 9"]
    assert seen_by(school.ana) == ["Basalt", "Lava & ash"]

    remove(second)

    assert not (group.events.exists())
    assert not (group.guests.exists())
    assert not (seen_by(school.ana))
    assert list(Activity.objects.at_or_below(group.root).live()) == [group.root]
    assert upload(school, group, WEEK).summary["added"] == 7
    assert seen_by(school.ana) == TITLES


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 0, 1), (0, 2, 1)])
def test_an_event_stays_as_long_as_any_import_that_held_it(school, group, order):
    logs = [WEEK, [*WEEK, *LATER], [*WEEK, LATER[0]]]
    jobs = [upload(school, group, log) for log in logs]
    held = {number: job.summary["kept"] for number, job in enumerate(jobs)}

    for number in order:
        remove(jobs[number])
        del held[number]

        assert group.events.count() == max(held.values(), default=0)
        assert set(TITLES) <= set(seen_by(school.ana)) if held else not seen_by(school.ana)
    assert not group.guests.exists()


def test_removing_an_import_keeps_posts_that_the_teacher_changed(school, group):
    job = upload(school, group, WEEK)
    unfile_post(school.tess.posts.get(title=TITLES[0]), group.root.children.get())

    remove(job)
    upload(school, group, WEEK)

    assert (seen_by(school.tess), seen_by(school.ana)) == (TITLES, TITLES[1:])


def test_while_the_question_is_open_only_what_was_read_is_kept(school, group, tmp_path):
    job = upload(school, group, AMBIGUOUS)

    [kept] = stored_files(tmp_path)
    assert "Lava" in kept
    assert ADDRESS not in kept
    assert "viewed" not in kept
    assert not group.events.exists()

    answer(job, day_first=False)
    answer(job, day_first=True)

    assert worked(job).summary["span"] == "2 January 2024 to 2 March 2024"
    assert stored_files(tmp_path) == []


def test_a_file_goes_when_it_is_refused_cancelled_or_abandoned(school, group, tmp_path, monkeypatch):
    assert upload(school, group, b"Shopping list").stage == "failed"
    remove(upload(school, group, AMBIGUOUS))
    upload(school, group, AMBIGUOUS)
    removal.remove_expired()
    assert len(stored_files(tmp_path)) == 1

    later = timezone.now() + timedelta(days=2)
    monkeypatch.setattr(timezone, "now", lambda: later)
    removal.remove_expired()

    assert not (stored_files(tmp_path))
    assert not (LogImport.objects.exists())


def test_a_guest_goes_with_their_last_event(school, group):
    upload(school, group, WEEK)
    User.objects.guest(group, "view-1", name="Student view")
    group.guests.update(date_joined=timezone.now() - timedelta(days=400))
    group.events.exclude(user__name="Moodle user 8").delete()

    removal.remove_expired()

    assert sorted(map(str, group.guests.all())) == ["Moodle user 8", "Student view"]


@pytest.fixture
def broken_midway(monkeypatch):
    """The second part of the events is not stored at the first attempt."""
    calls, store = [], events.store

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise DatabaseError("disk full")
        return store(*arguments)

    monkeypatch.setattr(importer, "_STORED_AT_ONCE", 4)
    monkeypatch.setattr(events, "store", failing)


@pytest.mark.usefixtures("broken_midway")
def test_an_interrupted_import_is_finished_by_the_next_attempt(school, group):
    with pytest.raises(DatabaseError):
        upload(school, group, WEEK)

    assert worked(group.log_imports.get()).summary["added"] == group.events.count() == 7


@pytest.mark.parametrize("limit", [(guests, "MAX_GUESTS"), (material, "MAX_MATERIAL")])
def test_a_class_takes_only_so_many_people_and_items(school, group, monkeypatch, limit):
    monkeypatch.setattr(*limit, 1)

    assert "at most" in upload(school, group, WEEK).error
    assert not group.events.exists()


@pytest.fixture
def command(group, tmp_path):
    def run(rows, *options, teacher="tess"):
        file, out = tmp_path / "log.csv", io.StringIO()
        file.write_bytes(as_csv(rows))
        arguments = [file, "--class", "New", "--teacher", teacher, *options]
        call_command("import_usage", *arguments, stdout=out, stderr=io.StringIO())
        return out.getvalue().splitlines()[-1]

    return run


def test_the_command_makes_the_class_and_counts_what_it_added(school, command):
    assert command(WEEK).startswith("7 events added")
    assert command(WEEK, "--time-zone", "asia/muscat").startswith("0 events added")
    assert command(AMBIGUOUS, "--month-first").startswith("2 events added")
    assert (
        f"{Group.objects.taught_by(school.tess).get(name='New').events.earliest('at').at:%F}" == "2024-01-02"
    )


@pytest.mark.parametrize(
    ("rows", "options", "teacher", "told"),
    [
        (AMBIGUOUS, [], "tess", "--day-first for 1 February 2024 to 3 February 2024, or --month-first"),
        (WEEK, ["--month-first"], "tess", "only with the day first"),
        (WEEK, ["--time-zone", "Mars/Olympus"], "tess", "not a time zone"),
        (WEEK, [], "ana", "not a teacher"),
        (WEEK, [], "tess", "disk full"),
    ],
)
@pytest.mark.usefixtures("broken_midway")
def test_a_command_that_fails_changes_nothing(school, command, rows, options, teacher, told):
    with pytest.raises(CommandError, match=told):
        command(rows, *options, teacher=teacher)

    assert not (Group.objects.filter(name="New"))
    assert not (Event.objects.all())
    assert not (school.tess.posts.live())
