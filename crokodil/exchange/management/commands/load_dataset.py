from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from crokodil.core.commands import SiteCommand
from crokodil.exchange.datasets import load_dataset, read_dataset


class Command(SiteCommand):
    help = "Load a folder of tag assignments as users and posts that everyone may see."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *, folder: Path, **options: Any) -> None:
        users, posts = load_dataset(read_dataset(folder), self._report)
        self.stdout.write(f"{posts} posts added for {users} users.")

    def _report(self, done: int, total: int) -> None:
        if done % 200 == 0 or done == total:
            self.progress(f"{done} of {total} users")
