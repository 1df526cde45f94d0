import pytest


@pytest.fixture
def current(school, ana):
    for title in ("Lava lakes", "Lava flows", "Lava tubes"):
        school.publish(title)
    return ana(f"GET rounds/{school.explore(school.ana, topic='lava').pk}/")


def rate(script, current, place, stars, **options):
    item = current["items"][place]["id"]
    return script(f"PUT rounds/{current['id']}/items/{item}/", {"stars": stars}, **options)


def test_an_item_is_rated_and_unrated_until_the_round_is_finished(ana, current):
    rate(ana, current, 0, 5)
    rate(ana, current, 1, 4)
    rate(ana, current, 1, None)

    assert [item["stars"] for item in ana(f"GET rounds/{current['id']}/")["items"]] == [5, None, None]
    assert len(ana(f"POST rounds/{current['id']}/ratings/", {"more": False})["liked"]) == 1
    assert "finished" in rate(ana, current, 2, 5, status=400)["detail"]


def test_what_was_liked_is_listed_and_saved(school, ana, ben, current):
    rate(ana, current, 0, 5)
    rate(ana, current, 1, 1)
    liked, disliked, _unrated = current["items"]

    [listed] = ana("GET explorations/")["results"]
    address = f"explorations/{listed['id']}/"

    assert (listed["name"], listed["likes"], ben.all("explorations/", "id")) == ("lava", 1, [])
    assert listed["rounds"] == [{"id": current["id"], "number": 1, "state": "ready"}]
    assert [item["id"] for item in ana(f"GET {address}")["liked"]] == [liked["id"]]
    assert "not one that you liked" in ana.refusal(f"POST {address}save/", {"items": [disliked["id"]]})
    assert ana(f"POST {address}save/", {"activity": school.project.pk}) == {"saved": 1}
    assert ben.all(f"activities/{school.project.pk}/posts/", "title") == [liked["title"]]
