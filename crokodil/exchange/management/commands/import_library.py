from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from crokodil.accounts.models import User
from crokodil.accounts.people import find_user
from crokodil.core.commands import SiteCommand
from crokodil.core.turns import taking_turns
from crokodil.exchange.formats import read_entries
from crokodil.exchange.importer import Importer, Summary, batches
from crokodil.exchange.values import check_size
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
        check_size(file.stat().st_size)
        entries = read_entries(file.read_bytes())
        importer, summary, done = Importer(owner, audience), Summary(), 0
        for batch in taking_turns(batches(entries)):
            importer.store(batch, summary)
            done += len(batch)
            self.progress(f"{done} of {len(entries)} entries")
        for what, reason in summary.remarks:
            self.stdout.write(f"{what}: {reason}")
        self.stdout.write(str(summary))
