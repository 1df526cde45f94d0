"""Saving in few taps, and changing many posts at once."""

import pytest
from django.test import Client

from crokodil.library.activities import add_activity, mark_done
from crokodil.library.models import Post
from crokodil.library.search.results import search
from crokodil.library.tags import format_tags, tags_of
from tests.school import notices


@pytest.fixture
def ana(school):
    return school.browser(school.ana)


def tags(post):
    return format_tags(tags_of(post))


def test_the_form_remembers_the_last_activity_until_it_is_done(ana, school):
    def ticked():
        return ana.get("/posts/new/").context["form"].ticked_activities()

    assert ticked() == set()
    school.post(school.ana, into=[school.project])
    assert ticked() == {school.project.pk}
    mark_done(user=school.ana, activity=school.project, done=True)
    assert ticked() == set()


def test_the_form_names_teammates_who_saved_the_page_where_it_may_be_seen(ana, school):
    school.post(school.ben, url="https://e.org", into=[school.project])
    school.post(school.cy, url="https://e.org", audience="private")

    assert "Already saved by Ben." in ana.get("/posts/new/", {"url": "https://e.org"}).text


def test_several_pasted_links_are_saved_and_earlier_posts_left_alone(ana, school):
    school.post(school.ana, url="https://e.org/1", note="Private thoughts")
    form = ana.get(
        "/go/", {"q": "https://e.org/1 https://e.org/2, https://e.org/3 https://e.org/3/"}, follow=True
    )
    fields = {"links": form.context["form"]["links"].value(), "tags": "a", "audience": "activity"}

    page = ana.post("/posts/new/many/", {**fields, "activities": [school.project.pk]}, follow=True)

    assert notices(page) == ["Saved 2 links.", "1 was in your library already, and is unchanged."]
    assert {(p.url, tags(p)) for p in Post.objects.visible_to(school.ben)} == {
        ("https://e.org/2", "a"),
        ("https://e.org/3", "a"),
    }


def test_a_pasted_line_without_a_link_is_named_and_nothing_is_saved(ana):
    page = ana.post("/posts/new/many/", {"links": "https://e.org\nOops", "audience": "activity"})

    assert "“Oops” holds no web address" in page.text
    assert not Post.objects.exists()


def test_ticked_posts_are_tagged_filed_and_shared_but_never_somebody_elses(ana, school):
    first, second, unticked = (school.post(school.ana, tags="old", audience="private") for _ in range(3))
    others = school.publish()
    form = {
        "post": [first.pk, second.pk, others.pk],
        "tags": "new",
        "activity": school.project.pk,
        "audience": "activity",
    }

    assert set(Post.objects.visible_to(school.ben)) == {others}

    ana.post("/posts/change/", form)

    assert set(Post.objects.visible_to(school.ben)) == {first, second, others}
    assert [tags(post) for post in (first, second, unticked, others)] == ["old, new", "old, new", "old", ""]


def test_deleting_ticked_posts_can_be_undone_by_their_owner(ana, school):
    ids = [school.post(school.ana).pk for _ in range(2)]

    page = ana.post("/posts/change/", {"post": ids, "delete": ""}, follow=True)
    [undo] = (message.extra_tags for message in page.context["messages"])

    school.browser(school.ben).post(undo)
    assert not Post.objects.live()
    ana.post(undo)
    assert Post.objects.live().count() == 2


@pytest.mark.parametrize(
    ("form", "cause"), [({"delete": ""}, "Tick at least"), ({"post": 1}, "Say what to change")]
)
def test_a_change_that_lacks_something_says_what(ana, form, cause):
    assert cause in notices(ana.post("/posts/change/", form, follow=True))[0]


@pytest.mark.parametrize(
    ("to", "results"),
    [
        ("person:Curie", ["person:Curie", "person:Curie, physics"]),
        ("Physics", ["Physics", "Physics"]),
        ("CURIE", ["CURIE", "CURIE, physics"]),
    ],
)
def test_renaming_merging_and_respelling_a_tag_changes_own_posts_only(ana, school, to, results):
    posts = [school.post(school.ana, tags=typed) for typed in ("curie", "curie, physics")]
    others = school.publish(tags="curie")

    page = ana.post(f"/tags/{others.taggings.get().tag_id}/rename/", {"to": to, "merge": ""}, follow=True)

    assert page.status_code == 200
    assert [tags(post) for post in (*posts, others)] == [*results, "curie"]
    assert len(search(school.ana, Post.objects.all(), to, own=True).listing.first) == 2


def test_a_token_is_shown_once_and_works_until_it_is_revoked(ana):
    def status(key):
        return Client().get("/api/v1/posts/", headers={"Authorization": f"Token {key}"}).status_code

    old, new = (ana.post("/settings/tools/").context["made"].key for _ in range(2))

    assert new not in ana.get("/settings/tools/").text
    assert (status(old), status(new)) == (401, 200)
    ana.post("/settings/tools/", {"revoke": ""})
    assert status(new) == 401


def test_the_tag_that_the_class_uses_for_such_pages_is_suggested_first_and_not_applied(school):
    for title, tags in [
        ("Tomato soup recipe", "cooking"),
        *[(f"Lava flow {n}", "volcanoes") for n in range(3)],
    ]:
        school.post(school.ben, title, tags=tags, into=[school.project])
    school.post(school.ben, "Pancake recipe", tags="pancake", audience="private")
    ana, form = school.browser(school.ana), {"url": "https://e.org/a", "title": "Pancake recipe"}

    def suggested(**more):
        return [use.tag.label for use in ana.post("/tags/suggest/", form | more).context["uses"]]

    assert suggested() == ["cooking"]
    assert suggested(title="Something else") == ["volcanoes", "cooking"]
    assert suggested(tags="Cooking") == ["volcanoes"]
    ana.post("/posts/new/", {**form, "audience": "private"})
    assert not school.ana.posts.get().taggings.exists()


def test_a_search_that_is_typed_letter_by_letter_shows_results_and_is_not_recorded(school):
    school.post(school.ana, "Lava <b>lakes</b>")
    ana = school.browser(school.ana)

    answers = [ana.get("/go/preview/", {"q": typed}).text for typed in ("la", "lav", "lava", "l", "ash")]

    assert "<mark>Lava</mark> &lt;b&gt;lakes" in answers[2]
    assert not school.ana.events.filter(action="search").exists()


def test_a_page_that_several_saved_is_found_once_as_ones_own(school):
    for person in (school.ben, school.ana):
        school.post(person, f"Lava by {person}", url="https://e.org/lava", into=[school.project])
    school.post(school.dee, "Lava", url="https://e.org/lava", audience="private")

    page = school.browser(school.ana).get("/library/", {"q": "lava", "scope": "all"})

    assert [post.title for post in page.context["page"]] == ["Lava by Ana"]
    assert "and 1 other<" in page.text


def test_a_whole_filtered_list_is_changed_on_all_its_pages(ana, school):
    for number in range(30):
        school.post(school.ana, f"Lava {number}", tags="draft, rock", into=[school.project])
    other = school.post(school.ana, "Ash", tags="draft", into=[school.project])
    form = {"everything": "on", "remove_tags": "Draft", "take_out": "on"}

    page = ana.post(f"/posts/change/?q=lava&activity={school.project.pk}", form, follow=True)

    assert notices(page) == ["Changed 30 posts."]
    assert (school.found(school.ana, "#draft"), len(school.found(school.ana, "#rock"))) == (["Ash"], 30)
    assert school.project.filings.get().post == other


def test_changing_several_reports_how_many_really_changed(ana, school):
    ids = [school.post(school.ana, tags=typed).pk for typed in ("lava, rock", "Lava", "ash")]
    form = {"post": ids, "tags": "lava"}

    first, second = (notices(ana.post("/posts/change/", form, follow=True)) for _ in range(2))

    assert first == ["Changed 1 post.", "There was nothing to change in 2 posts."]
    assert second == ["There was nothing to change in 3 posts."]


def test_a_post_with_no_room_for_a_tag_is_reported_and_the_others_are_changed(ana, school):
    full = school.post(school.ana, tags=",".join(f"t{n}" for n in range(Post.MAX_TAGS)))
    other = school.post(school.ana)

    page = ana.post("/posts/change/", {"post": [full.pk, other.pk], "tags": "lava"}, follow=True)

    assert notices(page) == ["Changed 1 post.", "1 post was left as it is: it would have more than 200 tags."]
    assert (tags(other), "lava" in tags(full)) == ("lava", False)


def test_taking_posts_out_of_an_activity_takes_them_out_of_its_parts(ana, school):
    part = add_activity(user=school.ana, name="Part", parent=school.project)
    post = school.post(school.ana, into=[part, school.team.root])

    ana.post(f"/posts/change/?activity={school.project.pk}", {"post": post.pk, "take_out": "on"})

    assert [filing.activity for filing in post.filings.all()] == [school.team.root]


@pytest.mark.parametrize(
    ("typed", "left"),
    [
        ("marie curie", "radium"),
        ("person:Marie Curie", "Marie Curie, radium"),
        ("topic:Marie Curie", "person:Marie Curie, radium"),
    ],
)
def test_removing_a_tag_removes_what_the_filter_finds_by_that_name(ana, school, typed, left):
    post = school.post(school.ana, tags="person:Marie Curie, Marie Curie, radium")

    ana.post("/posts/change/", {"post": post.pk, "remove_tags": typed})

    assert tags(post) == left


def test_with_the_whole_list_chosen_unticked_posts_stay_as_they_are(ana, school):
    for _ in range(30):
        school.post(school.ana)
    page = ana.get("/library/")
    unticked, *ticked = shown = [post.pk for post in page.context["page"]]
    form = {"everything": "on", "shown": shown, "post": ticked, "tags": "lava"}

    assert notices(ana.post("/posts/change/", form, follow=True)) == ["Changed 29 posts."]
    assert Post.objects.get(taggings=None).pk == unticked
    assert f'name="shown" value="{unticked}"' in page.text


def test_merging_two_tags_is_asked_about_first(ana, school):
    post = school.post(school.ana, tags="php")
    school.post(school.ana, tags="test")

    page = ana.post(f"/tags/{post.taggings.get().tag_id}/rename/", {"to": "Test"})

    assert ("cannot be undone" in page.text, tags(post)) == (True, "php")


def test_a_second_quote_from_the_bookmarklet_joins_the_first(ana, school):
    post = school.post(school.ana, note="First quote")

    page = ana.get("/posts/new/", {"url": post.url, "note": "Second quote"}, follow=True)

    assert page.context["form"]["note"].value() == "First quote\n\nSecond quote"


@pytest.mark.parametrize(
    ("shared", "title", "note"),
    [
        ("How volcanoes form\nhttps://e.org/v", "How volcanoes form", ""),
        ("https://e.org/v", "", ""),
        (f"{'Lava ' * 50}https://e.org/v", "", ("Lava " * 50).strip()),
    ],
)
def test_the_words_that_come_with_a_shared_link_are_kept(school, shared, title, note):
    form = school.browser(school.ana).get("/go/", {"q": shared}, follow=True).context["form"]

    assert [form[name].value() for name in ("url", "title", "note")] == ["https://e.org/v", title, note]


def test_going_back_to_a_deleted_posts_form_leads_its_owner_to_where_it_can_be_restored(school):
    post = school.post(school.ana, "Basalt")
    school.browser(school.ana).post(f"/posts/{post.pk}/delete/")

    assert "Basalt" in school.browser(school.ana).get(f"/posts/{post.pk}/edit/", follow=True).text
    assert school.browser(school.ben).get(f"/posts/{post.pk}/edit/").status_code == 404


def test_the_activity_of_the_last_save_is_ticked_for_a_link_but_not_for_a_file(school):
    school.post(school.ana, into=[school.project])

    link, file = (
        school.browser(school.ana).get(url).context["form"] for url in ("/posts/new/", "/posts/new/file/")
    )

    assert (link["activities"].value(), file["activities"].value()) == ([school.project.pk], [])


@pytest.mark.parametrize(
    "shared", [{"text": "Hot rock https://e.org/v"}, {"text": "Hot rock", "url": "https://e.org/v"}]
)
def test_words_that_are_shared_beside_a_title_become_the_note(school, shared):
    form = school.browser(school.ana).get("/posts/new/", {"title": "Lava", **shared}).context["form"]

    assert [form[name].value() for name in ("url", "title", "note")] == [
        "https://e.org/v",
        "Lava",
        "Hot rock",
    ]
