"""Django's SQLite backend, with writers that keep asking for the lock.

SQLite keeps no queue, and the longer a writer has waited the less often it asks: in the end ten
times a second. So it would miss the short gaps that a long job leaves between its transactions.

Each restore begins a new generation of the data. A request or task that began in an earlier one cannot write.
"""

import sqlite3
import time
from collections.abc import Callable
from typing import Any

from django.db import DatabaseError
from django.db.backends.sqlite3 import base

ASKS_EVERY = 0.002
_GIVES_UP_AFTER = 30
_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


class ReplacedError(sqlite3.OperationalError):
    sqlite_errorcode = sqlite3.SQLITE_BUSY_SNAPSHOT


class _Cursor(base.SQLiteCursorWrapper):
    check_generation: Callable[[], None] | None = None

    def execute(self, query: str, params: Any = None) -> Any:
        takes_lock = not self.connection.in_transaction and query.startswith(_WRITES)
        check = self.check_generation if takes_lock else None
        self._keep_asking(query, params, check)
        if check:  # A restore may have ended between the last check and the lock.
            check()
        return self

    def _keep_asking(self, query: str, params: Any, check: Callable[[], None] | None) -> Any:
        deadline = time.monotonic() + _GIVES_UP_AFTER
        while True:
            if check:
                check()
            try:
                return super().execute(query, params)
            except sqlite3.OperationalError as error:
                # A transaction takes the lock as it begins, so what was refused has done nothing.
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(ASKS_EVERY)

    def executemany(self, query: str, param_list: Any) -> Any:
        """It cannot be begun again halfway, so it takes the lock first."""
        if self.connection.in_transaction:
            return super().executemany(query, param_list)
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            return super().executemany(query, param_list)


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute("PRAGMA busy_timeout=0")
        self.join_generation()

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = self.connection.cursor(factory=_Cursor)
        cursor.check_generation = self._check_generation
        return cursor

    def close_if_unusable_or_obsolete(self) -> None:
        """Django and our tasks call this between one piece of work and the next."""
        super().close_if_unusable_or_obsolete()
        try:
            self.join_generation()
        except DatabaseError:
            self.close()

    def begin_generation(self) -> None:
        """Shut out the work that other connections have begun, once this transaction commits."""
        self.connection.execute(f"PRAGMA user_version = {self._stored_generation() + 1}")

    def join_generation(self) -> None:
        if self.connection is not None:
            with self.wrap_database_errors:
                self._generation = self._stored_generation()

    def _check_generation(self) -> None:
        if self._stored_generation() != self._generation:
            self.connection.rollback()
            raise ReplacedError("The site's data was replaced by a restore meanwhile.")

    def _stored_generation(self) -> int:
        [(generation,)] = self.connection.cursor(factory=_Cursor).execute("PRAGMA user_version").fetchall()
        return int(generation)
