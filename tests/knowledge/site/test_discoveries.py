"""DBpedia in the rounds."""

import pytest
import redis
from django.core.cache.backends.locmem import LocMemCache

from crokodil.knowledge.removals import remove_concept
from crokodil.knowledge.tools import Tools, shelf
from crokodil.library.activities import add_activity
from crokodil.library.models import Share
from crokodil.recommendations import lists
from crokodil.recommendations.exploring import filling
from crokodil.recommendations.recipe import use_methods
from crokodil.usage.models import Event
from recommender.knowledge.building import Page, Wiki
from recommender.knowledge.exploration import explore
from recommender.methods import BLENDED
from tests.knowledge import services

ON_THE_TOPIC = "Wikipedia’s article on the topic."


@pytest.fixture
def endpoint(starter_shelf, switch_on):
    with services.FakeEndpoint(starter_shelf.current().store) as endpoint:
        switch_on(use_endpoint=True, endpoint_url=endpoint.url)
        yield endpoint


@pytest.mark.usefixtures("with_pack")
def test_a_topic_gives_labelled_articles_and_liking_leads_on(school):
    first = school.explore(school.ana, topic="photosynthesis")
    cards = school.cards(first)
    assert len(cards) == 10
    assert all(card.is_article and card.face.summary for card in cards.values())
    assert cards["Photosynthesis"].reasons == [ON_THE_TOPIC]
    assert cards["Chlorophyll"].reasons == ["Wikipedia lists “Chlorophyll” under “Photosynthesis”."]
    assert cards["Chlorophyll"].face.post.url == "https://en.wikipedia.org/wiki/Chlorophyll"
    assert school.browser(school.ana).get(first.get_absolute_url()).text.count("Wikipedia article") == 10

    second = school.cards(school.rate(first, {"Chloroplast": 5}))

    assert len(second) == 10
    assert not second.keys() & cards.keys()
    assert (
        sum(
            "Follows on from “Chloroplast”, which you rated 5. " in card.reasons[0]
            for card in second.values()
        )
        >= 5
    )


@pytest.mark.usefixtures("with_pack")
def test_an_article_is_its_learners_alone_until_it_is_saved(school):
    resource = school.cards(school.explore(school.ana, topic="photosynthesis"))["Chlorophyll"].resource
    ana, ben = school.browser(school.ana), school.browser(school.ben)

    assert ben.get(f"/resources/{resource}/").status_code == 404
    assert lists.for_you(school.ben) == []
    assert ana.get(f"/resources/{resource}/").url == "/concept/Chlorophyll"
    assert ana.post(f"/resources/{resource}/opened/").status_code == 204
    ana.post(f"/resources/{resource}/save/")

    assert list(school.ana.posts.values_list("title", "resource")) == [("Chlorophyll", resource)]
    assert "Chlorophyll" not in school.cards(school.explore(school.ana, topic="photosynthesis"))


@pytest.mark.usefixtures("with_pack")
def test_a_dismissed_article_and_a_removed_concept_do_not_return(school):
    current = school.explore(school.ana, topic="photosynthesis")
    browser = school.browser(school.ana)

    browser.post(f"/resources/{school.cards(current)['Chlorophyll'].resource}/dismiss/")
    remove_concept("Chloroplast")

    again = school.cards(school.explore(school.ana, topic="photosynthesis"))
    assert len(again) == 10
    assert not {"Chlorophyll", "Chloroplast"} & again.keys()
    assert "Chlorophyll" in browser.get("/explore/not-interested/").text


@pytest.mark.usefixtures("with_pack")
def test_a_concept_is_mapped_back_to_a_resource_that_the_learner_may_see(school):
    school.post(school.ben, "Notes: chloroplasts", audience="private")
    school.publish("All about chlorophyll")
    school.work()

    cards = school.cards(school.explore(school.ana, topic="photosynthesis"))

    assert cards["All about chlorophyll"].reasons[0].startswith("About “Chlorophyll”. Wikipedia lists ")
    assert not cards["All about chlorophyll"].is_article
    assert "Chlorophyll" not in cards
    assert cards["Chloroplast"].is_article


@pytest.mark.usefixtures("catalogue")
def test_how_many_places_discoveries_get(school):
    def discovered(current):
        return [title for title, card in school.cards(current).items() if card.path]

    school.post(school.ana, "Cells, mitosis and DNA")
    school.work()
    counts = [len(discovered(school.explore(school.ana, surprise=surprise))) for surprise in (0, None, 1)]
    first = school.explore(school.ana)
    second = school.rate(first, dict.fromkeys(discovered(first), 5))
    assert counts == [0, 2, 5]
    assert len(discovered(second)) > 5

    use_methods(BLENDED)
    assert discovered(school.explore(school.ana)) == []


@pytest.mark.usefixtures("with_pack")
def test_a_liked_article_joins_the_profile_and_only_its_learners(school):
    first = school.explore(school.ana, topic="photosynthesis")
    school.rate(first, {"Chlorophyll": 5}, more=False)
    school.publish("Why leaves are green", note="It is the chlorophyll.", url="https://e.org/green")
    school.work()

    [mine], [theirs] = lists.for_you(school.ana), lists.for_you(school.ben)

    assert mine.reasons == ["Shares the concept “Chlorophyll” with “Chlorophyll”, which you rated 5."]
    assert theirs.reasons == ["Shared by Dee."]
    assert lists.similar_to(school.ana, mine.resource) == []


def test_the_endpoint_serves_without_a_pack_and_its_answers_are_kept(school, endpoint):
    first = school.explore(school.ana, topic="photosynthesis")
    asked = len(endpoint.requests)

    again = school.explore(school.ben, topic="photosynthesis")

    assert "Chlorophyll" in school.cards(first)
    assert list(school.cards(again)) == list(school.cards(first))
    assert (first.local_only, len(endpoint.requests)) == (False, asked)


@pytest.mark.usefixtures("with_pack")
@pytest.mark.parametrize("fault", ["slow", "down", "partial"])
def test_with_the_endpoint_failing_the_round_comes_from_local_evidence_and_says_so(
    school, endpoint, monkeypatch, fault
):
    monkeypatch.setattr(filling, "ENDPOINT_DEADLINE", filling.ENDPOINT_DEADLINE / 7)
    endpoint.delay = 30 * (fault == "slow")
    endpoint.always = {"down": services.DOWN, "partial": services.PARTIAL}.get(fault, endpoint.always)

    current = school.explore(school.ana, topic="photosynthesis")

    assert len(school.cards(current)) == 10
    assert "DBpedia did not answer in time" in school.browser(school.ana).get(current.get_absolute_url()).text
    assert school.api(school.ana).get(f"/api/v1/rounds/{current.pk}/").json()["local_only"]


def test_an_endpoint_that_failed_is_left_alone_for_a_while(school, endpoint):
    endpoint.always = services.DOWN
    school.explore(school.ana, topic="photosynthesis")
    asked = len(endpoint.requests)

    assert school.explore(school.ana, topic="lava").local_only
    assert len(endpoint.requests) == asked > 0


@pytest.mark.usefixtures("with_pack")
def test_the_endpoint_is_not_told_the_concepts_of_what_is_private(school, endpoint):
    own = add_activity(user=school.ana, name="Julius Caesar")
    school.post(school.ana, "Black holes", audience="private")
    school.post(school.ana, "Tsunami", into=[own])
    school.upload(school.ana, "notes.txt", b"Logarithms", title="Logarithms", audience="everyone")
    school.work()

    assert len(school.cards(school.explore(school.ana))) == 10
    first = school.explore(school.ana, activity=own)
    assert "Cicero" in school.cards(first) | school.cards(school.rate(first, {"Julius Caesar": 5}))
    assert endpoint.requests == []

    school.post(school.ana, "Mitosis", into=[school.project])
    school.work()
    school.explore(school.ana)
    assert "/Mitosis>" in endpoint.received
    assert not any(word in endpoint.received for word in ("Black_hole", "Tsunami", "Logarithm", "Caesar"))


@pytest.mark.usefixtures("with_pack")
@pytest.mark.parametrize("is_whole_shared", [False, True])
def test_what_an_unshared_activity_above_leads_to_reaches_no_endpoint_or_teacher(
    school, endpoint, is_whole_shared
):
    whole = add_activity(
        user=school.ana, name="French Revolution", parent=school.project if is_whole_shared else None
    )
    part = add_activity(user=school.ana, name="Causes", parent=whole)
    Share.objects.create(activity=part, user=school.ben)

    first = school.explore(school.ana, activity=part)
    school.rate(first, dict.fromkeys(school.cards(first), 5))

    assert "French Revolution" in school.cards(first)
    assert bool(endpoint.requests) is is_whole_shared
    assert set(map(bool, Event.objects.filter(action="rate").values_list("text", flat=True))) == {
        is_whole_shared
    }


def test_a_round_is_made_while_redis_is_down(school, endpoint, monkeypatch):
    def down(*arguments):
        raise redis.ConnectionError

    for method in ("get_many", "set_many", "add"):
        monkeypatch.setattr(LocMemCache, method, down)

    assert "Chlorophyll" in school.cards(school.explore(school.ana, topic="photosynthesis"))


def test_offline_the_endpoint_is_not_asked(school, endpoint, settings):
    settings.OFFLINE = True

    assert not school.explore(school.ana, topic="photosynthesis").local_only
    assert endpoint.requests == []


@pytest.mark.usefixtures("with_pack")
def test_the_summary_maps_the_concepts_on_the_way(school):
    first = school.explore(school.ana, topic="photosynthesis")
    school.rate(first, {"Chloroplast": 5})

    page = school.browser(school.ana).get(first.exploration.get_absolute_url())

    [start] = [stop for stop in page.context["trail"] if stop.onward]
    [liked] = [stop for stop in start.onward if stop.is_liked]
    assert (start.title, liked.title, bool(liked.onward)) == ("Photosynthesis", "Chloroplast", True)
    assert 'href="/concept/Chloroplast"' in page.text
    assert len(page.context["path"].dots) == 20


@pytest.mark.usefixtures("with_pack")
@pytest.mark.parametrize(
    ("topic", "wanted"),
    [
        ("VOLCANOES", {"Volcano"}),
        ("the roman republic?", {"Roman Republic"}),
        ("what causes earthquakes", {"Earthquake"}),
        ("lava and tsunamis", set()),
        ("fotosynthesis", {"Photosynthesis"}),
        ("mercury", {"Mercury (planet)", "Mercury (element)", "Mercury (mythology)"}),
    ],
)
def test_a_topic_is_understood_as_people_type_it(school, topic, wanted):
    cards = school.cards(school.explore(school.ana, topic=topic))

    assert {title for title, card in cards.items() if card.reasons == [ON_THE_TOPIC]} == wanted


@pytest.mark.usefixtures("with_model")
def test_an_article_that_is_tied_to_the_topic_but_about_something_else_is_dropped(school):
    texts = {
        "Vaccine": "A vaccine trains the immune system to fight a disease.",
        "Smallpox": "Smallpox was an infectious disease that vaccination wiped out.",
        "Piano": "The piano is a musical instrument with a keyboard.",
    }
    pages = [Page(title, f"{text}\n[[Category:Eighteenth century]]") for title, text in texts.items()]
    shelf().install((Wiki(name="Tiny", language="en", site="https://e.org/"), pages))
    assert {found.title for found in explore(Tools().graph, {"Vaccine": 1})} == {"Smallpox", "Piano"}

    school.work()

    assert list(school.cards(school.explore(school.ana, topic="vaccine"))) == ["Vaccine", "Smallpox"]


def test_if_the_endpoint_fails_after_the_first_hop_that_still_counts(school, endpoint):
    endpoint.next, endpoint.always = [services.Reply()] * 3, services.DOWN

    current = school.explore(school.ana, topic="photosynthesis")

    assert len(endpoint.requests) > 3
    assert (len(school.cards(current)), current.local_only) == (10, False)


@pytest.mark.long
def test_photosynthesis_with_the_real_data(school, data):
    """With a small dump, for speed. `benchmarks.related_articles` has the whole one."""
    triples = [data / "dbpedia" / "dbpedia-education.nt.gz"]
    shelf().install(data / "wikipedia" / "real-enwiki-tiny-pages-articles.xml.bz2", triples=triples)

    first = school.explore(school.ana, topic="photosynthesis")
    second = school.rate(first, dict.fromkeys(list(school.cards(first))[1:4], 5))

    assert {"Photosynthesis", "Photorespiration"} <= school.cards(first).keys()
    assert len(school.cards(first).keys() | school.cards(second).keys()) == 20
