import itertools

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from crokodil.accounts.models import Notice
from crokodil.core.jobs import run_unfinished
from crokodil.curation import duplicates, rulings
from crokodil.curation.merging import merge_links
from crokodil.curation.models import Deed
from crokodil.enrichment import uploads
from crokodil.exchange.formats import read_entries
from crokodil.exchange.importer import Importer, Summary
from crokodil.library.activities import add_activity
from crokodil.library.links import match_key
from crokodil.library.models import Audience, Post, Resource, Ruling
from crokodil.library.tags import format_tags, tags_of
from crokodil.lms.models import Course
from crokodil.recommendations import lists
from crokodil.recommendations.corpus import snapshots
from crokodil.teaching import material
from crokodil.teaching.comments import add_comment
from crokodil.usage.actions import amend_post
from tests.school import CAPTIONS, notices, rolled_back

KEPT, OTHER = "https://e.org/lava", "https://m.e.org/lava"


@pytest.fixture
def merge(root):
    def merge(kept, *others):
        ids = [post.resource_id for post in others]
        return merge_links(actor=root, survivor=kept.resource_id, duplicates=ids)

    return merge


def test_posts_keep_their_addresses_and_count_together_at_once(school, merge):
    kept, other = school.publish("Lava", url=KEPT), school.post(school.cy, url=OTHER, audience="everyone")
    snapshots.rebuild()

    merge(kept, other)

    other.refresh_from_db()
    assert (other.url, other.resource_id) == (OTHER, kept.resource_id)
    assert [card.reasons for card in lists.for_you(school.ben)] == [["Saved by 2 people."]]
    assert snapshots.is_stale()


def test_the_old_address_leads_to_the_survivor_ever_after(school, merge):
    first, other = school.publish(url=KEPT), school.post(school.cy, url=OTHER)
    last = school.publish(url="https://e.org/lava/amp")
    merge(first, other)
    merge(last, first)

    saved = school.post(school.ana, url=OTHER)
    Importer(school.ben, None).store(read_entries(f"{OTHER}\n{KEPT}".encode()), summary := Summary())
    amend_post(other, title="Edited", url=f"{OTHER}?utm_source=x")

    assert {saved.resource_id, school.ben.posts.get().resource_id, other.resource_id} == {last.resource_id}
    assert (summary.added, summary.merged) == (1, 1)


def test_whoever_has_both_gets_one_post_with_everything(school, merge):
    own = add_activity(user=school.ana, name="Mine")
    kept = school.post(school.ana, "One", url=KEPT, note="hot", tags="rock", into=[school.project])
    other = school.post(school.ana, "Two", url=OTHER, note="runny", tags="magma", into=[school.project, own])
    other.filings.update(pinned=True)
    uploads.attach(other, uploads.File.of("talk.srt", CAPTIONS))
    school.work()

    assert merge(kept, other).narrowed == 0

    post = school.ana.posts.get()
    assert (post.title, post.note, format_tags(tags_of(post))) == ("One", "hot\n\nTwo\nrunny", "rock, magma")
    assert set(post.filings.values_list("activity", "pinned")) == {(school.project.pk, True), (own.pk, True)}
    assert post.upload.name == "talk.srt"
    assert school.found(school.ben, "runny tag:magma basalt") == ["One"]


@pytest.mark.long
def test_nobody_reads_a_note_that_they_could_not_read_before(school, merge):
    places = [[], [school.project], [school.klass(school.ana, school.dee).root]]
    ways = list(itertools.product(Audience.values, places))
    people, shared = [school.ben, school.cy, school.dee], 0

    def readers(note):
        return {who for who in people if Post.objects.visible_to(who).filter(note__contains=note).exists()}

    for first, second in list(itertools.combinations_with_replacement(ways[2:], 2))[::2]:
        with rolled_back():
            kept = school.post(school.ana, url=KEPT, note="aaa", audience=second[0], into=second[1])
            other = school.post(school.ana, url=OTHER, note="bbb", audience=first[0], into=first[1])
            allowed = readers("aaa") & readers("bbb")
            merge(kept, other)
            after = readers("aaa\n\nbbb")
            assert after <= allowed, (first, second)
            shared += bool(after)
    assert shared > 5


def test_an_owner_is_told_of_a_narrower_post_until_they_edit_it(school, merge):
    kept = school.post(school.ana, url=KEPT, audience="everyone")

    assert merge(kept, school.post(school.ana, url=OTHER, note="secret", audience="private")).narrowed == 1

    kept.refresh_from_db()
    assert (kept.audience, kept.note, kept.restriction) == ("private", "secret", "narrowed")
    amend_post(kept, note="", audience="everyone")
    assert (kept.audience, kept.restriction) == ("everyone", "")


def test_everything_that_refers_to_the_duplicate_follows(school, merge):
    klass, ana = school.klass(school.ana, school.ben), school.ana
    kept = school.publish("Lava flows", url=KEPT)
    other = school.publish("Lava fields", url=OTHER)
    current = school.explore(school.cy, topic="lava")
    school.rate(current, {"Lava fields": 5}, more=False)
    school.post(ana, url=KEPT, into=[klass.root])
    second = school.post(ana, url=OTHER, into=[klass.root])
    comment = add_comment(author=school.tess, post=second, text="Good")
    goal = klass.goals.create(activity=klass.root, target=other.resource)
    module = Course.objects.create(group=klass, key="c").material.create(
        key="m", resource=other.resource, post=second
    )
    for post in (kept, other):
        school.ben.dismissals.create(resource=post.resource)
        material.hide(teacher=school.tess, post=post, groups=[klass], whole_link=True)
    events = ana.events.count()

    merge(kept, other)

    survivor, post = kept.resource_id, ana.posts.get()
    for row in (comment, goal, module):
        row.refresh_from_db()
    assert (comment.post, goal.target_id, module.resource_id, module.post) == (post, survivor, survivor, post)
    assert list(ana.events.values_list("resource", "post")) == [(survivor, post.pk)] * events
    assert list(current.items.values_list("resource", "stars")) == [(survivor, 5)]
    assert school.ben.dismissals.get().resource_id == klass.hidings.get().resource_id == survivor
    assert not Notice.objects.filter(kind="comment").exclude(subject=post.pk).exists()


def test_a_rounds_reason_still_holds_when_its_anchor_is_merged(school, merge):
    own, kept = school.post(school.ana, "Basalt", url=OTHER, tags="rock"), school.post(school.ben, url=KEPT)
    school.publish("Basalt columns", tags="rock")
    current = school.explore(school.ana)
    before = school.cards(current)["Basalt columns"].reasons

    merge(kept, own)

    assert "from your library" in " ".join(before)
    assert school.cards(current)["Basalt columns"].reasons == before


def test_a_block_of_either_link_holds_for_both(school, root, merge):
    kept, other = school.publish("Kept", url=KEPT), school.post(school.cy, url=OTHER)
    rulings.rule(actor=root, kind=Ruling.Kind.BLOCK, resources=[other.resource_id])
    assert school.found(school.ana, "kept") == ["Kept"]

    merge(kept, other)

    assert school.found(school.ana, "kept") == []


def test_what_would_lose_something_is_refused(school, merge):
    kept = school.post(school.ana, url=KEPT, note="a" * 30_000)
    other = school.post(school.ana, url=OTHER, note="b" * 30_000)

    with pytest.raises(ValidationError, match="more notes or tags"):
        merge(kept, other)
    with pytest.raises(ValidationError, match="Uploaded files"):
        merge(kept, school.upload(school.ben, "a.txt", b"Lava is hot."))

    assert school.ana.posts.live().count() == 2
    assert not Resource.objects.exclude(merged_into=None).exists()
    assert not Deed.objects.exists()


def test_a_post_that_was_saved_during_the_merge_is_gathered_later(school, merge):
    kept, other = school.publish(url=KEPT), school.post(school.cy, url=OTHER)
    merge(kept, other)
    Post.objects.filter(pk=other.pk).update(resource=other.resource_id, saved_at=timezone.now())

    run_unfinished()

    assert school.cy.posts.get().resource_id == kept.resource_id


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("https://de.m.wikipedia.org/wiki/Lava", "https://de.wikipedia.org/wiki/Lava", True),
        ("https://e.org/a/index.html", "https://m.e.org/a/", True),
        ("https://e.org/a/amp", "https://e.org/a?amp=1", True),
        ("https://www.google.com/amp/s/e.org/amp/a", "https://e.org/a", True),
        ("https://youtu.be/aBc?t=4", "https://m.youtube.com/watch?v=aBc&list=x", True),
        ("https://arxiv.org/pdf/1234.5678v2.pdf", "https://arxiv.org/abs/1234.5678", True),
        ("https://youtu.be/aBc", "https://youtu.be/abc", False),
        ("https://e.org/a?id=1", "https://e.org/a?id=2", False),
        ("https://e.org/camp", "https://e.org/c", False),
        ("https://amp.dev/a", "https://m.dev/a", False),
    ],
)
def test_variants_of_an_address(first, second, alike):
    assert (duplicates.loose_key(match_key(first)) == duplicates.loose_key(match_key(second))) is alike


def test_suggested_links_are_merged_in_bulk(school, desk):
    variants = [school.publish(url=KEPT), school.post(school.cy, url=OTHER, audience="friends")]
    school.post(school.ben, "My secret", url=OTHER, audience="private")
    titled = [school.publish("Ash", url=f"https://a.org/{n}") for n in (1, 2)]
    school.publish("Ash", url="https://elsewhere.org/1")

    page = desk.get("link", "duplicates")
    groups = [group.value for group in page.context["groups"]]
    assert set(groups) == {
        ",".join(map(str, sorted(post.resource_id for post in posts))) for posts in (variants, titled)
    }
    assert "My secret" not in page.text

    url = f"{desk.url('link', 'merge')}?suggested=1&group={'&group='.join(groups)}"
    assert notices(desk.browser.post(url, {f"keep-{groups[0]}": "7"})) == ["Choose which to keep."]
    done = desk.browser.post(url, {f"keep-{group}": group.split(",")[0] for group in groups}, follow=True)
    assert notices(done) == ["Merged links: 2. Posts affected: 2. Now seen by fewer people: 0."]
    assert done.context["groups"] == []
    assert notices(desk.browser.post(url, follow=True)) == ["Choose two or more to merge."]


def test_a_merge_shows_no_address_that_its_owner_had_kept_to_themselves(school, merge):
    kept = school.post(school.ana, url=f"{KEPT}?edit=KEY")
    other = school.post(school.ana, url=OTHER, into=[school.project])

    merge(kept, other)

    assert [post.url for post in Post.objects.visible_to(school.ben)] == [OTHER]
