from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from crokodil.core.commands import SiteCommand
from crokodil.knowledge.outside import is_address
from crokodil.knowledge.tools import shelf
from recommender.knowledge.building import VECTOR_METHODS
from recommender.sources.dumps import downloaded


class Command(SiteCommand):
    help = "Build a knowledge pack from a MediaWiki XML dump, and put it in use. A running site notices that."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("dump", help="A file or an address: .xml, .xml.bz2 or .xml.gz.")
        add("--triples", action="extend", nargs="+", default=[], metavar="FILE", help="DBpedia files to add.")
        methods = ", ".join(VECTOR_METHODS)
        add("--vectors", default="built-in", help=f"One of {methods}, or a published Wikipedia2Vec file.")
        add("--contact", default="", help="Your e-mail address, which Wikimedia asks of those who download.")

    def prepare_database(self) -> None:
        pass

    def handle(self, *, dump: str, triples: list[str], vectors: str, contact: str, **options: Any) -> None:
        for given in (dump, *triples, *([] if vectors in VECTOR_METHODS else [vectors])):
            if is_address(given) and settings.OFFLINE:
                raise CommandError("Nothing is downloaded while CROKODIL_OFFLINE is set. Give a file.")
            if not is_address(given) and not Path(given).expanduser().is_file():
                raise CommandError(f"{given} is not a file.")
        with ExitStack() as downloads:

            def local(given: str) -> Path:
                if not is_address(given):
                    return Path(given).expanduser()
                download = downloaded(given, settings.KNOWLEDGE_DIR, contact=contact, progress=self.progress)
                return downloads.enter_context(download)

            try:
                pack = shelf().install(
                    local(dump),
                    triples=list(map(local, triples)),
                    vectors=vectors if vectors in VECTOR_METHODS else local(vectors),
                    progress=self.progress,
                )
            except KeyboardInterrupt:
                raise CommandError("Interrupted. The pack in use is unchanged.") from None
        self.stdout.write(f"Installed a pack of {len(pack):,} concepts from {pack.name}.")
