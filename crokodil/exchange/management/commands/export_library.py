from argparse import ArgumentParser
from typing import Any

from crokodil.accounts.people import find_user
from crokodil.core.commands import SiteCommand
from crokodil.exchange.formats import library_json

WRITERS = {"json": library_json.write}


class Command(SiteCommand):
    help = "Write somebody's library to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", required=True)
        parser.add_argument("--format", choices=WRITERS, default="json")

    def handle(self, *, user: str, format: str, **options: Any) -> None:
        for chunk in WRITERS[format](find_user(user)):
            self.stdout.write(chunk, ending="")
