"""Concepts on the pages: chips, a concept's page, removal, the topic map, gaps and search by meaning."""

from itertools import combinations
from math import dist

import pytest

from crokodil.exchange.starter import starter_links
from crokodil.knowledge.starter_pack import starter_wiki
from crokodil.knowledge.tools import shelf
from crokodil.library.drafts import Draft
from crokodil.library.posts import save_posts
from crokodil.library.tags import TypedTag, tags_of
from crokodil.recommendations import concepts, lists
from recommender import topics

pytestmark = pytest.mark.usefixtures("with_pack")


def chips(browser, post):
    return [chip.title for chip in browser.get(post.get_absolute_url()).context["concepts"]]


@pytest.fixture
def essay(school):
    post = school.publish("Julius Caesar in Pompeii", note="And the Punic Wars.")
    school.work()
    return post


def test_chips_suggest_typed_tags_and_one_click_adds_one(school, essay):
    browser = school.browser(school.dee)
    page = browser.get(essay.get_absolute_url())
    wanted = {"person:Julius Caesar", "location:Pompeii", "event:Punic Wars"}
    assert {tag.typed for tag in page.context["concept_tags"]} == wanted
    assert 'href="/concept/Julius%20Caesar"' in page.text
    told = school.api(school.ana).get(f"/api/v1/resources/{essay.resource_id}/").json()["concepts"]
    assert {concept["tag"] for concept in told} == wanted

    browser.post(f"/posts/{essay.pk}/tag/", {"tag": "person:Julius Caesar"})

    assert tags_of(essay) == (TypedTag("Julius Caesar", "person"),)
    form = school.browser(school.ana).post(
        "/tags/suggest/", {"url": "https://e.org/new", "title": "Charles Darwin"}
    )
    assert 'data-typed="person:Charles Darwin"' in form.text


def test_a_hidden_post_lends_its_resource_no_concept(school, essay):
    school.post(school.ben, "Black holes", url=essay.url, audience="private")
    school.work()

    assert "Black hole" in chips(school.browser(school.ben), essay)
    assert "Black hole" not in chips(school.browser(school.ana), essay)


def test_a_concepts_page(school, essay):
    school.post(school.ben, "Caesar, my notes on Julius Caesar", audience="private")
    school.work()
    browser = school.browser(school.ana)

    concept = browser.get("/concept/Julius Caesar").context["concept"]

    assert [face.post for face in concept.resources] == [essay]
    assert "Roman Republic" in [chip.title for chip in concept.related]
    assert concept.summary
    assert concept.url == "https://en.wikipedia.org/wiki/Julius_Caesar"
    assert browser.get("/concept/julius_Caesar").url == "/concept/Julius%20Caesar"
    for unknown in ("Nothing", "a" * 400, "%00", 'x> } ?s "/..'):
        assert browser.get(f"/concept/{unknown}").status_code == 404


def test_a_concept_removed_from_a_resource_stays_removed_until_it_is_restored(school, root, essay):
    other, removal = school.publish("Pompeii today"), {"title": "Pompeii", "resource": essay.resource_id}

    root.post("/concepts/remove/", removal)
    assert "Pompeii" not in chips(root, essay)
    school.edit(essay, note="More on Pompeii")
    school.post(school.ana, "Pompeii", url=essay.url, audience="everyone")
    shelf().install(starter_wiki())
    school.work()

    assert chips(root, essay) == ["Julius Caesar"]
    assert [face.post for face in concepts.concept_for(school.ben, "Pompeii").resources] == [other]
    assert not any("concept" in card.reasons[0] for card in lists.similar_to(school.ben, other.resource_id))
    root.post("/concepts/restore/", removal)
    school.work()
    assert "Pompeii" in chips(root, essay)


def test_a_concept_removed_everywhere(school, root, essay):
    page = root.post("/concepts/remove/", {"title": "Pompeii"}, follow=True)

    assert "Pompeii" not in chips(root, essay)
    assert school.browser(school.ana).get("/concept/Pompeii").status_code == 404
    assert "Restore" in root.get("/concept/Pompeii").text
    [message] = page.context["messages"]
    root.post(message.extra_tags)
    school.work()
    assert "Pompeii" in chips(root, essay)


def file_links(school, *parts):
    links = [link for link in starter_links() if link.paths[0][-1] in parts]
    for link in links:
        school.post(
            school.ben, link.draft.title, url=link.draft.url, text=link.draft.text, into=[school.project]
        )
    school.work()
    return {link.draft.url: link.paths[0][-1] for link in links}


@pytest.mark.usefixtures("with_model")
def test_the_topic_map_puts_like_with_like_and_hides_no_dot(school):
    names = list(dict.fromkeys(link.paths[0][-1] for link in starter_links()))
    part_of = file_links(school, names[0], names[8], names[12])

    page = school.browser(school.ana).get(f"/activities/{school.project.pk}/topics/")

    dots = [dot for region in page.context["picture"] for dot in region.dots]
    assert len(dots) == len(part_of) > 25
    for region in page.context["picture"]:
        assert len({part_of[dot.face.post.url] for dot in region.dots}) == 1
        assert region.topic.names
    for dot in dots:
        nearest = min(
            (other for other in dots if other is not dot), key=lambda d: dist((d.x, d.y), (dot.x, dot.y))
        )
        assert part_of[nearest.face.post.url] == part_of[dot.face.post.url]
    assert min(dist((a.x, a.y), (b.x, b.y)) for a, b in combinations(dots, 2)) >= 22


@pytest.mark.parametrize("count", [0, 1, 2, 14, topics.MOST_RESOURCES + 2])
def test_the_topic_map_of_any_number_of_blank_or_equal_posts(school, count):
    blank = [
        Draft.of(f"https://e.org/?{n}", title="Same" * (n % 2), activities=[school.project.pk])
        for n in range(count)
    ]
    save_posts(owner=school.ana, drafts=blank)

    page = school.browser(school.ana).get(f"/activities/{school.project.pk}/topics/")

    dots = [(dot.x, dot.y) for region in page.context["picture"] for dot in region.dots]
    assert len(dots) == min(count, topics.MOST_RESOURCES)
    assert all(dist(a, b) >= 20 for a, b in combinations(dots, 2))
    assert page.context["map"].left_out == count - len(dots)


def test_what_was_dismissed_is_not_proposed_on_an_activitys_or_a_concepts_page(school):
    school.post(school.ana, "Photosynthesis", into=[school.project])
    other = school.publish("Photosynthesis explained")
    school.work()
    article = school.cards(school.explore(school.ana, topic="photosynthesis"))["Chlorophyll"]

    def proposed(viewer):
        concept = concepts.concept_for(viewer, "Photosynthesis")
        return (
            "Chlorophyll" in [gap.chip.title for gap in concepts.gaps_in(viewer, school.project)],
            "Chlorophyll" in [chip.title for chip in concept.related],
            other in [face.post for face in concept.resources],
        )

    assert proposed(school.ana) == (True, True, True)

    for resource in (article.resource, other.resource_id):
        school.browser(school.ana).post(f"/resources/{resource}/dismiss/")

    assert (proposed(school.ana), proposed(school.ben)) == ((False, False, False), (True, True, True))


def test_a_gap_closes_when_something_covers_it(school):
    def gaps():
        school.work()
        return [gap.chip.title for gap in concepts.gaps_in(school.ana, school.project)]

    school.post(school.ana, "Photosynthesis", into=[school.project])
    school.post(school.ben, "Chlorophyll", into=[school.project], audience="private")
    assert "Chlorophyll" in gaps()
    assert "Photosynthesis" not in gaps()
    brief = school.browser(school.ana).get(
        f"/activities/{school.project.pk}/topics/", headers={"HX-Request": "true"}
    )
    assert 'href="/concept/Chlorophyll"' in brief.text

    school.post(school.ana, "Chlorophyll", into=[school.project])

    assert "Chlorophyll" not in gaps()


@pytest.mark.usefixtures("with_model")
def test_search_adds_matches_by_meaning_after_those_by_words(school):
    school.publish("Volcano eruptions, explained")
    school.publish("Magma and molten lava", tags="rocks")
    school.publish("Solving quadratic equations")
    school.post(school.ben, "Lava and magma, my notes", audience="private")
    school.work()

    def found(**query):
        results = school.api(school.ana).get("/api/v1/posts/", query).json()["results"]
        return [(post["title"], post["by_meaning"]) for post in results]

    by_words, by_meaning = ("Volcano eruptions, explained", False), ("Magma and molten lava", True)
    assert found(q="volcano") == [by_words, by_meaning]
    assert found(q="volcano", tag="rocks") == [by_meaning]
    assert found(q='"volcano"') == found(q="volcano -ash") == [by_words]
    assert found(q="volcano", mine=True) == found(q="zxqv") == []

    browser = school.browser(school.ana)
    assert "/library/by-meaning/?q=volcano" in browser.get("/library/?q=volcano&scope=all").text
    assert "Magma and molten lava" in browser.get("/library/by-meaning/?q=volcano&scope=all").text
    assert "Solving quadratic" in browser.get("/library/?q=algebra&scope=all").text
    assert "/library/by-meaning/?q=algebra" in browser.get("/go/preview/?q=algebra").text


@pytest.mark.usefixtures("with_model")
def test_a_question_is_answered_by_meaning_even_if_many_texts_have_its_words(school):
    school.publish("Sea level rise")
    for number in range(12):
        school.publish(f"Tax law, part {number}", note="Why is the rate getting higher? An ocean of forms.")
    school.work()

    def meant(words):
        results = school.api(school.ana).get("/api/v1/posts/", {"q": words}).json()["results"]
        return [post["title"] for post in results if post["by_meaning"]]

    assert meant("why is the ocean getting higher") == ["Sea level rise"]
    assert meant("ocean") == []


@pytest.mark.usefixtures("with_model")
def test_a_better_match_of_somebody_else_does_not_hide_ones_own(school):
    school.post(school.ana, "How leaves make food from light")
    school.publish("Photosynthesis")
    school.work()

    assert "How leaves make food" in school.browser(school.ana).get("/library/?q=photosynthesis").text
