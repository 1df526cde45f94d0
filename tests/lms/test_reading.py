import csv
import gzip
import io
from contextlib import suppress
from datetime import datetime

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from crokodil.lms.moodle import reader
from crokodil.lms.moodle.descriptions import read_deed
from crokodil.lms.moodle.log import Log
from crokodil.lms.moodle.reader import read_log
from crokodil.lms.moodle.times import read_stamp
from tests.lms.logs import HEADER, WEEK, as_csv, as_xlsx, home, row, view


def meaning(content):
    log = read_log(content)
    events = [(str(at), *entry[2:]) for at, entry in log.oldest_first(log.order())]
    return events, log.people, log.modules, log.course, log.course_name, log.left_out


def spelt(spell):
    return [[spell(datetime.strptime(time, "%d/%m/%y, %H:%M")), *rest] for time, *rest in WEEK]  # noqa: DTZ007


def at_times(*times):
    return as_csv([home(time, 7) for time in times])


def test_a_log_tells_who_opened_what_in_which_order():
    events, people, modules, course, course_name, left_out = meaning(as_csv(WEEK))

    assert [event[:3] for event in events] == [
        ("2024-03-13 08:00:00", 2, ""),
        ("2024-03-13 08:01:00", 2, "19"),
        ("2024-03-14 09:05:00", 7, ""),
        ("2024-03-14 09:05:00", 7, "11"),
        ("2024-03-14 09:05:00", 7, "12"),
        ("2024-03-14 09:05:00", 7, "12"),
        ("2024-04-02 15:30:00", 8, "11"),
    ]
    assert people == {2: ("", True), 7: ("Jürgen Groß", False), 8: ("", False)}
    assert (modules["11"], modules["12"]) == (("resource", "Lava & ash"), ("resource", "Übung für 5 €"))
    assert (course, course_name, left_out) == ("3", "Geology", {})


GERMAN = ["Zeit", "Vollständiger Name", "Betroffen", "Ereigniskontext", "Komponente", "Name", "Beschreibung"]
FORMS = {
    "bom": lambda: as_csv(WEEK, encoding="utf-8-sig"),
    "utf-16": lambda: as_csv(WEEK, encoding="utf-16", delimiter="\t"),
    "windows": lambda: as_csv(WEEK, encoding="cp1252", delimiter=";"),
    "mac": lambda: as_csv(WEEK, lineterminator="\r"),
    "gzip": lambda: gzip.compress(as_csv(WEEK)),
    "title": lambda: as_csv([["End of report"], [], *WEEK, ["", ""]], above=[["Logs, spring"], []]),
    "columns": lambda: as_csv(
        [cells[::-1] for cells in WEEK], header=[name.upper() for name in HEADER[::-1]]
    ),
    "oldest first": lambda: as_csv(WEEK[::-1]),
    "german": lambda: as_csv(spelt(lambda at: f"{at:%d.%m.%y, %H:%M}"), header=GERMAN, encoding="cp1252"),
    "seconds": lambda: as_csv(spelt(lambda at: f"{at:%d/%m/%y, %H:%M:%S}")),
    "american": lambda: as_csv(spelt(lambda at: f"{at:%m/%d/%Y %I:%M %p}")),
    "words": lambda: as_csv(spelt(lambda at: f"{at:%d %B %Y, %I:%M:%S %p}")),
    "iso": lambda: as_csv(spelt(datetime.isoformat)),
    "workbook": lambda: as_xlsx(WEEK),
    "date cells": lambda: as_xlsx(spelt(lambda at: at)),
    "day counts": lambda: as_xlsx(
        spelt(lambda at: (at - at.replace(1899, 12, 30, 0, 0)).total_seconds() / 86400)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_log_that_was_saved_in_another_way_means_the_same(form):
    assert meaning(FORMS[form]()) == meaning(as_csv(WEEK))


def test_only_the_time_and_the_description_are_needed():
    bare = as_csv([[cells[0], cells[6]] for cells in WEEK], header=["Time", "Description"])

    assert meaning(bare)[0] == meaning(as_csv(WEEK))[0]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (lambda: b"", "not a Moodle log"),
        (lambda: b"url,title\nhttps://e.org,A\n", "not a Moodle log"),
        (lambda: b"\x89PNG\x81\x8d\x00\xff\xfe", "not a Moodle log"),
        (lambda: b"Time,Description\n2024-03-01 10:00,Lunch\n", "not a Moodle log"),
        (lambda: as_csv([]), "no rows"),
        (lambda: as_csv(WEEK) + b'"1/01/24, 10:00,-', "Line 9 has a quotation mark"),
        (lambda: as_xlsx(WEEK)[:-100], "damaged"),
        (lambda: as_xlsx(WEEK, sheets=2), "several sheets"),
        (lambda: at_times("14/03/24"), "cannot be read, as in row 2"),
        (lambda: at_times("14/03/24, 10:00", "03/15/24, 10:00"), r"day first \(14/03/24\).*\(03/15/24\)"),
        (lambda: at_times("2024-02-03 10:00", "14/03/24, 10:00"), "converted only some"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, told):
    with pytest.raises(ValidationError, match=told):
        meaning(content())


def test_the_number_of_rows_is_limited(monkeypatch):
    monkeypatch.setattr(reader, "MAX_ROWS", 6)

    assert read_log(as_csv(WEEK[:6])).rows == 6
    with pytest.raises(ValidationError, match="more than 6 rows"):
        read_log(as_csv(WEEK))


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["1/02/24, 10:00"], None),
        (["1/02/24, 10:00", "31/02/24, 10:00"], None),
        (["1/02/24, 10:00", "13/02/24, 10:00"], True),
        (["1/02/24, 10:00", "2/13/24, 10:00"], False),
        (["2/02/24, 10:00"], True),
        (["1.02.24, 10:00"], True),
    ],
)
def test_the_order_of_day_and_month_is_open_unless_a_date_shows_it(times, order):
    assert read_log(at_times(*times)).order() is order


def test_rows_are_left_out_with_their_reasons():
    odd = [row("14/03/24, 10:00", None, ""), home("14/03/24, 10:00", -1), home("30/02/24, 10:00", 9)]

    log = read_log(as_csv([*WEEK, *odd]))

    assert log.first_left_out == {"bad_date": [2], "system_user": [3], "no_user": [4]}
    assert (log.rows, len(log.entries), 9 in log.people) == (10, 7, False)


def test_a_row_without_an_id_goes_to_the_only_person_of_that_name():
    time, twins = (
        "14/03/24, 10:00",
        [view("14/03/24, 09:30", user, 11, "Lava", "Kim Lee") for user in (20, 21)],
    )
    nameless = [
        row(time, None, "User added submission 'Mine'", name=name) for name in ("Jürgen Groß", "Kim Lee")
    ]

    log = read_log(as_csv([*WEEK, *twins, *nameless]))

    assert (log.entries[0].user, log.left_out) == (7, {"no_user": 1})


@pytest.mark.parametrize("context", ["User: Kim Lee", "Other", "Assignment: Resit for JÜRGEN GROSS"])
def test_a_context_that_may_name_a_learner_gives_no_title(context):
    visit = row("14/03/24, 10:00", 8, "viewed the 'assign' activity with course module id '30'", context)

    assert read_log(as_csv([*WEEK, visit])).modules["30"] == ("assign", "")


@pytest.mark.parametrize(
    ("did", "staff"),
    [
        ("enrolled the user with id '8' using the enrolment method 'manual' in the course with id '3'", True),
        ("enrolled the user with id '7' using the enrolment method 'self' in the course with id '3'", False),
        ("viewed the grading table for the assignment with course module id '4'", True),
        ("updated the grade with id '1' for the user with id '7' for the grade item with id '2'", False),
        ("viewed the log report for the course with id '3'", True),
        ("viewed the user report in the gradebook", False),
        ("has created the discussion with id '1' in the forum with course module id '4'", False),
    ],
)
def test_staff_are_told_by_what_learners_cannot_do(did, staff):
    assert read_deed(f"The user with id '7' {did}.").shows_staff is staff


def test_a_log_that_waits_for_an_answer_is_kept_whole():
    log, file = read_log(as_csv([*WEEK, home("30/02/24, 10:00", 9)])), io.BytesIO()

    log.dump(file)

    assert Log.load(io.BytesIO(file.getvalue())) == log


@settings(max_examples=40)
@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2090, 1, 1)),  # noqa: DTZ001
    st.sampled_from(["%d/%m/%y, %H:%M", "%d-%m-%Y %I:%M %p", "%Y/%m/%d %H:%M", "%A, %d %b %Y, %H:%M"]),
)
def test_any_time_is_read_back(moment, spelling):
    assert read_stamp(f"{moment:{spelling}}").day_first == moment.replace(second=0, microsecond=0)


@settings(max_examples=60)
@given(st.integers(0, 1200), st.integers(0, 30), st.binary(max_size=6))
def test_a_damaged_log_is_refused_or_has_each_row_accounted_for(start, length, noise):
    whole = as_csv(WEEK)
    with suppress(ValidationError):
        log = read_log(whole[:start] + noise + whole[start + length :])
        assert log.rows == len(log.entries) + sum(log.left_out.values())


@pytest.mark.parametrize(
    ("course", "counts"),
    [
        ("m1-f19", (7033, 7019, 14, 0, 0, 35)),
        ("m1-sp20", (12201, 10319, 1652, 230, 0, 48)),
        ("m1-sp21", (2311, 1997, 310, 4, 0, 11)),
        ("m5-sp18", (2140, 1786, 351, 0, 3, 11)),
    ],
)
def test_real_exports_give_their_published_counts_and_staff(data, course, counts):
    log = read_log((data / "moodle" / "original" / f"{course}.csv").read_bytes())

    left_out = [log.left_out.get(reason, 0) for reason in ("no_user", "system_user", "bad_date")]
    assert (log.rows, len(log.oldest_first(log.order())), *left_out, len(log.people)) == counts
    with gzip.open(data / "moodle" / "labels.csv.gz", "rt") as file:
        roles = {
            each["user"]: each["role"] == "staff" for each in csv.DictReader(file) if each["course"] == course
        }
    assert {f"{course}-u{user}": person.is_staff for user, person in log.people.items()} == roles


@pytest.mark.parametrize("start", ["17/10/21, 12:", "17 Oct 2021 12:"])
def test_a_minute_of_many_digits_is_no_time(start):
    assert read_stamp(start + "4" * 60).day_first is None
