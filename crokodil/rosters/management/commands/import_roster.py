import io
import sys
from pathlib import Path
from typing import Any

from crokodil.accounts.people import find_user
from crokodil.core.spreadsheets import csv_lines
from crokodil.lms.commands import ClassImportCommand
from crokodil.rosters.enrolling import enrol_by_name
from crokodil.rosters.reader import read_file
from crokodil.rosters.tables import MAX_BYTES


class Command(ClassImportCommand):
    help = "Make accounts in a class from a roster, as CSV or XLSX, and print their passwords as CSV."

    def handle(self, *, file: Path, class_name: str, teacher: str, **options: Any) -> None:
        with file.open("rb") as opened:
            roster = read_file(opened.read(MAX_BYTES + 1))
        enrolment = enrol_by_name(teacher=find_user(teacher), class_name=class_name, roster=roster)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        rows = ([card.user.name, card.user.username, card.password] for card in enrolment.cards.valid)
        self.stdout.write("".join(csv_lines([["name", "username", "password"], *rows])), ending="")
        self.stdout.flush()
        for line in (*enrolment.remarks, f"{enrolment.handout.group}: {enrolment.summary()}"):
            self.progress(line)
