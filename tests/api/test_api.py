import pytest
from django.core.management import call_command

from crokodil.exchange.starter import add_starter_catalogue
from crokodil.library.models import Activity, Post

POST = {
    "url": "https://e.org/a?utm_source=x",
    "title": "Radium",
    "note": "About the <script> element",
    "tags": [{"label": "Marie Curie", "type": "person"}, {"label": '5" disk', "type": "topic"}],
    "activities": [["Team", "Project", "New part"], ["My own"]],
    "audience": "activity",
    "saved_at": "2018-01-09T16:34:57Z",
}


@pytest.fixture
def api(school):
    return school.api(school.ana)


def test_a_post_comes_back_as_sent_and_a_second_one_merges(api):
    first, second = (
        api.post("/api/v1/posts/", POST),
        api.post("/api/v1/posts/", {"url": "e.org/a", "tags": ["more"]}),
    )

    assert (first.status_code, second.status_code) == (201, 200)
    assert first.json().items() >= POST.items()
    assert second.json() == {**first.json(), "tags": [*POST["tags"], {"label": "more", "type": "topic"}]}


def test_a_teammate_gets_the_post_without_its_private_filing(api, school):
    api.post("/api/v1/posts/", POST)

    def found(user, query):
        return [
            post["activities"] for post in school.api(user).get(f"/api/v1/posts/?{query}").json()["results"]
        ]

    assert found(school.ben, "q=radium") == found(school.ben, "tag=marie curie") == [[POST["activities"][0]]]
    assert found(school.ben, "q=polonium") == found(school.ben, "tag=event:Marie Curie") == []
    assert found(school.dee, "") == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"url": "javascript:alert(1)"}, "“javascript:”"),
        ({"url": None}, "null"),
        ({"title": "x" * 3000}, "longer than 2,000"),
        ({"tags": [{"label": "x", "type": "colour"}]}, "not a valid choice"),
        ({"tags": [7]}, "Invalid data"),
        ({"tags": ["x" * 300]}, "longer than 200"),
        ({"activities": [["a"] * 101]}, "100 levels"),
        ({"audience": "world"}, "not a valid choice"),
        ({"saved_at": "yesterday"}, "wrong format"),
    ],
)
def test_a_bad_post_is_refused_with_the_cause_and_makes_nothing(api, change, cause):
    activities = Activity.objects.count()

    response = api.post("/api/v1/posts/", {**POST, **change})

    assert response.status_code == 400
    assert cause in response.text
    assert (Post.objects.count(), Activity.objects.count()) == (0, activities)


@pytest.mark.parametrize("body", ["{", "[]", "[" * 100_000, '{"url": "' + "x" * 3_000_000 + '"}'], ids=len)
def test_a_body_that_is_no_post_is_refused(api, body):
    assert api.post("/api/v1/posts/", body, content_type="application/json").status_code == 400


def test_lists_are_paged(api):
    add_starter_catalogue()

    first = api.get("/api/v1/posts/").json()
    second = api.get(first["next"]).json()

    assert len({post["url"] for post in first["results"] + second["results"]}) == 150
    assert second["next"] is None


def test_recommendations(api):
    add_starter_catalogue()
    api.post("/api/v1/posts/", {"url": "https://en.wikipedia.org/wiki/Mitosis"})

    answer = api.get("/api/v1/recommendations/").json()

    assert (len(answer["results"]), answer["next"]) == (10, None)
    best = answer["results"][0]
    assert (best["title"], best["score"] > 0, best["url"][:8]) == ("The cell cycle", True, "https://")
    assert "“Mitosis” from your library" in " ".join(best["reasons"])


def test_an_exploration(api):
    add_starter_catalogue()

    def ready(pk):
        call_command("catch_up")
        return api.get(f"/api/v1/rounds/{pk}/").json()

    def rate(current, stars, **more):
        ratings = {item["id"]: given for item, given in zip(current["items"], stars, strict=False)}
        return api.post(f"/api/v1/rounds/{current['id']}/ratings/", {"ratings": ratings, **more})

    begun = api.post("/api/v1/rounds/", {"topic": "biology"}).json()
    assert (begun["state"], begun["items"]) == ("pending", [])
    assert "not ready" in rate(begun, []).text

    first = ready(begun["id"])
    assert (first["state"], len(first["items"])) == ("ready", 10)
    assert rate(first, [5, 6]).status_code == 400
    outcome = rate(first, [5, 2, 3], more=True).json()
    assert [item["title"] for item in outcome["liked"]] == [first["items"][i]["title"] for i in (0, 2)]
    assert rate(first, [1]).json() == outcome
    assert ready(first["id"])["state"] == "closed"

    second = ready(outcome["next_round"])
    assert "has no item" in rate({**first, "id": second["id"]}, [5]).text
    last = rate(second, [4], more=False).json()
    assert (last["next_round"], len(last["liked"])) == (None, 3)


def test_the_schema_is_valid_and_complete(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")

    assert "/api/v1/rounds/{id}/ratings/" in (tmp_path / "schema.yaml").read_text()
