"""Writers on SQLite wait for the lock, whichever way they write."""

import sqlite3
from contextlib import closing
from threading import Timer

import pytest

from crokodil.core.sqlite.base import _Cursor


@pytest.mark.parametrize(("method", "values"), [("execute", [1]), ("executemany", iter([[1]]))])
def test_a_write_outside_a_transaction_waits_for_another_writer(tmp_path, method, values):
    options = {"timeout": 0, "isolation_level": None, "check_same_thread": False}
    with (
        closing(sqlite3.connect(tmp_path / "db", **options)) as ours,
        closing(sqlite3.connect(tmp_path / "db", **options)) as theirs,
    ):
        theirs.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (n); BEGIN IMMEDIATE")
        (finishing := Timer(0.05, theirs.commit)).start()

        cursor = ours.cursor(_Cursor)
        getattr(cursor, method)("INSERT INTO t VALUES (%s)", values)

        finishing.join()
        assert (cursor.rowcount, theirs.execute("SELECT n FROM t").fetchall()) == (1, [(1,)])
