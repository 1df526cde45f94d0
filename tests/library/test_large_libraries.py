"""The other queries with which long lists are read give what the usual ones do."""

import sqlite3
import threading
from contextlib import closing

import pytest

from crokodil.core import bulk
from crokodil.core.sqlite.base import DatabaseWrapper
from crokodil.library import filters, listings, tag_uses
from crokodil.library.models import Post, Withdrawal
from crokodil.recommendations.suggestions.common_tags import complete_tag


@pytest.mark.parametrize("threshold", [0, 1000])
def test_tags_are_filtered_and_counted_alike(school, monkeypatch, threshold):
    monkeypatch.setattr(filters, "_COMMON", threshold)
    monkeypatch.setattr(tag_uses, "_FEW_POSTS", threshold)
    both = school.post(school.ana, tags="lava, person:Pliny")
    shared = school.post(school.ben, tags="Lava", into=[school.project])
    school.post(school.ben, tags="lava, lahar, person:Pliny", into=[school.project], audience="private")
    visible = Post.objects.visible_to(school.ana)

    assert set(filters.narrow(visible, tags=["lava"])) == {both, shared}
    assert set(filters.narrow(visible, tag_type="person")) == {both}
    assert [(use.tag.label, use.posts) for use in complete_tag(school.ben, "pl")] == [("Pliny", 1)]
    assert [(use.tag.label, use.posts) for use in tag_uses.tag_uses(visible, school.ana)] == [
        ("lava", 2),
        ("Pliny", 1),
    ]


@pytest.mark.parametrize(("posts", "count", "at_least"), [(2, 2, 2), (4, 4, 4), (5, None, 4)])
def test_a_library_is_counted_up_to_a_limit(school, monkeypatch, posts, count, at_least):
    monkeypatch.setattr(listings, "COUNTED", 4)
    for _ in range(posts):
        school.post(school.ana)

    listing = listings.newest(Post.objects.all(), window=2).counted(Post.objects.all())

    assert (listing.count, listing.at_least) == (count, at_least)


@pytest.mark.django_db
@pytest.mark.parametrize("count", [0, 1, 19, 20, 100, 101, 1050])
def test_any_number_of_rows_is_stored_in_order_by_two_statements(count, django_assert_max_num_queries):
    with django_assert_max_num_queries(2):
        bulk.insert(Withdrawal, ["post_id"], zip(range(count)))

    assert list(Withdrawal.objects.order_by("pk").values_list("post_id", flat=True)) == list(range(count))


def test_a_writer_on_sqlite_waits_for_the_lock(tmp_path, django_db_blocker):
    path = tmp_path / "site.sqlite3"
    settings = {"NAME": path, "OPTIONS": {}, "TIME_ZONE": None, "AUTOCOMMIT": True}
    waiting = DatabaseWrapper(settings | {"CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": False}, alias="other")
    with closing(sqlite3.connect(path, check_same_thread=False)) as holder, django_db_blocker.unblock():
        holder.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (n); BEGIN; INSERT INTO t VALUES (1)")
        cursor = waiting.cursor()
        threading.Timer(0.2, holder.commit).start()

        cursor.execute("INSERT INTO t VALUES (2)")

        assert cursor.execute("SELECT n FROM t").fetchall() == [(1,), (2,)]
        waiting.close()
