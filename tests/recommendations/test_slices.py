"""A large site's snapshot is read in slices, which workers share and later rebuilds use again."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from crokodil.core import files
from crokodil.library import posts
from crokodil.library.models import PublicChange
from crokodil.recommendations import lists, tasks
from crokodil.recommendations.corpus import records, slices, snapshots
from crokodil.recommendations.models import Slice, Snapshot


@pytest.fixture
def public(school, monkeypatch):
    monkeypatch.setattr(slices, "_SCALE", 1)
    monkeypatch.setattr(records, "_POSTS_PER_PART", 4)
    words = ["lava", "basalt", "magma", "crater", "ash"]
    school.post(by=school.ana, title="Lava and basalt", tags="lava")
    return [
        school.post(
            by=school.dee, title=f"{words[n % 5]} {words[n % 3]} {n}", tags=words[n % 4], audience="everyone"
        )
        for n in range(20)
    ]


@pytest.fixture
def large(public, monkeypatch):
    monkeypatch.setattr(slices, "SLICED_FROM", 10)
    return public


def offered(school):
    return [(card.resource, card.score, card.reasons) for card in lists.for_you(school.ana)]


def stored():
    return set(Slice.objects.values_list("file", flat=True))


def test_slices_give_the_same_recommendations_as_reading_all_at_once(school, public, monkeypatch):
    snapshots.rebuild()
    at_once = offered(school)
    assert (len(at_once), stored()) == (10, set())

    monkeypatch.setattr(slices, "SLICED_FROM", 10)
    snapshots.rebuild()

    assert len(stored()) >= 5
    assert offered(school) == at_once


def test_only_the_slice_of_a_withdrawn_post_is_read_again_and_its_old_file_goes(large):
    snapshots.rebuild()
    before = stored()
    posts.delete_post(next(post for post in large[6:] if post.pk % 4 == 2))

    snapshots.rebuild()

    [old], [_new] = before - stored(), stored() - before
    assert not default_storage.exists(old)
    assert snapshots.current().posts == 19


def test_other_workers_are_asked_and_what_they_have_read_is_used(large, monkeypatch):
    monkeypatch.setattr(Slice, "_send", lambda job: tasks.read_slice(job.pk))
    parts = slices.public_parts(slices.Tools().versions)
    first = next(parts)
    monkeypatch.setattr(slices, "read", None)

    assert sum(len(part.table.ids) for part in (first, *parts)) == 20
    assert set(Slice.objects.values_list("attempts", "due_at")) == {(1, None)}


def test_a_damaged_slice_and_one_whose_worker_died_are_read_from_the_database(school, large):
    snapshots.rebuild()
    whole, (damaged, abandoned, *_others) = offered(school), Slice.objects.all()
    default_storage.delete(damaged.file.name)
    default_storage.save(damaged.file.name, ContentFile(b"PK\x03\x04 and no more"))
    soon = timezone.now() + timedelta(seconds=0.2)
    Slice.objects.filter(pk=abandoned.pk).update(file="", claimed=True, due_at=soon)

    snapshots.rebuild()

    assert (snapshots.current().posts, offered(school)) == (20, whole)
    assert not default_storage.exists(damaged.file.name)


def test_a_snapshot_that_was_slow_to_build_waits_for_many_changes_unless_it_is_damaged(school, public):
    snapshots.rebuild()
    Snapshot.objects.update(rests_until=timezone.now() + timedelta(hours=1))
    best = offered(school)[0][0]
    posts.delete_post(next(post for post in public if post.resource_id == best))

    tasks.refresh_snapshot()
    assert snapshots.current().generation == 1
    assert best not in [resource for resource, *_ in offered(school)]

    Snapshot.objects.update(unreadable=True)
    tasks.refresh_snapshot()
    assert snapshots.current().generation == 2

    Snapshot.objects.update(rests_until=timezone.now() + timedelta(hours=1))
    PublicChange.objects.bulk_create(PublicChange(post_id=n) for n in range(1000))
    tasks.refresh_snapshot()
    assert snapshots.current().generation == 3


def test_what_a_killed_rebuild_left_behind_is_removed(large, monkeypatch):
    snapshots.rebuild()
    left = [
        default_storage.save(f"{folder}/left.npz", ContentFile(b"x")) for folder in ("snapshots", "slices")
    ]
    snapshots.remove_orphans()
    assert all(map(default_storage.exists, left))

    monkeypatch.setattr(files, "_SETTLED_AFTER", timedelta())
    snapshots.remove_orphans()

    assert not any(map(default_storage.exists, left))
    assert all(map(default_storage.exists, [snapshots.current().file.name, *stored()]))


def test_no_second_worker_begins_a_rebuild_while_one_is_at_it(public, monkeypatch):
    calls, rebuild = [], snapshots.rebuild

    def interrupted():
        calls.append(tasks.refresh_snapshot())
        rebuild()

    monkeypatch.setattr(snapshots, "rebuild", interrupted)
    tasks.refresh_snapshot()
    Snapshot.objects.update(unreadable=True)
    tasks.refresh_snapshot()

    assert len(calls) == snapshots.current().generation == 2
