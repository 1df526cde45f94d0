import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from crokodil.core.commands import SiteCommand
from crokodil.core.text import decode, paragraphs
from crokodil.knowledge.studies import Removed
from crokodil.knowledge.tools import shelf
from recommender.knowledge.wikifier import LocalWikifier

_LARGEST = 20 << 20


class Command(SiteCommand):
    help = "Print the Wikipedia concepts of a text file as JSON, best first. Nothing leaves the machine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        if (pack := shelf().current()) is None:
            raise CommandError("There is no knowledge pack. Make one with `crokodil build_knowledge DUMP`.")
        with Path(file).open("rb") as opened:
            content = opened.read(_LARGEST + 1)
        if len(content) > _LARGEST:
            raise CommandError(f"The file is larger than {_LARGEST >> 20} MB.")
        text = paragraphs("\n".join(decode(content).splitlines()))
        ranks, removed = LocalWikifier(pack).annotate(text), Removed().everywhere
        found = [
            {"title": title, "pagerank": round(rank, 8)}
            for title, rank in ranks.items()
            if title not in removed
        ]
        self.stdout.write(json.dumps(found, indent=1))
