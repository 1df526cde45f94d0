import io
import sys
from argparse import ArgumentParser
from typing import Any

from crokodil.accounts.people import find_user
from crokodil.core.commands import SiteCommand
from crokodil.exchange.formats import WRITERS
from crokodil.exchange.scope import Scope


class Command(SiteCommand):
    help = "Write somebody's library to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", required=True)
        parser.add_argument("--format", choices=WRITERS, default="json")

    def handle(self, *, user: str, format: str, **options: Any) -> None:
        scope = Scope(find_user(user))
        if isinstance(sys.stdout, io.TextIOWrapper):  # This is a file, whatever the terminal speaks.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for chunk in WRITERS[format].write(scope):
            self.stdout.write(chunk, ending="")
