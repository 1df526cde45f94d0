"""A search in plain words is read as a whole, and corrected if it is misspelt."""

import pytest
from django.urls import reverse

from crokodil.recommendations import interests
from crokodil.recommendations.corpus import snapshots

VACCINES, WEB = "Vaccines", "How the web works"
HTMX = {"HX-Request": "true"}


def asked(school, q, **more):
    return school.api(school.ana).get("/api/v1/posts/", {"q": q, **more}).json()


def titles(school, q, **more):
    return [post["title"] for post in asked(school, q, **more)["results"]]


def listed(page):
    return [post.title for post in page.context["page"]]


@pytest.fixture
def library(school):
    school.publish(VACCINES, note="A vaccine trains the immune system.", tags="health")
    school.publish(WEB)
    school.publish("Wie ein Vulkan ausbricht")
    school.publish("Wie funktioniert ein Motor?")
    school.publish("Ancient Egypt")


@pytest.fixture(params=["by words alone", "with the text model"])
def _either_way(request, school, library):
    if request.param == "with the text model":
        request.getfixturevalue("with_model")
        school.work()


@pytest.mark.usefixtures("_either_way")
def test_a_question_finds_its_subject_and_nothing_else(school):
    expected = {
        "how do vaccines work": [VACCINES],
        "Please explain vaccines for kids": [VACCINES],
        "Wie funktioniert ein Vulkan?": ["Wie ein Vulkan ausbricht"],
        "how do earthquakes work": [],
        '"how do vaccines work"': [],
        "how do vaccines work -immune": [],
        "how do vaccines work #health": [],
    }
    browser = school.browser(school.ana)

    assert {q: titles(school, q) for q in expected} == expected
    assert {q: listed(browser.get("/go/", {"q": q}, follow=True)) for q in expected} == expected
    assert titles(school, "how do vaccines work", tag="health") == [VACCINES]
    assert titles(school, "how do vaccines work", tag="web") == []
    assert titles(school, "how do vaccines work", mine=True) == []


@pytest.mark.usefixtures("_either_way")
def test_the_answer_comes_before_a_text_that_only_has_the_words_and_after_the_very_title(school):
    school.publish("Tax law", text=f"{'Forms are due in May. ' * 80} Vaccines are deductible for work.")
    school.publish("How do vaccines work?")
    school.work()

    found = [(post["title"], post["by_meaning"]) for post in asked(school, "how do vaccines work")["results"]]

    assert found == [("How do vaccines work?", False), (VACCINES, True), ("Tax law", False)]


@pytest.mark.usefixtures("library")
def test_hidden_posts_change_no_answer(school):
    school.publish("Vaccines and immune cells")
    school.publish("Immune cells")
    questions = ["how do vaccines work", "immune cells and vaccines", "vacines", "what are antibodies"]
    before = [asked(school, q) for q in questions]

    hidden = ["Vaccines", "Immune cells", "Immune", "Vacines", "Antibodies"]
    posts = [school.publish(title) for title in hidden]
    snapshots.rebuild()
    for post in posts:
        school.edit(post, audience="private")

    assert [asked(school, q) for q in questions] == before
    assert all(answer["results"] for answer in before[:-1])


@pytest.mark.usefixtures("library")
def test_one_word_and_what_is_being_typed_need_no_recommender(school, monkeypatch):
    browser, question = school.browser(school.ana), {"q": "how do vacines work", "scope": "all"}
    with monkeypatch.context() as patch:
        patch.delattr(interests, "recommender_for")
        assert titles(school, "vaccine") == [VACCINES]
        assert listed(browser.get("/library/", {"q": "vaccine", "scope": "all"})) == [VACCINES]
        assert 'id="settling"' in browser.get("/library/", question, headers=HTMX).text
        assert "/library/by-meaning/" in browser.get("/go/preview/", question, headers=HTMX).text

    settled = browser.get("/library/", question, headers={**HTMX, "HX-Trigger": "settling"})
    below_the_box = browser.get("/library/by-meaning/", question, headers=HTMX)

    for page in (settled, below_the_box):
        assert listed(page) == [VACCINES]
        assert "Showing results for <strong>how do vaccines work</strong>" in page.text
        assert 'id="settling"' not in page.text


@pytest.mark.usefixtures("library")
def test_a_misspelt_search_says_what_it_shows_and_offers_what_was_typed(school):
    browser = school.browser(school.ana)

    page = browser.get("/library/?q=egipt&scope=all")
    as_typed = browser.get("/library/?q=egipt&scope=all&exact=1")

    assert listed(page) == ["Ancient Egypt"]
    assert "<mark>Egypt</mark>" in page.text
    assert 'href="/library/?q=egipt&amp;scope=all&amp;exact=1">Search for “egipt” instead' in page.text
    assert (listed(as_typed), "Showing results" in as_typed.text) == ([], False)


@pytest.mark.usefixtures("library")
def test_the_api_names_a_correction_only_if_it_found_something(school):
    assert (asked(school, "egipt")["corrected"], titles(school, "egipt")) == ("egypt", ["Ancient Egypt"])
    assert "corrected" not in asked(school, "egypt")
    for q, more in [("egipt", {"exact": True}), ("egipt", {"mine": True}), ('"egipt"', {})]:
        assert asked(school, q, **more) == {"results": [], "next": None}


def test_changing_the_whole_list_changes_the_posts_that_it_shows(school):
    egypt, other = school.post(school.ana, "Ancient Egypt"), school.post(school.ana, "Rome")

    school.browser(school.ana).post(f"{reverse('posts_change')}?q=egipt", {"everything": "on", "tags": "old"})

    assert (egypt.taggings.count(), other.taggings.count()) == (1, 0)


def test_an_exact_title_is_found_under_every_filter_at_once(school):
    school.post(school.ana, "Lava flow", tags="rock", into=[school.project])
    wanted = {"q": "lava flow -is:unfiled by:ana #rock", "scope": "all", "tag": "rock"}

    page = school.browser(school.ana).get("/library/", {**wanted, "activity": school.project.pk})

    assert listed(page) == ["Lava flow"]
