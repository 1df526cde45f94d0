"""Deleting many posts, and finding and restoring what was deleted."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from crokodil.core.jobs import run_unfinished
from crokodil.curation import moderation
from crokodil.exchange import imports
from crokodil.exchange.models import Import
from crokodil.library.activities import add_activity, delete_activity
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Post
from crokodil.library.posts import delete_post, save_posts
from crokodil.library.tags import format_tags, tags_of
from crokodil.usage import selections
from tests.exchange.helpers import bookmarks, export, folder, link
from tests.school import notices

DELETED = "/library/deleted/"


@pytest.fixture
def ana(school):
    return school.browser(school.ana)


def saved(owner, word, number):
    drafts = [Draft.of(f"https://e.org/{word}/{n}", title=f"{word} {n}") for n in range(number)]
    return [each.post.pk for each in save_posts(owner=owner, drafts=drafts)]


def deleted(owner, word, number):
    ids = saved(owner, word, number)
    selections.delete_posts(owner, ids)
    return ids


def live(owner):
    return sorted(owner.posts.live().values_list("pk", flat=True))


def listed(page):
    return [row.post.pk for row in page.context["rows"]]


def answer_yes(browser, question):
    form = {"delete": "", "confirmed": question.context["confirmed"], "next": question.context["next"]}
    return browser.post("/posts/change/", form, follow=True)


def imported(owner, number, audience="private"):
    links = "".join(link(f"https://e.org/i/{n}", f"Rock {n}") for n in range(number))
    job = imports.queue_import(
        owner=owner, file=SimpleUploadedFile("rocks.html", bookmarks(folder("Rocks", links)))
    )
    run_unfinished()
    imports.confirm_import(job, audience=audience)
    run_unfinished()
    job.refresh_from_db()
    return job


def undone_import(owner, number):
    """Return it, and the library as it was before the undo."""
    job, library = imported(owner, number), export(owner)
    imports.undo_import(job)
    run_unfinished()
    return job, library


def test_every_deleted_post_is_on_some_page_latest_first(ana, school):
    oldest = deleted(school.ana, "Lava", 1)
    ids = deleted(school.ana, "Ash", 210)
    deleted(school.ben, "Lava", 1)

    pages = [ana.get(DELETED, {"page": number}) for number in range(1, 6)]

    assert "Lava 0" in pages[-1].text
    assert [pk for page in pages for pk in listed(page)] == [*reversed(ids), *oldest]


@pytest.mark.parametrize("words", ["lava", "LAV", "#hot", "glows"])
def test_what_was_deleted_can_be_searched(ana, school, words):
    for owner in (school.ana, school.ben):
        delete_post(school.post(owner, f"Lava of {owner}", tags="hot", note="It glows", audience="everyone"))
    deleted(school.ana, "Pumice", 1)
    school.post(school.ana, "Lava that is kept")

    text = ana.get(DELETED, {"q": words}).text

    assert "Lava of Ana" in text
    assert not any(other in text for other in ("Lava of Ben", "Pumice", "that is kept"))


def test_deleted_activities_are_found_by_name(ana, school):
    for name in ("Über Lava", "Pumice"):
        delete_activity(user=school.ana, activity=add_activity(user=school.ana, name=name))

    text = ana.get(DELETED, {"q": "über"}).text

    assert ("Über Lava" in text, "Pumice" in text) == (True, False)


def test_ticked_posts_are_restored_and_only_ones_own(ana, school):
    ids, others = deleted(school.ana, "Ash", 3), deleted(school.ben, "Ash", 1)
    form = {"post": ids[:2] + others}

    first, second = (ana.post("/posts/restore/", form, follow=True) for _ in range(2))

    assert (notices(first), notices(second)) == (["Restored 2 posts."], ["There is nothing to restore."])
    assert (live(school.ana), live(school.ben)) == (ids[:2], [])


def test_all_that_match_are_restored_on_all_pages(ana, school):
    ids = deleted(school.ana, "Lava", 120)
    deleted(school.ana, "Pumice", 2)

    page = ana.post("/posts/restore/?q=lava", {"everything": ""}, follow=True)

    assert (notices(page), live(school.ana)) == (["Restored 120 posts."], ids)


def test_restoring_more_than_fit_into_one_go_says_how_many_are_left(ana, school, monkeypatch):
    monkeypatch.setattr("crokodil.library.trash.MAX_POSTS", 2)
    deleted(school.ana, "Lava", 3)

    first, second = (ana.post("/posts/restore/", {"everything": ""}, follow=True) for _ in range(2))

    assert notices(first) == ["Restored 2 posts.", "1 more is left. Restore again to get it too."]
    assert notices(second) == ["Restored 1 post."]


def test_a_link_that_was_saved_again_does_not_block_an_undo(ana, school):
    ids = saved(school.ana, "Ash", 3)
    page = ana.post("/posts/change/", {"post": ids, "delete": ""}, follow=True)
    [undo] = (message.extra_tags for message in page.context["messages"])
    again = school.post(school.ana, url="https://e.org/Ash/1")

    restored, left = notices(ana.post(undo, follow=True))

    assert restored == "Restored 2 posts."
    assert left.startswith("1 post stays under Deleted, because you have saved its link again.")
    assert live(school.ana) == [ids[0], ids[2], again.pk]


def test_restoring_in_bulk_is_offered_only_if_several_are_listed_and_one_can_come_back(ana, school):
    def is_offered():
        return "Restore all" in ana.get(DELETED).text

    deleted(school.ana, "Lava", 1)
    assert not is_offered()
    deleted(school.ana, "Ash", 1)
    saved(school.ana, "Ash", 1)
    assert is_offered()
    saved(school.ana, "Lava", 1)
    assert not is_offered()


def test_of_two_deleted_posts_of_one_link_the_later_comes_back(ana, school):
    _earlier, later = deleted(school.ana, "Ash", 1), deleted(school.ana, "Ash", 1)

    page = ana.post("/posts/restore/", {"everything": ""}, follow=True)

    assert (live(school.ana), len(notices(page))) == (later, 2)


@pytest.mark.parametrize(
    ("old_audience", "was_filed", "ben_sees_it"),
    [
        ("private", True, False),
        ("activity", False, False),
        ("activity", True, True),
        ("everyone", False, True),
    ],
)
def test_an_old_note_is_added_to_the_newer_post_and_reaches_nobody_new(
    ana, school, old_audience, was_filed, ben_sees_it
):
    old = school.post(
        school.ana, note="Old", tags="a", audience=old_audience, into=[school.project] * was_filed
    )
    delete_post(old)
    new = school.post(
        school.ana, url=old.url, note="New", tags="b", audience="everyone", into=[school.project]
    )
    address = f"/posts/{old.pk}/restore/words/"
    assert address in ana.get(DELETED).text

    first, second = (notices(ana.post(address, follow=True)) for _ in range(2))

    new.refresh_from_db()
    assert (new.note, format_tags(tags_of(new))) == ("New\n\nOld", "b, a")
    assert (new in Post.objects.visible_to(school.ben)) is ben_sees_it
    assert (new in Post.objects.visible_to(school.dee)) is (old_audience == "everyone")
    assert len(first) == (1 if old_audience == "everyone" else 2)
    assert second == ["Your newer post has that note and those tags already."]
    assert address not in ana.get(DELETED).text


def test_deleting_a_whole_list_asks_first_and_deletes_what_was_counted(ana, school):
    ids, kept = saved(school.ana, "Lava", 30), saved(school.ana, "Pumice", 1)
    delete_post(Post.objects.get(pk=ids[0]))

    question = ana.post("/posts/change/?q=lava", {"everything": "on", "delete": ""})

    assert (len(live(school.ana)), "Delete 29 posts?" in question.text) == (30, True)
    later = school.post(school.ana, "Lava, saved meanwhile")
    assert notices(answer_yes(ana, question)) == ["Deleted 29 posts."]
    assert live(school.ana) == [*kept, later.pk]
    assert notices(answer_yes(ana, question)) == ["Those posts were deleted already."]


def test_deleting_many_ticked_posts_asks_first_and_counts_only_ones_own(ana, school):
    ids = saved(school.ana, "Lava", 12)

    question = ana.post("/posts/change/", {"post": [*ids, school.publish().pk], "delete": ""})

    assert (live(school.ana), "Delete 12 posts?" in question.text) == (ids, True)


def test_undoing_an_import_does_not_keep_a_post_that_only_an_admin_changed(school):
    job = imported(school.ana, 2, audience="everyone")
    first, second = school.ana.posts.all()
    moderation.edit_post(actor=school.user("root", admin=True), post=first, note="Toned down")
    school.edit(second, note="Mine")

    imports.undo_import(job)
    run_unfinished()

    assert live(school.ana) == [second.pk]


def test_an_undone_import_is_one_row_and_comes_back_whole(ana, school):
    mine = deleted(school.ana, "Lava", 1)
    job, library = undone_import(school.ana, 30)

    page = ana.get(DELETED)

    assert "Rock" not in page.text
    assert (listed(page), "rocks.html" in page.text, "30 posts" in page.text) == (mine, True, True)
    assert len(listed(ana.get(DELETED, {"undone": job.pk}))) == 30
    assert "Rock 17" in ana.get(DELETED, {"q": "rock 17"}).text
    assert school.browser(school.ben).get(DELETED, {"undone": job.pk}).status_code == 404

    page = ana.post(f"/posts/restore/?undone={job.pk}", {"everything": ""}, follow=True)

    assert (notices(page), export(school.ana)) == (["Restored 30 posts.", "Restored 1 activity."], library)
    assert "rocks.html" not in ana.get(DELETED).text


def test_an_undone_imports_posts_come_back_though_its_activitys_name_is_taken(ana, school):
    job, _library = undone_import(school.ana, 2)
    add_activity(user=school.ana, name="Rocks")

    refusal, restored = notices(ana.post(f"/posts/restore/?undone={job.pk}", {"everything": ""}, follow=True))

    assert ("already an activity called “Rocks”" in refusal, restored) == (True, "Restored 2 posts.")


def test_restoring_all_leaves_an_undone_import_undone(ana, school):
    mine = deleted(school.ana, "Lava", 1)
    undone_import(school.ana, 2)

    ana.post("/posts/restore/", {"everything": ""})

    assert live(school.ana) == mine
    assert not Activity.objects.live().filter(name="Rocks")


def test_an_import_that_was_undone_late_stays_one_row_as_long_as_its_posts_are_kept(ana, school):
    undone_import(school.ana, 2)
    Import.objects.update(created_at=timezone.now() - timedelta(days=31))

    imports.remove_expired()
    assert "rocks.html" in ana.get(DELETED).text

    Import.objects.update(undone_at=timezone.now() - timedelta(days=31))
    imports.remove_expired()
    assert not Import.objects.exists()
