import csv
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from crokodil.core.commands import SiteCommand, check_output
from crokodil.laboratory.packs import chosen_pack
from crokodil.laboratory.reading import PostReader
from crokodil.laboratory.runs import TASKS, Run, rank_usage
from crokodil.laboratory.text_model import text_model
from recommender.about import Space
from recommender.content.reading import Reader
from recommender.methods import SCORERS, USAGE
from recommender.usage import similarities

_USE_THE_MODEL = "default", "content", Space.MEANING
_NEED_A_PACK = "concepts", Space.EMBEDDER, Space.UNWEIGHTED
_FOR_POSTS = ["default", *(name for name in SCORERS if name != USAGE)]
_QUERIES = {"similar": "texts", "usage": "resources"}


class Command(SiteCommand):
    help = "Write the ten best resources for each user, activity, text or used resource. Needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("task", choices=[*TASKS, "usage"])
        parser.add_argument("input", type=Path)
        parser.add_argument("--out", type=Path, required=True)
        methods = dict.fromkeys([*_FOR_POSTS, *similarities.METHODS])
        parser.add_argument("--method", type=str.lower, choices=methods, default="default")
        parser.add_argument(
            "--pack", type=Path, help="Also compare the concepts that this knowledge pack finds."
        )

    def prepare_database(self) -> None:
        pass

    def handle(
        self, *, task: str, input: Path, out: Path, method: str, pack: Path | None, **options: Any
    ) -> None:
        check_output(out)
        if not input.exists():
            raise CommandError(f"{input} does not exist.")
        if method not in (methods := similarities.METHODS if task == "usage" else _FOR_POSTS):
            raise CommandError(f"The method {method} is not for {task}. Choose from {', '.join(methods)}.")
        if task == "usage" and pack:
            raise CommandError("--pack does not apply to usage.")
        runs = list(
            rank_usage(input, method, self.progress)
            if task == "usage"
            else self._from_posts(task, input, method, pack)
        )
        with out.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["query", "rank", "resource", "score"])
            for query, ranking in runs:
                writer.writerows((query, rank, *item) for rank, item in enumerate(ranking, 1))
        self.stdout.write(f"Ranked for {len(runs)} {_QUERIES.get(task, task)}.")

    def _from_posts(self, task: str, input: Path, method: str, pack: Path | None) -> Iterator[Run]:
        if method in _NEED_A_PACK and pack is None:
            raise CommandError(f"The method {method} needs --pack.")
        model = text_model(self.progress) if method in _USE_THE_MODEL else None
        if method == Space.MEANING and model is None:
            raise CommandError(f"The method {method} needs a text model.")
        read = PostReader(Reader(model, chosen_pack(pack) if pack else None), self.progress)
        return TASKS[task](input, None if method == "default" else method, read, self.progress)
