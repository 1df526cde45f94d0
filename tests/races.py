"""Running requests at the same moment, each in a thread with a database connection of its own."""

import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from threading import Barrier

from django.db import connection

_DAWDLE = 0.15


def race(*calls, head_start=0.0):
    """Return what each call returned. The test needs `django_db(transaction=True)`.

    Each waits a little before its first write, so that without a lock all have read before any writes.
    """
    start = Barrier(len(calls))

    def run(number, call):
        has_written = False

        def dawdle(execute, sql, *rest):
            nonlocal has_written
            if not has_written and sql.startswith(("BEGIN", "INSERT", "UPDATE", "DELETE")):
                has_written = True
                time.sleep(_DAWDLE)
            return execute(sql, *rest)

        with closing(connection), connection.execute_wrapper(dawdle):
            connection.ensure_connection()
            start.wait(60)
            time.sleep(number * head_start)
            return call()

    with _in_a_file() if connection.vendor == "sqlite" else nullcontext(), ThreadPoolExecutor() as threads:
        return list(threads.map(run, range(len(calls)), calls))


@contextmanager
def _in_a_file():
    """Give new connections a copy of the database on disk, since one in memory locks in another way."""
    settings, name = connection.settings_dict, connection.settings_dict["NAME"]
    with tempfile.TemporaryDirectory() as folder, closing(sqlite3.connect(f"{folder}/db")) as copy:
        connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=WAL")
        settings["NAME"] = f"{folder}/db"
        try:
            yield
        finally:
            settings["NAME"] = name
        copy.backup(connection.connection)
