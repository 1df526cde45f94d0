from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from django.core.management import CommandError

from crokodil.accounts.people import find_user
from crokodil.core.text import one_line
from crokodil.exchange.reading import on_disk
from crokodil.lms.commands import ClassImportCommand
from crokodil.lms.importer import clean_site
from crokodil.lms.imports import import_now, readings
from crokodil.lms.moodle.isolation import read_log_file
from crokodil.lms.moodle.log import Log
from crokodil.lms.summaries import Summary


class Command(ClassImportCommand):
    help = "Import the export of a Moodle course's log, as CSV or XLSX, into a class."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--time-zone", default="UTC", help="that of the log's times; default: UTC")
        parser.add_argument("--site", default="", help="Moodle's address, so that the material links to it")
        order = parser.add_mutually_exclusive_group()
        order.add_argument("--day-first", action="store_const", const=True, help="1/02/24 is 1 February")
        order.add_argument(
            "--month-first", dest="day_first", action="store_const", const=False, help="1/02/24 is 2 January"
        )

    def handle(self, *, file: Path, class_name: str, day_first: bool | None, **options: Any) -> None:
        teacher, site = find_user(options["teacher"]), clean_site(options["site"])
        time_zone = _zone_named(options["time_zone"])
        with on_disk(file) as path:
            log = read_log_file(path)
        summary = import_now(
            log,
            teacher=teacher,
            class_name=class_name,
            told=lambda done, total: self.progress(f"{done} of {total} events"),
            name=one_line(file.name),
            time_zone=time_zone,
            site=site,
            day_first=_order(log, day_first),
        )
        self._report(summary)

    def _report(self, summary: Summary) -> None:
        self.stdout.write(f"{summary.course or 'The log'}: {summary.span}")
        self.stdout.write(
            f"Learners: {summary.learners}, staff: {summary.staff}, material: {summary.material}"
        )
        for reason, count, rows in summary.omissions():
            self.stdout.write(f"{reason}: {count} left out ({rows})")
        self.stdout.write(str(summary))


def _zone_named(name: str) -> str:
    if zone := next((zone for zone in available_timezones() if zone.lower() == name.lower()), None):
        return zone
    raise CommandError(f"“{name}” is not a time zone. Name one like Europe/Berlin.")


def _order(log: Log, chosen: bool | None) -> bool:
    if (day_first := log.order(chosen)) is not None:
        return day_first
    by_day, by_month = readings(log)
    raise CommandError(
        f"The dates can be read in two ways. Add --day-first for {by_day}, or --month-first for {by_month}."
    )
