"""Activities, sharing, friends and groups."""

import pytest


def test_an_activity_is_made_changed_deleted_and_restored(school, ana, ben):
    made = ben("POST activities/", {"name": "Part", "description": "Why?", "parent": school.project.pk})
    address = f"activities/{made['id']}/"
    assert (made["path"], made["holder"], made["manages"]) == (["Team", "Project", "Part"], "Team", False)

    assert ben(f"PATCH {address}", {"done": True}) == {**made, "done": True}
    assert ben(f"PATCH {address}", {"name": "Piece"})["description"] == "Why?"
    ben(f"DELETE {address}")
    assert ana.all("activities/deleted/", "name") == ["Piece"]
    assert ana(f"POST {address}restore/")["manages"]
    assert ben(f"GET {address}")["done"]


def test_a_refused_name_does_not_mark_an_activity_done(school, ana):
    address = f"activities/{school.team.root.pk}/"

    assert "Rename the group" in ana.refusal(f"PATCH {address}", {"name": "Other", "done": True})
    assert not ana(f"GET {address}")["done"]


def test_a_move_that_lets_people_in_must_be_confirmed(school, ana, ben):
    address = f"activities/{ana('POST activities/', {'name': 'Diary'})['id']}/"

    assert "show it to Team" in ana.refusal(f"POST {address}move/", {"parent": school.project.pk})
    ben(f"GET {address}", status=404)
    ana(f"POST {address}move/", {"parent": school.project.pk, "confirmed": True})
    assert ben(f"GET {address}")["path"] == ["Team", "Project", "Diary"]
    assert ana(f"POST {address}move/", {"parent": None})["path"] == ["Diary"]


def test_a_guest_sees_a_shared_activity_but_nothing_above_it(school, ana, cy):
    shares = f"activities/{school.project.pk}/shares/"
    part = ana("POST activities/", {"name": "Part", "parent": school.project.pk})
    school.post(school.ana, into=[school.project])
    school.post(school.ana, into=[school.project], audience="private")

    share = ana(f"POST {shares}", {"user": "Cy"}, status=201)

    assert share == {"id": share["id"], "kind": "user", "name": "Cy", "inherited": False}
    assert cy.all(f"activities/{part['id']}/shares/", "inherited") == [True]
    seen = cy("GET activities/")["results"][-1]
    assert (seen["parent"], seen["path"], seen["posts"]) == (None, ["Project"], 1)
    cy(f"DELETE {shares}{share['id']}/")
    assert cy.all("activities/", "id") == []


def test_one_shares_only_with_ones_own_people_and_groups(school, ana, dee):
    share = f"POST activities/{school.project.pk}/shares/"
    others = dee("POST groups/", {"name": "Others"})

    assert ana(share, {"user": "dee"}, status=404) == ana(share, {"user": "nobody"}, status=404)
    ana(share, {"group": others["id"]}, status=404)
    assert "either" in ana.refusal(share, {})
    ana("POST groups/join/", {"code": others["join_code"]})
    assert ana(share, {"group": others["id"]})["kind"] == "group"


def test_asking_to_be_friends_reveals_nobody_until_they_accept(ben, dee):
    assert dee("POST friends/", {"username": "ben"}) == {"username": "ben", "name": None, "state": "sent"}
    dee("GET people/ben/", status=404)
    assert (ben.all("friends/", "state"), ben("GET people/dee/")["name"]) == (["received"], "Dee")

    assert ben("POST friends/", {"username": "dee"})["state"] == "friends"
    assert dee.all("friends/", "name") == dee.all("people/", "name") == ["Ben"]
    dee("DELETE friends/ben/")
    assert ben.all("friends/", "state") == []


def test_a_stranger_is_found_through_a_post_that_one_may_see(school, ana):
    school.post(school.dee, "Hidden")
    ana("GET people/dee/", status=404)

    school.publish("Shown")

    assert ana.all("people/dee/posts/", "title") == ["Shown"]


def test_only_managers_get_the_join_code(school, ana, ben):
    group = f"groups/{school.team.pk}/"
    assert (ben(f"GET {group}")["join_code"], ben.all("groups/", "join_link")) == (None, [None])

    assert ana(f"POST {group}members/ben/promote/")["role"] == "manager"

    assert ben(f"GET {group}")["join_link"] == f"http://testserver/join/{school.team.join_code}/"


def test_a_new_link_replaces_the_old_one(school, ana, dee):
    code = ana(f"POST groups/{school.team.pk}/new-link/")["join_code"]

    dee("POST groups/join/", {"code": school.team.join_code}, status=404)
    joined = dee("POST groups/join/", {"code": code})

    assert (joined["members"], joined["role"], joined["activity"]) == (3, "member", school.team.root.pk)


def test_a_member_may_leave_but_the_last_manager_may_not(school, ana, ben):
    members = f"groups/{school.team.pk}/members/"

    ben(f"DELETE {members}ana/", status=403)
    assert "needs a manager" in ana.refusal(f"DELETE {members}ana/")
    ben(f"DELETE {members}ben/")
    assert ana.all(members, "username") == ["ana"]


def test_a_group_is_renamed_deleted_and_restored(school, ana, ben):
    group = f"groups/{school.team.pk}/"
    ana(f"PATCH {group}", {"name": "Crew"})

    ana(f"DELETE {group}")

    assert (ana.all("groups/deleted/", "name"), ben.all("groups/deleted/", "name")) == (["Crew"], [])
    assert ben.all("activities/", "name") == []
    ana(f"POST {group}restore/")
    assert ben.all("activities/", "name") == ["Project", "Crew"]


@pytest.mark.parametrize(("path", "field", "limit"), [("groups/", "name", 200), ("rounds/", "topic", 300)])
def test_text_that_outgrows_its_column_when_normalised_is_refused(ana, path, field, limit):
    letter = "\N{DEVANAGARI LETTER QA}"  # Stored as two.

    ana(f"POST {path}", {field: letter * (limit // 2)}, status=201)
    ana(f"POST {path}", {field: letter * limit}, status=400)
