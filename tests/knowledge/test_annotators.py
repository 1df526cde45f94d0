import math

import pytest

from recommender.knowledge.building import Page, Wiki
from recommender.knowledge.shelf import Shelf
from recommender.knowledge.titles import Edition
from recommender.knowledge.wikifier import LocalWikifier
from recommender.sources import spotlight, transport
from recommender.sources.service import ServiceError
from recommender.sources.spotlight import Spotlight
from recommender.sources.wikifier_org import WikifierOrg
from tests.knowledge.services import (
    CONCEPTS,
    DOWN,
    KEY,
    WEB_PAGE,
    FakeSpotlight,
    FakeWikifier,
    Reply,
    json_reply,
)

FILLER = "And so it went on and on. "


def client_of(server, **options):
    if isinstance(server, FakeSpotlight):
        return Spotlight(server.url, **options)
    return WikifierOrg(server.url, KEY, **options)


@pytest.fixture(params=[FakeSpotlight, FakeWikifier])
def server(request):
    with request.param() as server:
        yield server


@pytest.fixture(scope="module", params=[FakeSpotlight, FakeWikifier, LocalWikifier])
def annotator(request, tmp_path_factory):
    if request.param is LocalWikifier:
        links = ", ".join(f"[[{title}|{phrase}]]" for phrase, title in CONCEPTS.items())
        pages = [Page(title, f"This page has to do with {links}.") for title in CONCEPTS.values()]
        yield LocalWikifier(Shelf(tmp_path_factory.mktemp("shelf")).install((Wiki(), pages)))
    else:
        with request.param() as server:
            yield client_of(server)


def test_concepts_come_by_title_and_best_first(annotator):
    ranks = annotator.annotate("Gödel came to Paris. It was Gödel who spoke, and they all heard Gödel.")

    assert list(ranks) == ["Kurt Gödel", "Paris"]
    assert 1 >= ranks["Kurt Gödel"] > ranks["Paris"] > 0


@pytest.mark.parametrize("text", ["", " \n", FILLER, "\0 & text=%zz \ud800 <b>"])
def test_a_text_about_nothing_has_no_concepts(annotator, text):
    assert annotator.annotate(text) == {}


def test_a_long_text_is_read_to_its_end(annotator):
    text = (
        "It began with radium. " * 20
        + FILLER * (annotator.chunk_length // len(FILLER) + 9)
        + "It ended in Paris."
    )

    assert list(annotator.annotate(text)) == ["Radium", "Paris"]


def test_a_service_gets_the_text_in_chunks_under_the_operators_name(server):
    client, text = client_of(server, contact="it@school.example"), "Gödel & co. " * 1_000

    client.annotate(text)

    parts = [request.form["text"] for request in server.requests]
    assert " ".join(parts) == text.strip()
    assert max(map(len, parts)) < 10_000
    assert server.requests[0].headers["User-Agent"].endswith("(it@school.example)")


@pytest.mark.parametrize(
    "reply",
    [
        DOWN,
        WEB_PAGE,
        json_reply([]),
        json_reply({"status": "fine"}),
        json_reply({"annotations": ["Paris"], "Resources": ["Paris"]}),
    ],
)
def test_a_bad_answer_is_an_error_rather_than_no_concepts(server, reply):
    server.next = [reply]

    with pytest.raises(ServiceError, match=r"127\.0\.0\.1"):
        client_of(server).annotate("Paris")
    assert list(client_of(server).annotate("Paris")) == ["Paris"]


def test_the_text_does_not_follow_a_redirect(server):
    with type(server)() as elsewhere:
        server.always = Reply(307, {"Location": elsewhere.url})

        with pytest.raises(ServiceError, match="status 307"):
            client_of(server).annotate("Paris")
        assert not elsewhere.requests


def test_a_service_that_is_slow_or_gone_is_an_error(server, monkeypatch):
    server.delay = 60
    with monkeypatch.context() as patch:
        patch.setattr(transport, "ANNOTATION_SECONDS", 0.05)
        with pytest.raises(ServiceError, match="in time"):
            client_of(server).annotate("Paris")

    server.close()
    with pytest.raises(ServiceError, match="connection"):
        client_of(server).annotate("Paris")


def test_a_probe_must_find_something(server):
    assert client_of(server).probe().endswith("test sentence: Marie Curie, Paris, Radium.")

    server.concepts = {}
    with pytest.raises(ServiceError, match="no concept"):
        client_of(server).probe()


def test_spotlight_weighs_by_similarity_and_skips_what_is_unusable():
    german = Edition("de")
    scores = [(german.iri("Blatt"), "0.9"), (german.iri("Blatt"), "0.6"), (german.iri("C#"), "0.5")]
    scores += [(german.iri("Baum"), "NaN"), (Edition().iri("Leaf"), "1.0")]
    with FakeSpotlight() as server:
        server.always = json_reply({"Resources": [{"@URI": iri, "@similarityScore": s} for iri, s in scores]})

        assert client_of(server, edition=german).annotate("Blatt") == {"Blatt": 0.75, "C#": 0.25}


def test_spotlights_default_address_follows_the_edition():
    assert Spotlight(spotlight.DEFAULT_URL, edition=Edition("de")).url.endswith(".org/de/annotate")


def test_wikifier_is_told_the_language_and_its_pageranks_are_kept():
    ranks = [{"title": "Blatt", "pageRank": 0.03}, {"title": "Baum"}, {"title": "Ast", "pageRank": math.inf}]
    with FakeWikifier() as server:
        server.always = json_reply({"annotations": ranks})

        assert client_of(server, edition=Edition("de")).annotate("Blatt") == {"Blatt": pytest.approx(0.03)}
        assert server.requests[0].form["lang"] == "de"


def test_a_refused_key_is_reported_in_one_line_and_never_shown():
    with FakeWikifier() as server:
        with pytest.raises(ServiceError, match="needs a user key"):
            WikifierOrg(server.url, " ").probe()
        assert not server.requests

        with pytest.raises(ServiceError) as raised:
            WikifierOrg(server.url, "wrong-secret").probe()
    assert str(raised.value) == "127.0.0.1 refused: Invalid user key: [key]"
