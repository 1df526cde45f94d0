"""Restoring a backup. All that can fail comes before one commit, and is taken back if that is not reached."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.models import F
from django.utils import timezone

from crokodil.core import bulk, jobs
from crokodil.core.commands import Progress, cause_of
from crokodil.library.announcements import NO_POST, announce
from crokodil.operations import secret_key
from crokodil.operations.backups import (
    archive,
    automatic,
    erasures,
    files,
    keys,
    loading,
    sequences,
    transactions,
)
from crokodil.operations.backups.loading import Rows
from crokodil.operations.backups.manifest import Manifest
from crokodil.operations.backups.packs import CopyingShelf
from crokodil.operations.backups.reporting import BackupError, uninterrupted
from crokodil.operations.backups.schema import Schema, holds_data
from crokodil.operations.backups.upgrading import upgraded
from crokodil.privacy.leftovers import purge_search_index
from crokodil.privacy.models import Erasure
from crokodil.recommendations.models import Snapshot


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    replaced: Path | None
    """The backup of what the site held before."""
    closed: erasures.Closed


def restore(path: Path, *, replace: bool, progress: Progress) -> Restored:
    is_replacing = _check_site(replace)
    with archive.reading(path) as (source, manifest), ExitStack() as staged:
        progress(f"Restoring the backup of {manifest.made_at}: {manifest}")
        use_pack = staged.enter_context(CopyingShelf(settings.KNOWLEDGE_DIR).adding(source, manifest.pack))
        use_key = staged.enter_context(keys.adding(source, manifest))
        with files.adding(source, manifest.files) as added, ExitStack() as safety:
            schema = _current_schema()
            rows = staged.enter_context(_current_rows(source, manifest, schema, progress))
            with transactions.alone(schema.tables):
                replaced = safety.enter_context(_safety_backup(progress)) if is_replacing else None
                erasures.register_pending()
                unused = _swap(rows, schema, is_replacing, progress)
                closed = erasures.close_again()
                staged.enter_context(uninterrupted())
        with _afterwards():
            use_key()
            use_pack()
            files.mend(source, manifest.files, added)
            files.discard(unused)
            if closed.accounts:
                secret_key.follow()  # Their sessions are signed with it.
                jobs.run_unfinished(Erasure)
            _tidy(schema)
    return Restored(manifest, replaced, closed)


def _check_site(replace: bool) -> bool:
    """Return whether there is data to replace."""
    schema, has_data = Schema(), holds_data()
    if has_data and not replace:
        raise BackupError("This site has data. Add --replace to put the backup in its place.")
    if has_data and not schema.is_current:
        raise BackupError("The database is from an older version. Run `crokodil migrate` first.")
    return has_data


@contextmanager
def _safety_backup(progress: Progress) -> Iterator[Path]:
    """Back up what is about to be replaced. Writers are shut out by now, so it has all that they stored."""
    path = automatic.keep("restore", progress)
    try:
        yield path
    except (BackupError, KeyboardInterrupt):  # After a lost connection, the rows may have been committed.
        path.unlink()
        raise


def _current_schema() -> Schema:
    if not (schema := Schema()).is_current:
        call_command("migrate", verbosity=0)
        return Schema()
    return schema


@contextmanager
def _current_rows(source: ZipFile, manifest: Manifest, schema: Schema, progress: Progress) -> Iterator[Rows]:
    rows = Rows(source, manifest.tables)
    if manifest.applied.issuperset(schema.migrations):
        yield rows
    else:
        progress("Migrating the backup's rows, which are from an earlier version")
        with upgraded(rows, manifest.applied, progress) as current:
            yield current


def _swap(rows: Rows, schema: Schema, is_replacing: bool, progress: Progress) -> set[str]:
    """Return the files that only the rows before referred to."""
    if not is_replacing and holds_data():
        raise BackupError("This site has been given data meanwhile. Add --replace to replace it.")
    before = files.referred_to(schema)
    loading.load(rows, schema, progress)
    _resume_jobs(is_replacing)
    if is_replacing:
        _outdate_rebuilds()
    return before - files.referred_to(schema)


def _resume_jobs(is_replacing: bool) -> None:
    """Their messages and workers did not come along, so the next sweep is to send them again."""
    for kind in jobs.kinds():
        if kind.can_be_taken_over or not is_replacing:
            kind._default_manager.filter(due_at__isnull=False).update(
                due_at=timezone.now(), heartbeat_at=None
            )


def _outdate_rebuilds() -> None:
    """A worker may be building a snapshot of the posts before. It drops that if the current one has another
    id than when it began; and if there is none, a change that it has not seen brings another rebuild.
    """
    if Snapshot.objects.update(id=F("id") + sequences.last_id(Snapshot)):
        sequences.go_on_after(Snapshot, 0)
    else:
        announce(public=[NO_POST])


def _tidy(schema: Schema) -> None:
    bulk.analyse(*schema.tables.values())
    purge_search_index()
    if connection.vendor == "sqlite":  # Its log has grown as large as the database.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _afterwards() -> Iterator[None]:
    try:
        yield
    except (BackupError, DatabaseError, OSError) as error:
        raise BackupError(
            f"The rows are restored, but not all the rest. Restore again with --replace: {cause_of(error)}"
        ) from error
