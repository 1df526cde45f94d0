import csv
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from crokodil.core.commands import SiteCommand
from crokodil.laboratory.packs import chosen_pack
from crokodil.laboratory.reading import PostReader
from crokodil.laboratory.runs import TASKS
from crokodil.laboratory.text_model import text_model
from recommender.about import Space
from recommender.content.reading import Reader
from recommender.methods import SCORERS, USAGE

_USE_THE_MODEL = "default", "content", Space.MEANING
_NEED_A_PACK = "concepts", Space.EMBEDDER, Space.UNWEIGHTED


class Command(SiteCommand):
    help = "Write the ten best resources for each user, activity or text of some data. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("task", choices=TASKS)
        parser.add_argument("input", type=Path)
        parser.add_argument("--out", type=Path, required=True)
        parser.add_argument(
            "--method",
            type=str.lower,
            choices=["default", *(name for name in SCORERS if name != USAGE)],
            default="default",
        )
        parser.add_argument(
            "--pack", type=Path, help="Also compare the concepts that this knowledge pack finds."
        )

    def prepare_database(self) -> None:
        pass

    def handle(
        self, *, task: str, input: Path, out: Path, method: str, pack: Path | None, **options: Any
    ) -> None:
        if out.is_dir() or not out.parent.is_dir():
            raise CommandError(f"{out} is not a file that can be written.")
        if not input.exists():
            raise CommandError(f"{input} does not exist.")
        if method in _NEED_A_PACK and pack is None:
            raise CommandError(f"The method {method} needs --pack.")
        model = text_model(self.progress) if method in _USE_THE_MODEL else None
        if method == Space.MEANING and model is None:
            raise CommandError(f"The method {method} needs a text model.")
        read = PostReader(Reader(model, chosen_pack(pack) if pack else None), self.progress)
        runs = list(TASKS[task](input, None if method == "default" else method, read, self.progress))
        with out.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["query", "rank", "resource", "score"])
            for query, ranking in runs:
                writer.writerows((query, rank, *item) for rank, item in enumerate(ranking, 1))
        self.stdout.write(f"Ranked for {len(runs)} {'texts' if task == 'similar' else task}.")
