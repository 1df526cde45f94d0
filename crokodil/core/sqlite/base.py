"""Django's SQLite backend, with writers that keep asking for the lock.

SQLite keeps no queue, and the longer a writer has waited the less often it asks: in the end ten
times a second. So it would miss the short gaps that a long job leaves between its transactions.
"""

import sqlite3
import time
from typing import Any

from django.db.backends.sqlite3 import base

ASKS_EVERY = 0.002
_GIVES_UP_AFTER = 30


class _Cursor(base.SQLiteCursorWrapper):
    def execute(self, query: str, params: Any = None) -> Any:
        deadline = time.monotonic() + _GIVES_UP_AFTER
        while True:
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

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=_Cursor)
