from argparse import ArgumentParser
from pathlib import Path

from crokodil.core.commands import SiteCommand


class ClassImportCommand(SiteCommand):
    """A command that brings a file into a teacher's class."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--class", dest="class_name", metavar="NAME", required=True, help="made if need be"
        )
        parser.add_argument("--teacher", metavar="NAME", required=True)
