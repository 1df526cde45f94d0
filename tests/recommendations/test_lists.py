import pytest

from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import Friendship
from crokodil.exchange.starter import add_starter_catalogue
from crokodil.library.activities import add_activity
from crokodil.recommendations import lists
from crokodil.recommendations.corpus import snapshots, viewpoints
from crokodil.recommendations.models import Snapshot
from tests.school import titles


def scored(cards):
    return [(str(card.face.post), card.score, card.reasons) for card in cards]


def test_two_saved_links_or_a_title_are_enough_on_the_first_day(school):
    add_starter_catalogue()
    for name in ("Mitosis", "Meiosis"):
        school.post(school.dee, url=f"https://en.wikipedia.org/wiki/{name}")
    activity = add_activity(user=school.cy, name="Why do volcanoes erupt?")

    for_dee, for_activity = lists.for_you(school.dee), lists.for_activity(school.cy, activity)

    assert len(for_dee) == 10
    assert sum(card.face.post.taggings.filter(label="biology").count() for card in for_dee) >= 8
    assert len(for_activity) >= 3
    assert all(card.face.post.taggings.filter(label="volcanoes") for card in for_activity)


def test_learners_with_different_tags_get_different_lists(school):
    school.publish("Etna", tags="volcanoes")
    school.post(school.user("eve"), "Caesar", tags="rome", audience="everyone")
    school.post(school.ana, "First", tags="volcanoes")
    school.post(school.cy, "Second", tags="rome")

    assert titles(lists.for_you(school.ana)) == ["Etna", "Caesar"]
    assert titles(lists.for_you(school.cy)) == ["Caesar", "Etna"]


def test_a_newcomer_gets_the_class_material_first_labelled_so(school):
    school.publish("Popular")
    school.post(school.ben, "Our reading", into=[school.project])
    school.post(school.ben, "Private", into=[school.project], audience="private")
    join_group(user=school.cy, group=school.team)

    assert [(title, reasons) for title, _, reasons in scored(lists.for_you(school.cy))] == [
        ("Our reading", ["Filed by Ben in your shared activity “Project”."]),
        ("Popular", ["Shared by Dee."]),
    ]


def test_a_class_learns_from_its_own_saves(school):
    both = school.post(school.ana, "Alpha", into=[school.project])
    school.post(school.ben, url=both.url, into=[school.project])
    school.post(school.ben, "Beta", into=[school.project])

    [card] = lists.for_you(school.ana)

    assert card.reasons[0] == "Saved by Ben, who also saved “Alpha” from your library."


def test_suggestions_leave_out_what_the_activity_and_its_parts_hold(school):
    part = add_activity(user=school.ana, name="Part", parent=school.project)
    school.post(school.ben, "Lava flows", into=[part])
    school.publish("Lava lakes")

    [card] = lists.for_activity(school.ana, school.project)

    assert card.reasons == ["Shares the word “lava” with “Lava flows” from this activity."]


@pytest.mark.parametrize("audience", ["everyone", "activity"])
def test_a_new_save_and_a_new_tag_count_at_once_and_as_they_will_after_a_rebuild(school, audience):
    school.post(school.ana, "Mine", tags="lava")
    old = school.post(school.ben, "Old", audience=audience, into=[school.project])
    snapshots.rebuild()
    lists.for_you(school.ana)

    school.post(school.ben, url=old.url, tags="lava, ash")
    school.post(school.ben, "New", tags="lava", audience=audience, into=[school.project])
    at_once = scored(lists.for_you(school.ana))

    assert {title for title, score, _ in at_once if score > 0} == {"New", "Old"}
    snapshots.rebuild()
    assert scored(lists.for_you(school.ana)) == at_once


def test_a_post_made_private_stops_shaping_scores_at_once_and_triggers_a_rebuild(school):
    school.post(school.ana, "Lava", tags="lava")
    school.publish("Lava and ash", tags="lava")
    school.publish("Lava and rock", tags="lava, rock")
    without = scored(lists.for_you(school.ana))
    withdrawn = school.publish("Ash", tags="lava")
    snapshots.refresh()
    assert scored(lists.for_you(school.ana)) != without

    school.edit(withdrawn, audience="private")

    assert scored(lists.for_you(school.ana)) == without
    snapshots.refresh()
    assert snapshots.current().posts == 2


def test_the_snapshot_holds_only_what_everyone_may_see(school):
    school.publish("Published")
    school.post(school.ana, "Confidential", audience="friends", into=[school.project])

    snapshots.refresh()

    stored = snapshots.current().file.read()
    assert (b"published" in stored, b"confidential" in stored) == (True, False)


def test_only_changes_cause_a_rebuild_and_old_files_go(school):
    files = []
    for _ in range(3):
        school.publish()
        snapshots.refresh()
        snapshots.refresh()
        files.append(snapshots.current().file)

    assert list(Snapshot.objects.order_by("generation").values_list("generation", flat=True)) == [2, 3]
    assert [file.storage.exists(file.name) for file in files] == [False, True, True]


def test_a_deleted_accounts_posts_leave_the_snapshot(school):
    school.publish()
    snapshots.refresh()

    school.dee.delete()
    snapshots.refresh()

    assert snapshots.current().posts == 0


def test_a_damaged_snapshot_is_survived_and_replaced(school):
    school.post(school.ana, "Lava")
    school.publish("Lava lakes")
    snapshots.refresh()
    with snapshots.current().file.open("wb") as file:
        file.write(b"damaged")
    snapshots.load.cache_clear()

    assert titles(lists.for_you(school.ana)) == ["Lava lakes"]
    snapshots.refresh()
    assert lists.for_you(school.ana)[0].score > 0


def test_a_slow_rebuild_does_not_replace_a_newer_one(school, monkeypatch):
    school.publish()
    fit = snapshots.Model.of_parts

    def overtaken(posts):
        model = fit(posts)
        monkeypatch.undo()
        school.publish()
        snapshots.rebuild()
        return model

    monkeypatch.setattr(snapshots.Model, "of_parts", overtaken)
    snapshots.rebuild()

    assert snapshots.current().posts == 2


def test_a_save_that_matches_nothing_does_not_empty_the_list(school):
    add_starter_catalogue()
    school.post(school.dee, "Sourdough")

    assert [card.reasons for card in lists.for_you(school.dee)] == [["From the catalogue."]] * 10


def test_having_saved_two_pages_oneself_does_not_make_them_similar(school):
    first, second = school.post(school.ana, "Tolkien"), school.post(school.ana, "Python")
    assert lists.similar_to(school.ana, first.resource_id) == []

    for post in (first, second):
        school.post(school.cy, url=post.url, audience="friends")

    [card] = lists.similar_to(school.ana, first.resource_id)
    assert card.reasons == ["Saved by Cy, who also saved this page."]


def test_a_new_save_does_not_read_imported_texts_again(school, monkeypatch):
    school.post(school.ana, "Long", text="A long text about lava")
    lists.for_you(school.ana)
    read, really_read = [], viewpoints.read
    monkeypatch.setattr(
        viewpoints, "read", lambda selection, *more: read.extend(selection) or really_read(selection, *more)
    )

    new = school.post(school.ana, "Short")
    lists.for_you(school.ana)

    assert read == [(new.pk, new.revision)]


def test_a_newcomer_gets_a_friends_page_and_that_reason_ends_with_the_friendship(school):
    school.post(school.cy, "Basalt", audience="everyone")
    current = school.explore(school.ana)
    assert school.cards(current)["Basalt"].reasons == ["Saved by your friend Cy."]

    Friendship.objects.all().delete()

    assert "withdrawn" in school.cards(current)["Basalt"].reasons[0]


def test_posts_that_change_while_they_are_read_are_read_again_unless_they_are_hidden(school, monkeypatch):
    school.post(school.ana, "Lava and basalt")
    kept, withdrawn = (school.post(school.ben, title, into=[school.project]) for title in ("Lava", "Basalt"))
    read = viewpoints.read

    def overtaken(*arguments):
        monkeypatch.undo()
        school.edit(kept, title="Lava flows", activities=[school.project.pk])
        school.edit(withdrawn, audience="private")
        return read(*arguments)

    monkeypatch.setattr(viewpoints, "read", overtaken)
    read_posts = set(viewpoints.recommender_for(school.ana).corpus.added.ids)

    assert (kept.pk in read_posts, withdrawn.pk in read_posts) == (True, False)
