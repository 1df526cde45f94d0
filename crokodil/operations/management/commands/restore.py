from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from crokodil.core.commands import SiteCommand
from crokodil.operations.backups import automatic, keys
from crokodil.operations.backups.reporting import as_a_command
from crokodil.operations.backups.restoring import restore


class Command(SiteCommand):
    help = "Make this site the one in a backup, from this version or an earlier one. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="replace the site's data, after backing that up"
        )

    def prepare_database(self) -> None:
        """That waits until the file has been checked."""

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        with as_a_command():
            restored = restore(file, replace=replace, progress=self.progress)
        if restored.replaced:
            self.progress(
                f"What was replaced stays in {restored.replaced} for {automatic.KEPT_FOR.days} days."
            )
        if missing := restored.manifest.missing_files:
            self.progress(f"Stored files that were already missing when the backup was made: {len(missing)}.")
        if restored.closed.accounts:
            self.progress(f"Accounts erased since the backup, and erased again: {restored.closed.accounts}.")
        for gap in restored.closed.gaps:
            self.progress(gap)
        if advice := keys.advice(restored.manifest):
            self.progress(advice)
        self.stdout.write(f"Restored {restored.manifest}.")
