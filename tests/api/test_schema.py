"""The schema is right, and schemathesis can make no operation crash or depart from it.

FUZZ_EXAMPLES=60 makes a long, random run.
"""

import os
from collections import Counter

import pytest
import schemathesis
from django.contrib.auth.hashers import make_password
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from rest_framework.authtoken.models import Token
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks
from schemathesis.transport.serialization import Binary

from crokodil.accounts.models import User
from crokodil.api import limits
from crokodil.api.docs import document
from crokodil.core.jobs import run_unfinished
from crokodil.enrichment import uploads
from crokodil.exchange.imports import confirm_import
from crokodil.library import activities, groups, posts
from crokodil.library.models import Tag
from crokodil.recommendations.dismissals import dismiss
from crokodil.recommendations.exploring.explorations import rate_items
from tests.api.test_files import FILE
from tests.school import CAPTIONS, rolled_back

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def operations():
    return [operation for path in document()["paths"].values() for operation in path.values()]


def test_every_operation_has_its_own_name_a_summary_and_its_refusals():
    names = [operation["operationId"] for operation in operations()]

    assert len(set(names)) == len(names)
    for operation in operations():
        assert operation["operationId"].startswith(f"{operation['tags'][0]}_")
        assert operation["summary"]
        assert {"400", "401", "404", "429"} < operation["responses"].keys()


def test_anybody_gets_the_schema_as_yaml_or_json(db, client):
    assert client.get("/api/v1/schema/").text.startswith("openapi: 3")
    assert client.get("/api/v1/schema/?format=json").json()["paths"].keys() == document()["paths"].keys()


@pytest.fixture
def real(school, ana):
    """Values that exist, by the name of a field, or for an `id` by its subject or its operation."""
    user, project = school.ana, school.project
    User.objects.filter(pk=user.pk).update(password=make_password("the old one"))  # The token stays.
    user.refresh_from_db()
    post, gone = school.post(user, "Lava", tags="lava, person:Pliny", into=[project]), school.post(user)
    posts.delete_post(gone)
    uploads.attach(post, uploads.File.of("lava.srt", CAPTIONS))
    for title in ("Lava lakes", "Lava flows"):
        school.publish(title, tags="lava")
    old = activities.add_activity(user=user, name="Old")
    activities.delete_activity(user=user, activity=old)
    old_group = groups.create_group(user=user, name="Old")
    groups.delete_group(user=user, group=old_group)
    previewed, imported = (user.imports.get(pk=ana.upload(FILE)["id"]) for _ in range(2))
    current = school.explore(user, topic="lava")
    confirm_import(imported, audience="")
    run_unfinished()
    item = current.items.first()
    rate_items(current, {item.pk: 5})
    dismiss(learner=user, resource=current.items.last().resource_id)
    return {
        "activities/id": project.pk,
        "explorations/id": current.exploration_id,
        "groups/id": school.team.pk,
        "imports/id": imported.pk,
        "posts/id": post.pk,
        "resources/id": post.resource_id,
        "rounds/id": current.pk,
        "tags/id": Tag.objects.get(key="lava").pk,
        "activities_restore/id": old.pk,
        "groups_restore/id": old_group.pk,
        "imports_confirm/id": previewed.pk,
        "posts_restore/id": gone.pk,
        "activity": project.pk,
        "code": school.team.join_code,
        "posts_captions/file": Binary(CAPTIONS),
        "posts_upload/file": Binary(CAPTIONS),
        "recommendations_list/tag": "lava",
        "group": school.team.pk,
        "item": item.pk,
        "items": [item.pk],
        "links": [{"url": "https://e.org/new"}],
        "old": "the old one",
        "parent": school.team.root.pk,
        "posts": [post.pk],
        "ratings": {str(item.pk): 4},
        "resource": post.resource_id,
        "share": activities.share_activity(user=user, activity=project, recipient=school.cy).pk,
        "url": "https://e.org/new",
        "user": "cy",
        "username": "ben",
    }


@pytest.fixture
def application(settings, monkeypatch):
    """The site in this process. Like Django's test client, it must leave the test's connection open."""
    settings.API_RATE = 0
    monkeypatch.setattr(limits, "PASSWORD_CHANGES", 0)
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def make_real(case, real, *parts):
    """Random ids would almost never get past the look-up."""
    name = case.operation.definition.raw["operationId"]
    for part in parts:
        for field in part if isinstance(part, dict) else ():
            keys = [f"{name}/{field}", f"{name.split('_')[0]}/{field}", field]
            part[field] = next((real[key] for key in keys if key in real), part[field])


@pytest.mark.long
def test_no_request_crashes_or_gets_an_answer_that_the_schema_lacks(school, real, application):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/?format=json", application)
    headers = {"Authorization": f"Token {Token.objects.get(user=school.ana).key}"}
    succeeded = Counter()

    def fuzz(operation, mode, examples):
        @settings(max_examples=examples, derandomize=not EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(mode), st.integers(0, 9))
        def send(case, chance):
            parts = [case.path_parameters, case.query, case.body]
            make_real(case, real, *parts[: 3 if chance < 7 else 1 if chance < 9 else 0])
            with rolled_back():
                response = case.call_and_validate(headers=headers, checks=CHECKS)
            succeeded[operation.definition.raw["operationId"]] += response.status_code < 300

        send()

    for operation in (result.ok() for result in schema.get_all_operations()):
        fuzz(operation, schemathesis.GenerationMode.POSITIVE, EXAMPLES or 5)
        if operation.body or operation.query:
            fuzz(operation, schemathesis.GenerationMode.NEGATIVE, EXAMPLES or 3)

    never = {operation["operationId"] for operation in operations()} - set(+succeeded)
    assert len(never) <= (0 if EXAMPLES else 3), never
