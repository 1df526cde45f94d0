from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.core.management.commands import migrate
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader

from crokodil.core.commands import cause_of, failing_in_one_line, refuse_newer_database
from crokodil.operations.backups import automatic
from crokodil.operations.backups.reporting import as_a_command
from crokodil.operations.backups.schema import holds_data


class Command(migrate.Command):
    help = "Upgrade the database. One that holds data is backed up first."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-backup", action="store_false", dest="backup", help="Make no backup first.")

    def execute(self, *args: Any, **options: Any) -> Any:
        with failing_in_one_line():
            return super().execute(*args, **options)

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["prune"]:
            refuse_newer_database(MigrationLoader(connection))
        self._is_backup_due = options["backup"]
        self._unneeded: Path | None = None
        try:
            super().handle(*args, **options)
        finally:
            if self._unneeded:  # Else a service that keeps restarting would fill the disk.
                self._unneeded.unlink(missing_ok=True)

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if action == "apply_start" and self._is_backup_due:
            self._is_backup_due = False
            path = self._back_up() if holds_data() else None
            self._unneeded = path if migration.atomic else None
        elif action == "apply_success":
            self._unneeded = None
        super().migration_progress_callback(action, migration, fake)

    def _back_up(self) -> Path:
        try:
            with as_a_command():
                return automatic.keep("upgrade", lambda message: self.stderr.write(message, style_func=str))
        except (CommandError, DatabaseError, OSError) as error:
            raise CommandError(
                f"Nothing was migrated, because the backup failed: {cause_of(error).rstrip('.')}. "
                "`crokodil migrate --no-backup` does without one."
            ) from error
