"""Small logs in the form in which Moodle exports them."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from crokodil.core.jobs import run_unfinished
from crokodil.library.models import Post
from crokodil.lms.imports import queue_log
from crokodil.lms.models import LogImport
from crokodil.lms.removal import remove_import

HEADER = [
    "Time",
    "User full name",
    "Affected user",
    "Event context",
    "Component",
    "Event name",
    "Description",
    "Origin",
    "IP address",
]
ADDRESS = "192.0.2.77"


def row(time, user, did, context="Course: Geology", name="-"):
    description = f"The user with id '{user}' {did}." if user is not None else did
    return [time, name, "-", context, "System", "An event", description, "web", ADDRESS]


def view(time, user, module, title, name="-"):
    did = f"viewed the 'resource' activity with course module id '{module}'"
    return row(time, user, did, f"File: {title}", name)


def home(time, user, course=3):
    return row(time, user, f"viewed the course with id '{course}'")


WEEK = [
    row(
        "13/03/24, 08:00",
        2,
        "created the 'resource' activity with course module id '11'",
        "File: Lava &amp; ash",
    ),
    view("13/03/24, 08:01", 2, 19, "Exam answers"),
    home("14/03/24, 09:05", 7),
    view("14/03/24, 09:05", 7, 11, "Lava &amp; ash", "Jürgen Groß"),
    view("14/03/24, 09:05", 7, 12, "Übung für 5 €"),
    view("14/03/24, 09:05", 7, 12, "Übung für 5 €"),
    view("2/04/24, 15:30", 8, 11, "Lava &amp; ash"),
]


def as_csv(rows, *, header=HEADER, encoding="utf-8", above=(), **dialect):
    """Rows are given oldest first, and written newest first."""
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*above, header, *reversed(rows)])
    return text.getvalue().encode(encoding)


def as_xlsx(rows, sheets=1):
    book, file = Workbook(), io.BytesIO()
    for _number in range(sheets):
        sheet = book.create_sheet()
        for cells in [HEADER, *reversed(rows)]:
            sheet.append(cells)
    book.save(file)
    return file.getvalue()


def upload(school, group, log, time_zone="UTC", **options):
    file = SimpleUploadedFile("log.csv", log if isinstance(log, bytes) else as_csv(log))
    return worked(queue_log(teacher=school.tess, group=group, file=file, time_zone=time_zone, **options))


def remove(job):
    remove_import(job)
    return worked(job)


def worked(job):
    run_unfinished(LogImport)
    job.refresh_from_db()
    return job


def seen_by(viewer):
    return sorted(map(str, Post.objects.visible_to(viewer)))
