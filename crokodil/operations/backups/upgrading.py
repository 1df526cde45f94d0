"""Bringing an earlier version's rows up to date, in a scratch database that the site never sees."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.utils import ConnectionHandler

from crokodil.core.commands import Progress, cause_of
from crokodil.operations.backups import automatic, dumping, loading, transactions
from crokodil.operations.backups.loading import Rows
from crokodil.operations.backups.reporting import BackupError, DamagedError
from crokodil.operations.backups.schema import Schema


@contextmanager
def upgraded(rows: Rows, applied: set[tuple[str, str]], progress: Progress) -> Iterator[Rows]:
    """The same rows, as the migrations after `applied` leave them."""
    with (
        tempfile.TemporaryDirectory(prefix=automatic.SCRATCH, dir=settings.DATA_DIR) as folder,
        ZipFile(Path(folder, "rows.zip"), "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with standing_in(Path(folder, "rows.sqlite3")):
            migrate_to(applied)
            with transactions.alone([]):
                loading.load(rows, Schema(), progress)
            _migrate_on()
            tables = dumping.dump(Schema(), archive)
        Path(folder, "rows.sqlite3").unlink()
        yield Rows(archive, tables)


@contextmanager
def standing_in(path: Path) -> Iterator[None]:
    """This SQLite file is the thread's default database meanwhile, since migrations may name no other."""
    configured = {DEFAULT_DB_ALIAS: {"ENGINE": "crokodil.core.sqlite", "NAME": path}}
    usual, scratch = connections[DEFAULT_DB_ALIAS], ConnectionHandler(configured)[DEFAULT_DB_ALIAS]
    connections[DEFAULT_DB_ALIAS] = scratch
    ContentType.objects.clear_cache()
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = usual
        ContentType.objects.clear_cache()
        scratch.close()


def migrate_to(applied: set[tuple[str, str]]) -> None:
    """Give an empty database exactly these migrations."""
    executor = MigrationExecutor(connections[DEFAULT_DB_ALIAS])
    graph = executor.loader.graph
    plan = [
        (migration, False)
        for migration, _ in executor.migration_plan(graph.leaf_nodes(), clean_start=True)
        if applied.issuperset(migration.replaces or [(migration.app_label, migration.name)])
    ]
    keys = {(migration.app_label, migration.name) for migration, _ in plan}
    if not keys or any(parent.key not in keys for key in keys for parent in graph.node_map[key].parents):
        raise DamagedError("its list of migrations has gaps")
    executor.migrate([], plan=plan)


def _migrate_on() -> None:
    try:
        call_command("migrate", verbosity=0, backup=False)
    except Exception as error:  # A migration is any code.
        raise BackupError(f"The backup's rows could not be migrated: {cause_of(error)}") from error
