from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone

from crokodil.accounts.memberships import end_membership
from crokodil.library import identities, posts, trash, writer
from crokodil.library.drafts import Draft
from crokodil.library.filters import narrow
from crokodil.library.models import Post, PublicChange
from crokodil.library.tags import format_tags, tags_of
from crokodil.usage.models import Event
from tests.school import rolled_back


def test_saving_again_merges_and_loses_nothing(school):
    school.post(school.ana, "First", url="https://e.org/a?id=1", note="One", tags="a", audience="private")

    school.post(
        school.ana,
        "Second",
        url="https://e.org/a?id=1&utm_source=x",
        note="Two",
        tags="b",
        into=[school.project],
    )

    post = Post.objects.get()
    assert (post.url, post.title, post.note, post.audience) == (
        "https://e.org/a?id=1",
        "First",
        "One\n\nTwo",
        "private",
    )
    assert format_tags(tags_of(post)) == "a, b"
    assert post.filings.get().activity == school.project


def test_nobody_files_in_an_activity_that_they_cannot_see(school):
    with pytest.raises(PermissionDenied):
        school.post(school.dee, into=[school.project])
    assert not Post.objects.exists()


def test_an_edit_replaces_the_contents_but_keeps_filings_out_of_sight(school):
    post = school.post(school.ben, "Old", tags="old", into=[school.project])
    end_membership(user=school.ben, membership=school.ben.memberships.get())

    posts.edit_post(post, Draft.of("https://e.org/new", title="New"))

    assert (post.title, post.resource.key, tags_of(post)) == ("New", "e.org/new", ())
    assert post.filings.count() == 1


def test_an_edit_cannot_take_the_address_of_another_post(school):
    first, second = school.post(school.ana, "First"), school.post(school.ana, "Second")

    with pytest.raises(ValidationError, match="another post"):
        posts.edit_post(second, Draft.of(first.url))


def test_a_deleted_post_comes_back_whole(school):
    post = school.post(school.ana, tags="kept", into=[school.project])

    posts.delete_post(post)
    assert not Post.objects.visible_to(school.ana)
    trash.restore_post(post)

    assert list(narrow(Post.objects.visible_to(school.ben), tags=["kept"], activity=school.project)) == [post]


def test_saving_a_deleted_link_again_does_not_bring_its_note_back(school):
    old = school.post(school.ana, note="Regretted", audience="private")
    posts.delete_post(old)

    new = school.post(school.ana, url=old.url, audience="everyone")

    assert new.note == ""
    with pytest.raises(ValidationError, match="saved that link again"):
        trash.restore_post(old)


def test_only_what_was_deleted_long_ago_is_removed_for_good(school):
    live, recent, old = (school.post(school.ana) for _ in range(3))
    posts.delete_post(recent)
    Post.objects.filter(pk=old.pk).update(deleted_at=timezone.now() - trash.KEPT_FOR - timedelta(hours=1))

    trash.remove_expired()

    assert set(Post.objects.all()) == {live, recent}


@pytest.mark.parametrize(
    "fields", [{"title": "x" * 2001}, {"note": "x" * 50_001}, {"url": "https://e.org/" + "x" * 8000}]
)
def test_what_is_too_long_is_refused_with_the_limit(fields):
    with pytest.raises(ValidationError, match=r"longer than [\d,]+ characters"):
        Draft.of(**{"url": "https://e.org", **fields})


def test_a_long_address_and_unstorable_characters_can_be_saved(school):
    url = "https://e.org/?" + "&".join(f"{n}={n**3}" for n in range(500))

    post = school.post(school.ana, "a\0b\ud800c", url=url)

    assert Post.objects.values_list("url", "title").get(pk=post.pk) == (url, "abc")


def test_saving_and_tagging_are_recorded_once(school):
    for _ in range(2):
        school.post(school.ana, url="https://e.org", tags="person:Curie", into=[school.project])

    assert list(Event.objects.order_by("pk").values_list("action", "text", "activity")) == [
        ("save", "", school.project.pk),
        ("tag", "person:Curie", school.project.pk),
    ]


def test_ids_do_not_show_what_was_saved_before(school):
    def ids():
        post = school.post(school.ana, url="https://e.org/a", tags="a")
        return post.resource_id, post.taggings.get().tag_id

    with rolled_back():
        alone = ids()
    for url in ("https://e.org/b", "https://e.org/a"):
        school.post(school.ben, url=url, tags="b, a", audience="private")

    assert ids() == alone


def test_two_addresses_with_the_same_id_stay_apart(school, monkeypatch):
    monkeypatch.setattr(identities, "_ID_DIGITS", 1)

    assert len({school.post(school.ana).resource_id for _ in range(12)}) == 12


def test_a_merge_that_would_pass_a_limit_is_refused_and_changes_nothing(school):
    post = school.post(school.ana, note="a" * 30_000)

    with pytest.raises(ValidationError, match="no room"):
        school.post(school.ana, url=post.url, note="b" * 30_000, tags="new")
    assert Post.objects.values_list("note", "taggings").get() == (post.note, None)


def test_a_write_that_changes_nothing_leaves_what_is_derived_alone_unless_it_renews(school):
    post = school.publish("Lava", tags="lava")
    revision, edited_at, announced = post.revision, post.edited_at, PublicChange.objects.count()

    school.edit(post)
    assert (post.revision, post.edited_at, PublicChange.objects.count()) == (revision, edited_at, announced)

    writer.renew(post.owner, Post.objects.filter(pk=post.pk))
    post.refresh_from_db()
    assert (post.revision != revision, post.edited_at) == (True, edited_at)
    assert PublicChange.objects.count() == announced + 1
