"""Reading all tables at one moment, and changing all of them at one moment."""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.db import IntegrityError, OperationalError, connection, transaction

from crokodil.operations.backups.reporting import BackupError, DamagedError
from crokodil.operations.backups.schema import quoted

_GIVES_UP_AFTER = 60
_LOCK_NOT_AVAILABLE, _DEADLOCK = "55P03", "40P01"


def one_moment() -> AbstractContextManager[None]:
    """Every query inside sees the same data, and no writer waits for it."""
    if connection.in_atomic_block:  # A restore has the database to itself.
        return nullcontext()
    return _deferred() if connection.vendor == "sqlite" else _repeatable()


@contextmanager
def _deferred() -> Iterator[None]:
    """Our transactions otherwise take the write lock as they begin."""
    connection.ensure_connection()
    database: Any = connection
    usual, database.transaction_mode = database.transaction_mode, "DEFERRED"
    try:
        with transaction.atomic(durable=True):
            yield
    finally:
        database.transaction_mode = usual


@contextmanager
def _repeatable() -> Iterator[None]:
    """The lock holds off only migrations and restores, after which a table could look empty."""
    tables = connection.introspection.django_table_names(only_existing=True, include_views=False)
    with transaction.atomic(durable=True), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        if tables:
            cursor.execute(f"LOCK TABLE {quoted(sorted(tables))} IN ACCESS SHARE MODE")
        yield


@contextmanager
def alone(tables: Iterable[str]) -> Iterator[None]:
    """Give a transaction beside which nobody writes. References between rows are checked at its end.

    A request or job that is under way, on any machine, has seen the old rows, so its later writes fail.
    """
    with _alone_on_sqlite() if connection.vendor == "sqlite" else _alone_on_postgresql(tables):
        yield
        try:
            connection.check_constraints()
        except IntegrityError as error:
            raise DamagedError(error) from error


@contextmanager
def _alone_on_sqlite() -> Iterator[None]:
    database: Any = connection
    try:
        with connection.constraint_checks_disabled(), transaction.atomic(durable=True):
            database.begin_generation()
            yield
    finally:
        database.join_generation()


@contextmanager
def _alone_on_postgresql(tables: Iterable[str]) -> Iterator[None]:
    """End the site's other connections. Each process connects again for its next request or task."""
    with transaction.atomic(durable=True), connection.cursor() as cursor:
        _lock(tables)
        cursor.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
            " AND usename = session_user AND backend_type = 'client backend' AND pid != pg_backend_pid()"
        )
        yield


def _lock(tables: Iterable[str]) -> None:
    """Each try is shorter than the search for deadlocks, so that we give way, and not a request."""
    statement = f"LOCK TABLE {quoted(sorted(tables))} IN ACCESS EXCLUSIVE MODE"
    deadline = time.monotonic() + _GIVES_UP_AFTER
    while time.monotonic() < deadline:
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = '200ms'; {statement}; SET LOCAL lock_timeout = 0")
                return
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", "") not in (_LOCK_NOT_AVAILABLE, _DEADLOCK):
                raise
            time.sleep(0.1)
    raise BackupError("The database stayed busy for a minute. Try again, or stop the site first.")
