from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from crokodil.core.jobs import run_unfinished
from crokodil.curation import catalogue
from crokodil.curation.models import Deed
from crokodil.enrichment.models import RECHECK, Fetch
from crokodil.exchange.models import Import
from crokodil.library.faces import faces
from crokodil.library.models import Post
from tests.school import notices


def test_links_are_pasted_found_edited_and_removed(school, desk):
    refused = desk.post("catalogueentry", "add", links="https://e.org/a\njavascript:alert(1)")
    assert "Line 2" in refused.text
    assert not catalogue.entries().exists()

    pasted = "Gödel https://e.org/a\nhttps://e.org/b\nhttp://e.org/b/"
    added = desk.post("catalogueentry", "add", links=pasted, tags="logic")
    assert notices(added) == ["Added: 2. There already: 0."]
    assert len(desk.rows("catalogueentry", q="tag:logic")) == 2
    [entry] = desk.rows("catalogueentry", q="godel")

    assert "another entry" in desk.post("catalogueentry", "change", entry.pk, url="https://e.org/b").text
    desk.post("catalogueentry", "change", entry.pk, url=entry.url, title="Proofs", tags="maths")
    assert school.found(school.ana, "tag:maths") == ["Proofs"]

    desk.act("catalogueentry", "remove", [entry.pk])
    assert school.found(school.ana, "tag:maths") == []
    assert list(Deed.objects.order_by("pk").values_list("action", flat=True)) == ["add", "edit", "remove"]


def test_a_learners_post_cannot_be_reached_as_an_entry(school, desk):
    post = school.publish("Mine")

    assert desk.post("catalogueentry", "change", post.pk, url=post.url, title="Theirs").status_code == 404
    desk.act("catalogueentry", "remove", [post.pk])

    assert school.found(school.ana, "mine") == ["Mine"]


def test_a_file_is_previewed_imported_and_undone(school, desk):
    file = SimpleUploadedFile("c.jsonl", b'{"url": "https://e.org/a", "title": "Lava", "path": ["Earth"]}\n')
    desk.post("catalogueentry", "upload", file=file)
    run_unfinished()
    job = Import.objects.get()
    assert "New: 1." in desk.get("catalogueentry", "import", job.pk).text
    assert school.found(school.ana, "lava") == []

    for _click in range(2):
        desk.post("catalogueentry", "import", job.pk)
    run_unfinished()
    assert school.found(school.ana, "lava") == ["Lava"]

    desk.post("catalogueentry", "import", job.pk, undo=1)
    run_unfinished()
    assert school.found(school.ana, "lava") == []
    assert Deed.objects.count() == 2


def test_adopting_takes_a_public_link_and_nothing_that_a_learner_wrote(school, desk):
    written, found = school.publish("Dee's words", note="Note", tags="tag"), school.publish("The page's own")
    Post.objects.filter(pk=found.pk).update(title_found=True)
    shared = school.post(school.ana, into=[school.project])

    said = desk.act("link", "adopt", [post.resource_id for post in (written, found, shared)])

    assert set(catalogue.entries().values_list("url", "title", "note", "taggings")) == {
        (written.url, "", "", None),
        (found.url, "The page's own", "", None),
    }
    assert said[1].endswith(": 1.")
    assert faces(school.ana, [written.resource_id])[written.resource_id].post == written


def test_dead_links_are_mended_in_the_catalogue_only(school, desk, settings):
    desk.post("catalogueentry", "add", links="Moved https://e.org/a\nGone https://e.org/b", tags="rock")
    moved, gone = catalogue.entries().order_by("pk")
    own = [school.publish(url=entry.url) for entry in (moved, gone)]
    Post.objects.update(dead=True, unread=False)
    school.publish("Alive")
    Fetch.objects.all().delete()
    fetch = Fetch.objects.create(post=moved, host="e.org", next_at=timezone.now() + RECHECK)
    before = list(school.dee.posts.values())
    assert [(row.key, row.summary.dead) for row in desk.rows("deadlink")] == [("e.org/a", 2), ("e.org/b", 2)]

    data = {f"url_{moved.pk}": "https://e.org/new", f"url_{gone.pk}": ""}
    desk.act("deadlink", "readdress", [post.resource_id for post in own], **data)
    desk.act("deadlink", "remove", [gone.resource_id])

    entries = catalogue.entries().values_list("url", "title", "dead", "taggings__label")
    assert list(entries) == [("https://e.org/new", "Moved", False, "rock")]
    assert list(school.dee.posts.values()) == before

    fetch.delete()
    Fetch.objects.create(post=own[0], host="e.org", next_at=timezone.now() + RECHECK)
    assert "offline" in desk.act("deadlink", "check_again", [own[0].resource_id])[0]
    settings.OFFLINE = False
    desk.act("deadlink", "check_again", [post.resource_id for post in own])
    assert Fetch.objects.get().next_at <= timezone.now()
    assert list(school.dee.posts.filter(dead=True, unread=True)) == [own[1]]
