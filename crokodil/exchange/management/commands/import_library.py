import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from crokodil.accounts.models import User
from crokodil.accounts.people import find_user
from crokodil.core.commands import SiteCommand
from crokodil.core.turns import taking_turns
from crokodil.exchange import staging
from crokodil.exchange.importer import Importer, Summary, batches
from crokodil.exchange.reading import on_disk
from crokodil.library.models import Audience


class Command(SiteCommand):
    help = "Import a file of links, in any supported format, into somebody's library."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        into = parser.add_mutually_exclusive_group(required=True)
        into.add_argument("--user")
        into.add_argument(
            "--catalogue", action="store_true", help="add the links to the catalogue, for everyone"
        )
        parser.add_argument(
            "--audience", choices=Audience.values, help="default: private, or as a JSON export says"
        )

    def handle(self, *, file: Path, user: str, catalogue: bool, audience: str | None, **options: Any) -> None:
        owner, audience = (
            (User.objects.catalogue(), Audience.EVERYONE) if catalogue else (find_user(user), audience)
        )
        importer, summary, done, total = Importer(owner, audience), Summary(), 0, 0
        with on_disk(file) as path, tempfile.TemporaryFile() as staged:
            for line in staging.lines_of(path):  # To its end first, since a file may be refused there.
                staged.write(line)
                total += 1
            staged.seek(0)
            for batch in taking_turns(batches(map(staging.entry_of, staged))):
                importer.store(batch, summary)
                done += len(batch)
                self.progress(f"{done} of {total} entries")
        for what, reason in summary.remarks:
            self.stdout.write(f"{what}: {reason}")
        self.stdout.write(str(summary))
