from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from crokodil.core.commands import SiteCommand, refuse_newer_database
from crokodil.operations.backups.reporting import as_a_command
from crokodil.operations.backups.saving import back_up

INCOMPLETE = 3
"""The exit status of a backup that can be restored, but lacks files."""
_NAMED = 5


class Command(SiteCommand):
    help = "Write everything that is needed to move the site into one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def prepare_database(self) -> None:
        """One from an older version is backed up as it is."""
        loader = MigrationLoader(connection)
        refuse_newer_database(loader)
        if not loader.applied_migrations:
            raise CommandError("There is no site to back up. Check CROKODIL_DATA_DIR and DATABASE_URL.")

    def handle(self, *, file: Path, **options: Any) -> None:
        with as_a_command():
            manifest = back_up(file, self.progress)
        if not manifest.has_key:
            self.progress("The secret key is not in the backup. Keep CROKODIL_SECRET_KEY with it.")
        if missing := manifest.missing_files:
            named = ", ".join(missing[:_NAMED]) + (", …" if len(missing) > _NAMED else "")
            raise CommandError(
                f"{file} was written, but lacks files that the site has lost ({len(missing)}): {named}",
                returncode=INCOMPLETE,
            )
        self.stdout.write(f"Backed up {manifest} to {file}.")
