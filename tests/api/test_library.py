from crokodil.library.activities import add_activity
from crokodil.library.models import Tag
from crokodil.usage.models import Event


def labels(post):
    return [tag["label"] for tag in post["tags"]]


def test_a_change_replaces_only_what_is_sent(school, ana):
    post = school.post(school.ana, "Lava", note="Hot", tags="rock", into=[school.project], audience="friends")
    before = ana(f"GET posts/{post.pk}/")

    renamed = ana(f"PATCH posts/{post.pk}/", {"title": "Magma"})
    changed = ana(
        f"PATCH posts/{post.pk}/", {"note": "", "tags": ["location:Etna"], "activities": [["Mine"]]}
    )

    assert renamed == {**before, "title": "Magma"}
    assert (changed["note"], labels(changed), changed["activities"]) == ("", ["Etna"], [["Mine"]])
    assert (changed["title"], changed["audience"]) == ("Magma", "friends")


def test_a_refused_change_makes_no_activity(school, ana):
    post, other = school.post(school.ana), school.post(school.ana)

    cause = ana.refusal(f"PATCH posts/{post.pk}/", {"url": other.url, "activities": [["Mine"]]})

    assert "another post" in cause
    assert ana.all("activities/", "name") == ["Project", "Team"]


def test_sending_a_post_back_leaves_it_in_the_team_despite_a_namesake(school, ana, ben):
    add_activity(user=school.ana, name="Team")
    post = school.post(school.ana, into=[school.project])
    read = ana(f"GET posts/{post.pk}/")

    assert ana(f"PATCH posts/{post.pk}/", read) == read == ben(f"GET posts/{post.pk}/")


def test_a_change_keeps_a_filing_that_its_owner_no_longer_sees(school, ana, ben):
    post = school.post(school.ben, into=[school.project])
    ben(f"DELETE groups/{school.team.pk}/members/ben/")

    ben(f"PATCH posts/{post.pk}/", {"title": "Mine"})

    assert ana(f"GET posts/{post.pk}/")["title"] == "Mine"


def test_filing_shows_a_post_to_the_team_until_it_is_taken_out(school, ana, ben):
    post = school.post(school.ana)
    filing = f"posts/{post.pk}/activities/{school.project.pk}/"

    assert ana(f"PUT {filing}")["activities"] == [["Team", "Project"]]
    assert ben.all(f"activities/{school.team.root.pk}/posts/", "id") == [post.pk]
    ana(f"DELETE {filing}")
    assert ben.all(f"activities/{school.team.root.pk}/posts/", "id") == []


def test_only_its_owner_finds_a_deleted_post_and_restores_it(school, ana, ben):
    post = school.post(school.ana, audience="everyone")

    ana(f"DELETE posts/{post.pk}/")

    assert (ana.all("posts/deleted/", "id"), ben.all("posts/deleted/", "id")) == ([post.pk], [])
    assert ana(f"POST posts/{post.pk}/restore/") == ben(f"GET posts/{post.pk}/")


def test_saving_several_links_leaves_known_ones_alone(school, ana):
    known = school.post(school.ana, "Known")
    links = [{"url": known.url}, {"url": "e.org/new", "title": "New"}]

    assert ana("POST posts/save/", {"links": links, "tags": ["lava"]}) == {"added": 1, "known": 1}
    assert ana.all("posts/?tag=lava", "title") == ["New"]
    assert "links.1.url: " in ana.refusal("POST posts/save/", {"links": [links[0], {"url": "no link"}]})


def test_several_posts_are_changed_deleted_and_restored(school, ana, ben):
    ids = [school.post(school.ana, tags="old", audience="private").pk for _ in range(2)]
    addition = {"tags": ["new"], "activity": school.project.pk, "audience": "activity"}

    ana("POST posts/change/", {"posts": ids, **addition})
    assert [labels(post) for post in ben("GET posts/")["results"]] == [["old", "new"]] * 2
    ana("POST posts/delete/", {"posts": ids})
    assert ben.all("posts/", "id") == []
    ana("POST posts/restore/", {"posts": ids})
    assert sorted(ben.all("posts/", "id")) == ids


def test_a_bulk_change_answers_how_many_really_changed(school, ana):
    part = add_activity(user=school.ana, name="Part", parent=school.project)
    posts = [school.post(school.ana, **fields) for fields in ({"tags": "person:Curie"}, {"into": [part]}, {})]
    ids = [post.pk for post in posts]
    change = {"posts": ids, "remove_tags": ["curie"], "take_out_of": school.project.pk}

    assert ana("POST posts/change/", change | {"remove_tags": [{"label": "Curie", "type": "topic"}]}) == {
        "changed": 1
    }
    assert [ana("POST posts/change/", change) for _ in range(2)] == [{"changed": 1}, {"changed": 0}]
    assert [ana("POST posts/delete/", {"posts": ids[:n]}) for n in (1, 3)] == [{"deleted": 1}, {"deleted": 2}]


def test_deleted_posts_are_searched_and_all_that_match_are_restored(school, ana):
    first, again, other = (school.post(school.ana, title) for title in ("Lava", "Lava lakes", "Pumice"))
    ana("POST posts/delete/", {"posts": [first.pk, again.pk, other.pk]})
    newer = school.post(school.ana, url=again.url)

    assert ana.all("posts/deleted/?q=lava", "id") == [again.pk, first.pk]
    assert "either" in ana.refusal("POST posts/restore/", {})
    assert ana("POST posts/restore/", {"matching": {"q": "lava"}}) == {
        "restored": 1,
        "saved_again": 1,
        "left": 0,
    }
    assert ana("POST posts/restore/", {"posts": [again.pk, other.pk]})["restored"] == 1
    assert sorted(ana.all("posts/", "id")) == [first.pk, other.pk, newer.pk]


def test_a_selection_with_somebody_elses_post_changes_nothing(school, ana):
    ids = [school.post(school.ana).pk, school.publish().pk]

    ana("POST posts/delete/", {"posts": ids}, status=404)

    assert sorted(ana.all("posts/", "id")) == ids


def test_a_resource_shows_only_what_the_viewer_may_see(school, ana, ben):
    public = school.publish("Lava lakes", tags="lava")
    school.post(school.ben, "Secret", url=public.url, tags="secret", audience="private")
    school.publish("Lava flows", tags="lava")
    resource = f"resources/{public.resource_id}/"

    seen = ana(f"GET {resource}")

    assert (seen["title"], seen["savers"], labels(seen), seen["own_post"]) == (
        "Lava lakes",
        1,
        ["lava"],
        None,
    )
    assert (ana.all(f"{resource}posts/", "owner"), ben.all(f"{resource}posts/", "owner")) == (
        ["dee"],
        ["ben", "dee"],
    )
    assert ana.all(f"{resource}similar/", "title") == ["Lava flows"]


def test_a_resource_is_opened_and_saved_in_an_activity(school, ana):
    resource, context = f"resources/{school.publish('Lava').resource_id}/", {"activity": school.project.pk}

    ana(f"POST {resource}opened/", context)
    saved = ana(f"POST {resource}save/", context, status=201)

    assert (saved["title"], saved["activities"]) == ("Lava", [["Team", "Project"]])
    assert ana(f"POST {resource}save/", status=200) == saved
    assert school.ana.events.get(action=Event.Action.OPEN).activity == school.project


def test_tags_are_counted_over_visible_posts(school, ana):
    school.post(school.ana, tags="lava, person:Pliny")
    school.publish(tags="lava, ash")
    school.post(school.ben, tags="lava, laze", audience="private")

    assert (ana.all("tags/", "label"), ana.all("tags/", "posts")) == (["lava", "ash", "Pliny"], [2, 1, 1])
    assert ana.all("tags/?mine=true", "label") == ["lava", "Pliny"]
    assert ana.all("tags/?type=person", "label") == ["Pliny"]
    assert ana.all("tags/complete/?q=la", "label") == ["lava"]
    assert ana.all(f"tags/{Tag.objects.get(key='lava').pk}/related/", "label") == ["ash", "Pliny"]


def test_renaming_merges_a_tag_on_ones_own_posts_only(school, ana, dee):
    school.post(school.ana, tags="magma")
    school.post(school.ana, tags="lava")
    school.publish(tags="magma")
    rename = f"POST tags/{Tag.objects.get(key='magma').pk}/rename/"

    assert "needs a label" in ana.refusal(rename, {"to": "person:"})
    assert ana(rename, {"to": "lava"})["posts"] == 2
    assert dee.all("tags/", "label") == ["magma"]
