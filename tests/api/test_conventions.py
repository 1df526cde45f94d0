"""What holds for every endpoint."""

import base64

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from crokodil.accounts.memberships import end_membership, join_group
from crokodil.api.docs import document
from crokodil.library import groups
from crokodil.library.models import Tag
from crokodil.recommendations.corpus import viewpoints
from crokodil.recommendations.exploring import explorations
from tests.web.test_query_counts import grow

NOT_FOUND = {"detail": "Not found."}
RANKED_ONCE = {"recommendations/", "resources/{id}/similar/"}


def list_addresses(school):
    """Every list in the schema, with the address of a well-filled one."""
    ids = {
        "activities": school.project.pk,
        "groups": school.team.pk,
        "resources": school.ana.posts.get(url="https://e.org/common").resource_id,
        "tags": Tag.objects.get(key="lava").pk,
    }
    addresses = {}
    for path, operations in document()["paths"].items():
        if "List'" in str(operations.get("get")) and "suggest" not in path:  # That one never grows.
            path = path.removeprefix("/api/v1/")
            addresses[path] = path.format(id=ids.get(path.split("/")[0]), username="ben")
    return addresses


def grow_all(school, numbers):
    grow(school, numbers)
    for n in numbers:
        groups.delete_group(user=school.ana, group=groups.create_group(user=school.ana, name=f"Gone {n}"))
        end_membership(
            user=school.ana, membership=join_group(user=school.user(f"gone{n}"), group=school.team)
        )
        school.ana.imports.create()
        school.ana.dismissals.create(resource=school.publish().resource)
        explorations.begin_exploration(learner=school.ana, activity=school.project)
        explorations.begin_exploration(learner=school.ana, resource=school.publish().resource_id)


def test_a_longer_list_takes_no_more_queries(school, ana, in_one_part):
    def measure(address):
        viewpoints._corrector.cache_clear()
        viewpoints._part.cache_clear()
        with CaptureQueriesContext(connection) as queries:
            rows = len(ana(f"GET {address}?limit=100")["results"])
        return rows, len(queries)

    grow_all(school, range(2))
    addresses = list_addresses(school).values()
    short = list(map(measure, addresses))
    grow_all(school, range(2, 6))

    assert len(addresses) >= 20
    for address, (few, before) in zip(addresses, short, strict=True):
        many, after = measure(address)
        assert many > few, address
        assert after <= before + 1, address  # A look-up for reasons is skipped when none needs it.


def test_following_next_gives_each_list_whole(school, ana):
    grow_all(school, range(3))

    for path, address in list_addresses(school).items():
        page = ana(f"GET {address}?limit=2")
        assert (page.keys(), len(page["results"])) == ({"results", "next"}, 2), path
        rows = page["results"]
        while page["next"]:
            page = ana.client.get(page["next"]).json()
            rows += page["results"]
        assert path in RANKED_ONCE or rows == ana(f"GET {address}")["results"], path


def test_what_is_hidden_answers_like_what_does_not_exist(school, ana, dee):
    post = school.post(school.ana, tags="lava")
    hidden = {
        "posts": post.pk,
        "resources": post.resource_id,
        "tags": Tag.objects.get().pk,
        "activities": school.project.pk,
        "groups": school.team.pk,
        "people": "ana",
    }

    for subject, key in hidden.items():
        ana(f"GET {subject}/{key}/")
        for missing in (key, 0, 10**17, 10**30, "%00", "%ED%A0%80"):
            assert dee(f"GET {subject}/{missing}/", status=404) == NOT_FOUND


@pytest.mark.parametrize("path", ["", "nothing", "nothing/", "posts/1/2/", "exports/pdf/", "a%0Ab/"])
def test_an_unknown_address_answers_json(ana, path):
    assert ana(f"GET {path}", status=404) == NOT_FOUND


def test_an_unknown_address_needs_no_token_or_csrf_cookie(db):
    assert Client(enforce_csrf_checks=True).post("/api/v1/nothing/").json() == NOT_FOUND


def test_an_address_without_its_last_slash_keeps_its_method(ana):
    response = ana.client.post("/api/v1/posts?a=b")

    assert (response.status_code, response.url) == (308, "/api/v1/posts/?a=b")


@pytest.mark.parametrize("path", ["me/", "posts/1/", "schema/"])
def test_a_wrong_method_answers_json_and_names_the_right_ones(ana, path):
    assert "PUT" in ana.refusal(f"PUT {path}", status=405)
    assert "GET" in ana.client.options(f"/api/v1/{path}")["Allow"]


@pytest.mark.parametrize("token", ["", "Token", "Token wrong", "Token a\0b", "Token é", "Bearer abc"])
def test_a_bad_token_answers_401_in_json(school, token):
    response = Client().get("/api/v1/me/", headers={"Authorization": token, "Accept": "text/html"})

    assert (response.status_code, list(response.json())) == (401, ["detail"])


def test_bad_input_has_a_sentence_and_the_faults_by_field(ana):
    refusal = ana("POST posts/", {"tags": ["fine", {"label": "x", "type": "colour"}]}, status=400)

    assert list(refusal["fields"]) == ["tags.1.type", "url"]
    assert refusal["detail"].endswith("is not a valid choice. url: This field is required.")


@pytest.mark.parametrize("text", [r"a\u0000b", r"a\ud800b"])
@pytest.mark.parametrize("body", ['"title": "%s"', '"audience": "%s"', '"tags": ["%s"]', '"%s": 1'])
def test_text_that_cannot_be_stored_is_refused_wherever_it_is(ana, body, text):
    def send(text, status):
        ana(
            "POST posts/",
            f'{{"url": "e.org/a", {body % text}}}',
            content_type="application/json",
            status=status,
        )

    send(text, 400)
    send("private", 201)


@pytest.mark.parametrize("number", [0, -1, 2**63, 10**400, 1.5, "x"], ids=lambda number: str(number)[:20])
def test_a_number_that_is_no_id_is_refused(ana, number):
    ana("POST posts/delete/", {"posts": [number]}, status=400)
    ana("POST rounds/", {"resource": number}, status=400)
    ana(f"GET exports/csv/?activity={number}", status=400)
    ana(f"GET tags/?offset={number}&limit={number}")


@pytest.mark.parametrize("position", ["", "x", "9" * 30])
def test_a_damaged_cursor_is_refused(school, ana, position):
    def cursor(position):
        return {"cursor": base64.b64encode(f"p={position}".encode()).decode()}

    ana("GET activities/", cursor(position), status=404)
    assert len(ana("GET activities/", cursor(school.project.pk))["results"]) == 1


def test_a_query_with_too_many_fields_is_refused(ana):
    assert "too large" in ana.refusal("GET posts/?" + "tag=a&" * 2000)
