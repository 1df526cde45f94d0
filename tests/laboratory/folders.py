"""Small made-up folders of data."""

import csv
import gzip
from io import StringIO
from random import Random

from django.core.management import call_command

POSTS = "user,resource,tag,time"
FILINGS = "user,resource,activity,time"


def write(folder, name, header, rows):
    with gzip.open(folder / f"{name}.csv.gz", "wt", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def assignments():
    """Twelve users, each with six of the ten resources on one of two subjects, a month apart."""
    random, rows = Random(1), []
    for user in range(12):
        subject = ("basalt", "sonnet")[user % 2]
        for month, number in enumerate(random.sample(range(10), 6), 1):
            for tag in (subject, f"{subject}{number % 3}"):
                rows.append((f"reader{user}", f"{subject}-{number}", tag, f"2024-{month:02}-01"))
    return rows


def write_activities(folder):
    tree = [("all", "", "All"), ("a", "all", "basalt"), ("b", "all", "sonnet"), ("c", "all", "basalt1")]
    write(folder, "activities", "activity,parent,title", tree)
    filed = [("reader0", "basalt-0", "a"), ("reader1", "sonnet-0", "b"), ("", "basalt-1", "c")]
    write(folder, "activity_train", FILINGS, [(*row, "") for row in filed])
    hidden = [("basalt-3", "a"), ("sonnet-3", "b"), ("basalt-4", "c")]
    write(folder, "activity_test", "resource,activity", hidden)


def run(*arguments):
    """Its standard output and standard error."""
    out, err = StringIO(), StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()
