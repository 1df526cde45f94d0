"""Pupils' questions that a first round answers with one of its first three items, through the API.

    python -m benchmarks.pupils FOLDER

FOLDER gets a site with no links and a pack of the schools dump, which a later run uses again.
"""

import csv
import os
import sys
import time
from io import StringIO
from pathlib import Path
from statistics import median

from django.core.management import call_command
from django.db import transaction

from benchmarks.knowledge import DUMP
from benchmarks.live_site import DATA
from benchmarks.offline import set_up_django

LOOKED_AT = 3


def rounds(question: str, wanted: set[str]) -> tuple[list[str], float | None]:
    """Give the first round's titles and, if one of them was wanted and so liked, the next one's CPU time."""
    from rest_framework.test import APIClient

    from crokodil.accounts.people import create_user
    from crokodil.recommendations.exploring.filling import fill
    from crokodil.recommendations.models import Round

    client = APIClient(SERVER_NAME="localhost")
    client.force_authenticate(create_user("learner"))
    pk = client.post("/api/v1/rounds/", {"topic": question}, format="json").json()["id"]
    fill(Round.objects.get(pk=pk))
    items = client.get(f"/api/v1/rounds/{pk}/").json()["items"]
    titles = [item["title"] for item in items]
    if not (stars := {item["id"]: 5 for item in items if item["title"] in wanted}):
        return titles, None
    answer = client.post(f"/api/v1/rounds/{pk}/ratings/", {"ratings": stars}, format="json").json()
    following, start = Round.objects.get(pk=answer["next_round"]), time.process_time()
    fill(following)
    return titles, time.process_time() - start


def main(folder: Path) -> None:
    os.environ["CROKODIL_OFFLINE"] = "1"
    set_up_django(folder)
    from crokodil.knowledge.tools import shelf

    call_command("migrate", stdout=StringIO())
    if shelf().current() is None:
        shelf().install(DUMP)
    call_command("catch_up", stdout=StringIO(), stderr=StringIO())

    rows = list(csv.DictReader((DATA / "judged" / "pupils.csv").read_text(encoding="utf-8").splitlines()))
    answered, seconds = 0, []
    for row in rows:
        wanted = set(row["articles"].split("|"))
        with transaction.atomic():
            titles, taken = rounds(row["question"], wanted)
            transaction.set_rollback(True)
        answered += (is_answered := not wanted.isdisjoint(titles[:LOOKED_AT]))
        seconds += [] if taken is None else [taken]
        print(f"{'+' if is_answered else '-'} {row['question']}: {'; '.join(titles)}", flush=True)
    print(f"{answered} of {len(rows)} are answered among the first {LOOKED_AT}.")
    print(f"A next round takes {1000 * median(seconds):.0f} ms of CPU at the median.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
