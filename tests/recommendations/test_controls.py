"""Surprise, "Not interested", "Why this?" and methods by name, through pages and the API."""

import pytest
from django.urls import reverse

from crokodil.library.activities import add_activity, share_activity
from crokodil.recommendations import lists
from crokodil.recommendations.dismissals import dismiss, undo_dismissal
from crokodil.recommendations.exploring.explorations import liked_cards, rate_items
from crokodil.recommendations.hierarchies import activities_seen_by
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.shares import in_percent, label_of
from recommender import explore
from recommender.blend import Recommender
from recommender.methods import BLENDED, SCORERS
from tests.school import notices, titles

HTMX = {"HX-Request": "true"}


@pytest.fixture
def lava(school):
    """Ana's post, and by title the resources that she might like."""
    own = school.post(school.ana, "Lava", tags="lava", into=[school.project])
    names = ["Lava lakes", "Lava flows", "Lava tubes"]
    return {"Lava": own.resource_id} | {name: school.publish(name, tags="lava").resource_id for name in names}


@pytest.fixture
def surprises(monkeypatch):
    """The surprise of each ranking."""
    asked, recommend = [], Recommender.recommend

    def spy(self, query, **options):
        asked.append(options["surprise"])
        return recommend(self, query, **options)

    monkeypatch.setattr(Recommender, "recommend", spy)
    return asked


@pytest.mark.usefixtures("lava")
def test_rounds_have_some_surprise_and_lists_none(school, surprises):
    lists.for_you(school.ana)
    school.explore(school.ana)

    assert surprises == [0, explore.SURPRISE]


def test_the_chosen_surprise_shapes_the_next_round_and_is_kept(school, surprises):
    for number in range(25):
        school.publish(f"Lava {number}", tags="lava")
    first, browser = school.explore(school.ana, topic="lava"), school.browser(school.ana)

    browser.post(
        reverse("round_finish", args=[first.pk]), {f"stars-{first.items.first().pk}": 5, "surprise": 1}
    )
    second = school._filled(first.following())
    second.exploration.refresh_from_db()
    page = browser.get(second.get_absolute_url())
    school.rate(second, {next(iter(school.cards(second))): 5})

    assert surprises == [explore.SURPRISE, 1, 1]
    assert [label for _, label, is_chosen in page.context["surprise_steps"] if is_chosen] == ["Surprise me"]


def test_surprise_brings_variety(school):
    for number in range(12):
        school.publish("Lava lakes", url=f"https://e.org/{number}")
    school.publish("Lava tubes shelter bats")

    def place_of_the_odd_one(surprise):
        items = school.explore(school.ana, topic="lava", surprise=surprise).items
        return (
            items.filter(resource__posts__title__endswith="bats").values_list("position", flat=True).first()
        )

    assert (place_of_the_odd_one(0), place_of_the_odd_one(1)) == (None, 2)


@pytest.mark.usefixtures("lava")
def test_the_api_sets_the_surprise_when_beginning_and_when_rating(school):
    api = school.api(school.ana)
    first = api.post("/api/v1/rounds/", {"surprise": 0}).json()
    item = school._filled(school.ana.explorations.get().rounds.get()).items.first()

    rated = api.post(f"/api/v1/rounds/{first['id']}/ratings/", {"ratings": {item.pk: 5}, "surprise": 0.4})

    assert first["surprise"] == 0
    assert api.get(f"/api/v1/rounds/{rated.json()['next_round']}/").json()["surprise"] == 0.4


@pytest.mark.parametrize("surprise", [-0.1, 1.5, "nan", "much"])
@pytest.mark.usefixtures("lava")
def test_a_surprise_outside_the_scale_is_refused(school, surprise):
    current = school.explore(school.ana)

    school.browser(school.ana).post(reverse("round_finish", args=[current.pk]), {"surprise": surprise})

    assert school.api(school.ana).post("/api/v1/rounds/", {"surprise": surprise}).status_code == 400
    current.refresh_from_db()
    assert current.state == "ready"


def test_what_is_dismissed_is_in_no_list_or_round_until_that_is_undone(school, lava):
    ana = school.ana

    def offered():
        rounds = [
            school.explore(ana, **origin) for origin in ({}, {"topic": "lakes"}, {"resource": lava["Lava"]})
        ]
        return [
            "Lava lakes" in titles(cards)
            for cards in (
                lists.for_you(ana),
                lists.for_activity(ana, school.project),
                lists.similar_to(ana, lava["Lava"]),
                lists.on_request(ana, method="content", tag="lava"),
                *(school.cards(current).values() for current in rounds),
            )
        ]

    dismiss(learner=ana, resource=lava["Lava lakes"])
    assert not any(offered())
    assert "Lava lakes" in titles(lists.for_you(school.cy))
    undo_dismissal(learner=ana, resource=lava["Lava lakes"])
    assert all(offered())


def test_a_newcomer_is_not_offered_what_they_dismissed(school, lava):
    dismiss(learner=school.ben, resource=lava["Lava"])
    dismiss(learner=school.ben, resource=lava["Lava lakes"])

    assert set(titles(lists.for_you(school.ben))) == {"Lava flows", "Lava tubes"}


def test_a_dismissal_is_a_mild_dislike_and_overrides_a_like(school, lava):
    current = school.explore(school.ana)
    rate_items(current, {school.cards(current)["Lava lakes"].item.pk: 5})

    dismiss(learner=school.ana, resource=lava["Lava lakes"])

    query = Learner(school.ana).profile()
    assert (query.dislikes, query.seeds) == ({lava["Lava lakes"]: 0.5}, {})
    assert [title for title, card in school.cards(current).items() if card.dismissed] == ["Lava lakes"]
    assert school.rate(current, {}) is None
    assert not liked_cards(current.exploration)
    undo_dismissal(learner=school.ana, resource=lava["Lava lakes"])
    assert titles(liked_cards(current.exploration)) == ["Lava lakes"]


def test_dismissing_works_without_javascript_and_can_be_reviewed(school, lava):
    browser, resource = school.browser(school.ana), lava["Lava lakes"]

    page = browser.post(reverse("dismiss", args=[resource]), follow=True)

    assert notices(page) == ["“Lava lakes” will not be recommended again."]
    assert reverse("dismiss_undo", args=[resource]) in page.text
    assert "Lava lakes" in browser.get(reverse("dismissed")).text
    assert "Lava lakes" not in school.browser(school.ben).get(reverse("dismissed")).text
    browser.post(reverse("dismiss_undo", args=[resource]))
    assert not school.ana.dismissals.exists()


def test_both_states_of_the_button_have_one_id(school, lava):
    browser, resource = school.browser(school.ana), lava["Lava lakes"]

    for name in ("dismiss", "dismiss", "dismiss_undo"):
        assert f'id="dismiss-{resource}"' in browser.post(reverse(name, args=[resource]), headers=HTMX).text


def test_the_api_dismisses_lists_and_undoes_and_names_nothing_hidden(school, lava):
    api = school.api(school.ana)
    for title in ("Lava lakes", "Lava flows", "Lava tubes"):
        assert api.put(f"/api/v1/resources/{lava[title]}/dismissal/").status_code == 204

    api.delete(f"/api/v1/resources/{lava['Lava tubes']}/dismissal/")
    school.edit(school.dee.posts.get(title="Lava flows"), audience="private")

    assert [row["title"] for row in api.get("/api/v1/resources/dismissed/").json()["results"]] == [
        "Lava lakes"
    ]


@pytest.mark.usefixtures("lava")
def test_cards_and_rounds_show_each_methods_share(school):
    current, api, browser = school.explore(school.ana), school.api(school.ana), school.browser(school.ana)

    listed = api.get("/api/v1/recommendations/").json()["results"][0]["shares"]
    stored = api.get(f"/api/v1/rounds/{current.pk}/").json()["items"][0]["shares"]

    assert stored == listed
    assert sum(stored.values()) == pytest.approx(1, abs=0.01)
    for url in ("/", current.get_absolute_url()):
        assert all(part in browser.get(url).text for part in ("Why this?", "Similar content", "<meter"))


@pytest.mark.usefixtures("lava")
def test_a_top_up_has_reasons_but_no_shares(school):
    page = school.browser(school.cy).get("/")

    assert [card.shares for card in page.context["cards"]] == [{}] * 3
    assert "Why this?" in page.text
    assert "<meter" not in page.text


def test_percentages_add_up_and_every_blended_method_has_a_plain_name():
    assert [share.percent for share in in_percent({"a": 0.333, "b": 0.334, "c": 0.332, "d": 0.001})] == [
        34,
        33,
        33,
    ]
    assert in_percent({}) == []
    assert all(label_of(name) != name for name in BLENDED)


@pytest.mark.usefixtures("lava")
def test_any_method_can_be_asked_for_by_name(school):
    api = school.api(school.ana)

    for method in SCORERS:
        for subject in ({}, {"activity": school.project.pk}, {"tag": "lava"}):
            results = api.get("/api/v1/recommendations/", {"method": method, **subject}).json()["results"]
            assert all(item["shares"] == {method: 1} for item in results)
            assert results or method not in ("content", "folkrank", "grank")
    assert api.get("/api/v1/recommendations/?method=magic").status_code == 400


def test_a_tag_may_have_a_type(school):
    school.publish("The man", tags="person:Washington")
    school.publish("The state", tags="location:Washington")

    def found(tag):
        return set(titles(lists.on_request(school.ana, method="grank", tag=tag)))

    assert found("person:washington") == {"The man"}
    assert found("Washington") == {"The man", "The state"}
    assert found("unknown") == set()


def test_the_methods_about_activities_get_only_those_that_the_viewer_sees(school):
    ben, cy = school.ben, school.cy
    part = add_activity(user=ben, name="Part", parent=school.project)
    share_activity(user=school.ana, activity=part, recipient=cy)
    post = school.post(ben, into=[part, school.project])
    school.post(school.ana, into=[part], audience="private")

    seen = activities_seen_by(cy)

    assert seen.filings == [(post.pk, ben.pk, post.resource_id, part.pk)]
    assert (seen.parents, seen.members) == ({}, [(ben.pk, part.pk), (cy.pk, part.pk)])
    assert activities_seen_by(ben).parents[part.pk] == school.project.pk
