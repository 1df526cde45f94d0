"""What Spotlight and Wikifier are sent, and what becomes of their answers."""

import pytest

from crokodil.knowledge import upkeep
from crokodil.knowledge.studies import main_concepts
from crokodil.library.activities import add_activity
from crokodil.library.changes import Text
from crokodil.library.posts import changing
from tests.knowledge import services

KNOWN = {"quasar": "Quasar"}


@pytest.fixture(params=["spotlight", "wikifier"])
def annotator(request, switch_on):
    fake = {"spotlight": services.FakeSpotlight, "wikifier": services.FakeWikifier}[request.param]
    with fake(KNOWN) as server:
        switch_on(
            **{f"use_{request.param}": True, f"{request.param}_url": server.url}, wikifier_key=services.KEY
        )
        yield server


def fetched(post, text):
    with changing(post, by_owner=False) as change:
        change.texts["page"] = Text(text)
    return post


def test_only_the_text_of_shared_web_pages_is_sent(school, annotator):
    ana, own = school.ana, add_activity(user=school.ana, name="Mine")
    typed = {"note": "secret note", "tags": "secret tag", "text": "secret import"}
    fetched(school.post(ana, "secret title", into=[school.project], **typed), "shared page")
    fetched(school.post(ana, audience="friends"), "friendly page")
    school.post(ana, audience="everyone", **typed)
    fetched(school.post(ana, audience="private", into=[school.project]), "secret private page")
    fetched(school.post(ana), "secret unfiled page")
    later = fetched(school.post(ana, into=[own]), "page shared later")
    school.upload(ana, "essay.txt", b"secret upload", audience="everyone")

    school.work()
    assert sorted(request.form["text"] for request in annotator.requests) == ["friendly page", "shared page"]

    school.edit(later, audience="everyone", note="secret again")
    school.work()
    assert [request.form["text"] for request in annotator.requests[2:]] == ["page shared later"]


@pytest.mark.usefixtures("with_pack")
def test_the_answer_joins_the_local_concepts_and_is_asked_for_once(school, annotator):
    post = fetched(school.publish("Black holes"), "A quasar is powered by a black hole.")

    school.work()
    school.edit(post, note="Good")
    school.work()

    assert {"Quasar", "Black hole"} <= set(main_concepts([post.pk], 10))
    assert len(annotator.requests) == 1


@pytest.mark.usefixtures("with_pack")
def test_while_it_is_down_the_local_concepts_serve_and_the_admin_is_told(school, root, annotator):
    annotator.always = services.WEB_PAGE
    post = fetched(school.publish("Black holes"), "A quasar is powered by a black hole.")

    school.work()

    assert main_concepts([post.pk], 1) == ["Black hole"]
    assert upkeep.start_due() == 0
    assert root.get("/settings/knowledge/").context["status"].outside_error
