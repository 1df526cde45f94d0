import csv
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from crokodil.core.commands import SiteCommand
from crokodil.laboratory.runs import TASKS
from recommender.methods import SCORERS


class Command(SiteCommand):
    help = "Write the ten best resources for each user or activity in a folder of data. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("task", choices=TASKS)
        parser.add_argument("input", type=Path)
        parser.add_argument("--out", type=Path, required=True)
        parser.add_argument("--method", type=str.lower, choices=["default", *SCORERS], default="default")

    def prepare_database(self) -> None:
        pass

    def handle(self, *, task: str, input: Path, out: Path, method: str, **options: Any) -> None:
        if out.is_dir() or not out.parent.is_dir():
            raise CommandError(f"{out} is not a file that can be written.")
        runs = list(TASKS[task](input, None if method == "default" else method, self.progress))
        with out.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["query", "rank", "resource", "score"])
            for query, ranking in runs:
                writer.writerows((query, rank, *item) for rank, item in enumerate(ranking, 1))
        self.stdout.write(f"Ranked for {len(runs)} {task}.")
