import copy
import hashlib
import uuid
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from crokodil.api import limits, xapi
from crokodil.library.groups import delete_group
from crokodil.lms import guests, material
from crokodil.lms.xapi.addresses import publishable
from crokodil.lms.xapi.keys import choose_course
from crokodil.lms.xapi.statements import read_statements
from crokodil.lms.xapi.validation import VOIDED
from tests.lms.logs import seen_by

ID = "0b7e5a52-3c1d-4f7a-9d55-6f1f0c1e2a3b"
COURSE = {
    "id": "https://lms.example.edu/course/3",
    "definition": {"type": "http://adlnet.gov/expapi/activities/course", "name": {"en": "Geology"}},
}


def said(**parts):
    return {
        "actor": {"name": "Kim Lee", "mbox": "mailto:kim@example.edu"},
        "verb": {"id": "http://id.tincanapi.com/verb/viewed"},
        "object": {
            "id": "https://example.org/lava",
            "definition": {"name": {"de": "Lavastrom", "en-GB": "Lava"}},
        },
        "timestamp": "2024-03-14T10:05:00+01:00",
        "context": {"contextActivities": {"grouping": [COURSE]}},
    } | parts


def test_a_statement_becomes_an_event_a_guest_and_material(school, group, send):
    assert send(said(id=ID)).json() == [ID]

    event, post = group.events.get(), school.tess.posts.get()
    assert (str(event.user), event.action, f"{event.at:%F %R}") == ("Kim Lee", "open", "2024-03-14 09:05")
    assert (event.resource, event.activity.name, post.url) == (
        post.resource,
        "Geology",
        "https://example.org/lava",
    )
    assert seen_by(school.ana) == ["Lava"]
    assert Client().get("/xapi/about").json() == {"version": ["1.0.3"]}


def test_questions_attempts_and_messages_of_another_system_are_not_taken(school, group, send):
    def about(iri, **definition):
        return said(object={"id": f"https://example.org/{iri}", "definition": definition})

    others = [
        said(verb={"id": "http://adlnet.gov/expapi/verbs/commented"}),
        about("q/1", interactionType="choice"),
        about("mail/1", type="http://id.tincanapi.com/activitytype/email"),
        about("quiz/attempts/17"),
    ]
    assert len(send(others).json()) == 4
    assert not group.guests.exists()

    send(about("film", type="https://w3id.org/xapi/video/activity-type/video", name={"en": "Film"}))
    assert seen_by(school.ana) == ["Film"]


def test_another_system_reports_on_one_course(school, group, send):
    drama = {"contextActivities": {"parent": COURSE | {"id": "urn:course:drama"}}}
    casting = said(object={"id": "urn:casting", "definition": {"name": {"en": "Casting"}}}, context=drama)
    ash = said(object={"id": "urn:ash", "definition": {"name": {"en": "Ash"}}}, context={})

    for batch in ([casting, said()], [said()], [casting], [ash]):
        send(batch)
    assert seen_by(school.ana) == ["Ash", "Lava"]

    choose_course(teacher=school.tess, group=group, address="urn:course:drama")
    send([casting, said(object={"id": "urn:basalt"})])
    assert seen_by(school.ana) == ["Ash", "Casting", "Lava"]


def test_a_retry_adds_nothing(group, send):
    batch = [said(id=ID), said(), said()]

    first, second = send(batch).json(), send(batch).json()
    changed = send(said(object={"id": "urn:other"}), "PUT", f"?statementId={ID.upper()}")

    assert first == second
    assert (len(set(first)), changed.status_code, group.events.count()) == (3, 204, 3)
    assert material.material_of(group).count() == 1


def test_a_voided_statement_is_deleted_and_does_not_come_back(group, send):
    voiding = said(verb={"id": VOIDED}, object={"objectType": "StatementRef", "id": ID})
    send([said(id=ID), said()])

    send(voiding)
    send(said(id=ID))

    assert group.events.count() == 1


def test_an_email_address_is_not_stored_and_its_sum_is_the_same_person(group, send):
    digest = hashlib.sha1(b"mailto:kim@example.edu").hexdigest()

    send(
        [
            said(actor={"name": "kim@example.edu", "mbox": "mailto:Kim@example.edu"}),
            said(actor={"mbox_sha1sum": digest}),
        ]
    )

    stored = str(group.guests.values().get()).lower()
    assert "example.edu" not in stored
    assert digest[:20] not in stored


def test_searches_keep_their_query_and_a_course_is_no_material(school, group, send):
    search = said(verb={"id": "https://w3id.org/xapi/acrossx/verbs/searched"}, result={"response": "pumice"})
    team = {"objectType": "Group", "member": [{"openid": "https://example.org/kim"}]}

    send([search, said(object=COURSE, result={"response": "An answer"}), said(actor=team)])

    assert list(group.events.order_by("pk").values_list("action", "text")) == [
        ("search", "pumice"),
        ("other", ""),
    ]
    assert not school.tess.posts.exists()


@pytest.mark.parametrize(
    ("iri", "url"),
    [
        ("https://e.org/view.php?id=4&sesskey=abc&userid=7", "https://e.org/view.php?id=4"),
        ("https://kim:secret@e.org/a;jsessionid=1#access_token=x", "https://e.org/a"),
        ("https://e.org/a?who=Kim", ""),
        ("https://e.org/people/kim%40example.edu", ""),
        ("urn:course:lava", ""),
    ],
)
def test_an_address_is_published_only_without_secrets(iri, url):
    assert publishable(iri) == url


def test_one_bad_statement_fails_its_batch(group, send):
    faults = {
        "actor": {"actor": {"name": "Kim"}},
        "actor.mbox": {"actor": {"mbox": "kim@example.edu"}},
        "verb.id": {"verb": {"id": "viewed"}},
        "object.id": {"object": {}},
        "object.objectType": {"verb": {"id": VOIDED}},
        "id": {"id": "7"},
        "timestamp": {"timestamp": "yesterday"},
        "result.success": {"result": {"success": None}},
        "result.score.scaled": {"result": {"score": {"scaled": 2}}},
        "result.duration": {"result": {"duration": "5 min"}},
        "colour": {"colour": "red"},
    }
    for place, parts in faults.items():
        response = send([said(), said(**parts)])
        assert (response.status_code, response.json()["detail"].split(":")[0]) == (
            400,
            f"statements.1.{place}",
        )
    assert not (group.events.exists())
    assert not (group.guests.exists())


def test_requests_that_break_the_protocol_are_refused(group, send):
    assert send(said(), password="wrong").status_code == 401
    assert send(said(), version="").status_code == 400
    assert send("{").status_code == send("[" * 100_000).status_code == 400
    assert send([said(id=ID), said(id=ID)]).status_code == 400
    assert send(said(), "PUT").status_code == 400
    assert send(said(id=ID), "PUT", f"?statementId={uuid.uuid4()}").status_code == 400
    assert send([{}] * 501).status_code == send(" " * (xapi.MAX_BYTES + 1)).status_code == 413
    assert send("", "GET").status_code == 405
    assert not group.events.exists()


@pytest.mark.parametrize(
    "end",
    [
        lambda school, group: delete_group(user=school.tess, group=group),
        lambda school, group: group.memberships.filter(user=school.tess).update(role="member"),
    ],
)
def test_a_key_ends_with_its_class_or_its_teachers_place(school, group, send, end):
    assert send(said()).status_code == 200
    end(school, group)
    assert send(said()).status_code == 401


def test_requests_people_and_material_are_bounded(school, group, send, monkeypatch):
    monkeypatch.setattr(limits, "WINDOW", 10**8)
    monkeypatch.setattr(xapi, "REQUESTS_A_MINUTE", 2)
    monkeypatch.setattr(material, "MAX_MATERIAL", 1)
    monkeypatch.setattr(guests, "MAX_GUESTS", 1)

    send([said(), said(object={"id": "urn:ash"})])

    assert list(group.events.order_by("pk").values_list("action", flat=True)) == ["open", "other"]
    assert send(said(actor={"openid": "https://example.org/bo"})).status_code == 400
    assert send(said()).status_code == 429


def places(value, path=()):
    yield path
    for key, part in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield from places(part, (*path, key))


FULL = said(id=ID, result={"score": {"raw": 1, "max": 2}, "response": "x", "extensions": {"urn:query": "x"}})
ODD = [
    None,
    True,
    7,
    "",
    "x",
    "urn:x",
    "9999-12-31T23:59:59-12:00",
    [],
    [None],
    {},
    {"objectType": ["Group"]},
]


@settings(max_examples=150)
@given(st.sampled_from(list(places(FULL))[1:]), st.sampled_from(ODD))
def test_any_value_in_any_place_is_refused_or_read(path, value):
    holder = statement = copy.deepcopy(FULL)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]], now = value, timezone.now()

    with suppress(ValidationError):
        [read] = read_statements([statement], now)
        assert read.at <= now
        assert value is not None or "extensions" in path


@pytest.mark.parametrize("ahead", [timedelta(seconds=30), timedelta(days=36_500)])
def test_a_statement_from_the_future_is_timed_by_its_arrival(group, send, ahead):
    before = timezone.now()

    assert send(said(timestamp=(before + ahead).isoformat())).status_code == 200

    assert before <= group.events.get().at <= timezone.now()
