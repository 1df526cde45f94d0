"""Suggested tags, activities and people. Ana is the viewer."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.demo.cast import CLASS_NAME
from crokodil.demo.loader import load_demo
from crokodil.library.activities import add_activity, mark_done
from crokodil.library.drafts import Draft
from crokodil.library.models import PostText, Tag
from crokodil.recommendations.corpus import viewpoints
from crokodil.recommendations.suggestions.activities import suggest_activities
from crokodil.recommendations.suggestions.learners import learners_like
from crokodil.recommendations.suggestions.related import related_to
from crokodil.recommendations.suggestions.rising import rising_in
from crokodil.recommendations.suggestions.saving import Unsaved
from crokodil.recommendations.suggestions.tags import suggest_tags
from recommender.suggestions.rising import Use, rising_tags

URL = "https://e.org/a"
DEMO_OFFERS = {
    "Meiosis explained": ["Cell division"],
    "Methane traps heat": ["Greenhouse gases"],
    "Chlorophyll and light": ["Photosynthesis"],
    "How to change a bicycle tyre": [],
    "The history of jazz": [],
}
SEEN_OR_NOT = pytest.mark.parametrize(("audience", "seen"), [("activity", True), ("private", False)])


def tags_for(school, title=""):
    return [str(use.tag) for use in suggest_tags(Unsaved.of(school.ana, Draft.of(URL, title=title)))]


def activities_for(school, title):
    offers = suggest_activities(Unsaved.of(school.ana, Draft.of(URL, title=title)))
    return [(offer.activity.name, offer.reason) for offer in offers]


def results(school, path):
    return school.api(school.ana).get(f"/api/v1/{path}").json()["results"]


@SEEN_OR_NOT
def test_the_same_pages_tags_come_with_their_type_in_ones_own_spelling(school, audience, seen):
    school.post(school.ben, url=URL, tags="person:PLINY, ash", into=[school.project], audience=audience)
    school.post(school.ana, tags="person:Pliny")

    assert tags_for(school) == (["person:Pliny", "ash"] if seen else ["person:Pliny"])


def test_a_tag_that_the_title_names_leads_whatever_its_ending(school):
    school.publish(tags="volcanoes, rocks")

    assert tags_for(school, "A volcano") == ["volcanoes", "rocks"]
    assert tags_for(school, "A rock") == ["rocks", "volcanoes"]


def test_a_tag_that_only_the_fetched_text_names_is_suggested(school):
    for label in ("basalt", "soup"):
        school.publish(tags=label)
    post = school.post(school.ana, url=URL)
    post.texts.create(origin=PostText.Origin.PAGE, text="It cools into basalt.")

    assert tags_for(school) == ["basalt"]


@pytest.mark.parametrize("habit", ["lava", "magma"])
def test_of_two_tags_that_fit_the_learners_own_leads(school, habit):
    school.publish(url=URL, tags="lava, magma")
    school.post(school.ana, tags=habit)

    assert tags_for(school)[0] == habit


def test_an_activity_is_offered_by_its_words_while_it_is_open(school):
    add_activity(user=school.ana, name="Volcanoes", parent=school.project)
    add_activity(user=school.dee, name="Volcano types")

    assert activities_for(school, "Types of volcano") == [("Volcanoes", "Both mention “volcanoes”")]
    assert activities_for(school, "Tomato soup") == []
    mark_done(user=school.ana, activity=school.project, done=True)
    assert activities_for(school, "Types of volcano") == []


@SEEN_OR_NOT
def test_an_activity_is_offered_by_the_posts_that_are_seen_in_it(school, audience, seen):
    school.publish("Lava flows", url="https://e.org/b")
    school.post(school.ben, "Lava flows", url="https://e.org/b", into=[school.project], audience=audience)

    assert activities_for(school, "Lava") == [("Project", "Holds the similar “Lava flows”")] * seen


def test_an_offered_activity_is_a_button_and_is_not_applied(school):
    school.post(school.ben, url=URL, into=[school.project])
    browser = school.browser(school.ana)

    assert f'data-activity="{school.project.pk}"' in browser.post("/tags/suggest/", {"url": URL}).text
    assert results(school, f"tags/suggest/activities/?url={URL}") == [
        {"id": school.project.pk, "name": "Project", "reason": "This page is filed there already"}
    ]
    browser.post("/posts/new/", {"url": URL, "audience": "activity"})
    assert not school.ana.posts.get().filings.exists()


def test_a_tag_that_is_on_everything_does_not_lead_the_related_ones(school):
    for tags in ["lava, ash", "lava, ash", "lava, rome", "rome", "rome", "rome"]:
        school.publish(tags=f"school, {tags}")
    school.post(school.ben, tags="lava, secret", audience="private")
    lava = Tag.objects.get(key="lava")

    found = results(school, f"tags/{lava.pk}/related/")

    assert [(tag["label"], tag["shared_pages"], tag["posts"]) for tag in found] == [
        ("ash", 2, 2),
        ("school", 3, 6),
    ]
    assert "secret" in [other.tag.label for other in related_to(school.ben, lava.pk)]
    assert "ash" in school.browser(school.ana).get(lava.get_absolute_url()).text


@SEEN_OR_NOT
def test_a_similar_learner_is_found_only_by_posts_that_are_seen(school, audience, seen):
    own = school.post(school.ana, "Etna", url=URL, tags="Lava")
    school.post(school.ben, url=URL, tags="lava", into=[school.project], audience=audience)
    school.post(school.ben, tags="soup", into=[school.project])
    school.post(User.objects.catalogue(), url=URL, tags="lava", audience="everyone")
    ben = {
        "username": "ben",
        "name": "Ben",
        "tags": [{"id": own.taggings.get().tag_id, "label": "Lava", "type": "topic"}],
        "pages": [{"resource": own.resource_id, "url": URL, "title": "Etna"}],
    }

    assert results(school, "people/similar-to/me/") == [ben] * seen
    assert ("You both saved" in school.browser(school.ana).get("/people/").text) is seen


def test_a_rare_shared_tag_counts_for_more_than_a_common_one(school):
    school.post(school.ana, tags="school, lava")
    for person, tags in [(school.ben, "school"), (school.cy, "school"), (school.dee, "lava")]:
        school.post(person, tags=tags, audience="everyone")

    assert [like.person for like in learners_like(school.ana)] == [school.dee, school.ben, school.cy]


@SEEN_OR_NOT
def test_a_tag_rises_only_by_posts_that_are_seen_in_the_group(school, audience, seen):
    for days in (1, 8, 15, 22, 29):
        saved_at = timezone.now() - timedelta(days=days)
        for person in (school.ana, school.ben):
            school.post(person, tags="steady", into=[school.project], saved_at=saved_at)
    school.post(school.ana, tags="lava", into=[school.project], saved_at=saved_at)
    school.post(school.ana, tags="lava", into=[school.project])
    school.post(school.ben, tags="lava", into=[school.project], audience=audience)
    school.publish(tags="lava")

    found = results(school, f"groups/{school.team.pk}/rising/")

    assert [(t["label"], t["posts"], t["people"], t["earlier_posts"]) for t in found] == [
        ("lava", 2, 2, 1)
    ] * seen
    page = school.browser(school.ana).get(school.team.get_absolute_url())
    assert ("2 posts by 2 people" in page.text) is seen
    assert school.api(school.dee).get(f"/api/v1/groups/{school.team.pk}/rising/").status_code == 404


@pytest.mark.parametrize(
    ("this_week", "rises"),
    [([500], False), ([500, 1], False), ([1, 1], False), ([3, 3], True), ([1] * 5, True)],
)
def test_one_persons_import_is_no_rise_but_several_peoples_saves_are(this_week, rises):
    uses = [Use(7, 0, weeks_ago, 1) for weeks_ago in range(1, 5)]
    uses += [Use(7, user, 0, posts) for user, posts in enumerate(this_week)]

    assert bool(rising_tags(uses, 5)) is rises


def test_the_demo_has_a_rising_tag_and_offers_only_activities_that_fit(db):
    load_demo()
    ana = User.objects.get(username="ana")

    def offered(title):
        return [
            offer.activity.name for offer in suggest_activities(Unsaved.of(ana, Draft.of(URL, title=title)))
        ]

    assert rising_in(ana, Group.objects.get(name=CLASS_NAME))[0].tag.label == "greenhouse gases"
    assert {title: offered(title) for title in DEMO_OFFERS} == DEMO_OFFERS


def test_suggesting_takes_no_more_queries_for_more_posts(school, in_one_part):
    def queries(numbers):
        for n in numbers:
            part = add_activity(user=school.ana, name=f"Part {n}", parent=school.project)
            school.post(school.ben, f"Lava {n}", tags=f"lava, t{n}", into=[part])
        viewpoints._corrector.cache_clear()
        viewpoints._part.cache_clear()
        with CaptureQueriesContext(connection) as made:
            assert tags_for(school, "Lava")
            assert activities_for(school, "Lava")
        return len(made)

    assert queries(range(2)) == queries(range(2, 8))
