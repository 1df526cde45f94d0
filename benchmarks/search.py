"""Relevant items among the first ten of a search for a typed question, through the API.

    python -m benchmarks.search FOLDER [COLLECTION…]

The sites in FOLDER are those of `benchmarks.rounds`. docs/methods.md has the figures.
"""

import os
import sys
import time
from pathlib import Path
from statistics import mean, median

from django.db import transaction

from benchmarks.judged import Collection, Topic
from benchmarks.offline import set_up_django, with_error
from benchmarks.rounds import Site, for_each

NAMES = ["cranfield", "medline", "openstax"]
FIRST = 10


def _measure(name: str, topics: list[Topic]) -> None:
    from rest_framework.test import APIClient

    from crokodil.accounts.people import create_user
    from crokodil.library.search.syntax import MAX_QUERY

    client, hits, seconds, corrected = APIClient(SERVER_NAME="localhost"), [], [], 0
    client.force_authenticate(create_user("learner"))
    for topic in topics:
        start = time.process_time()
        answer = client.get("/api/v1/posts/", {"q": topic.question[:MAX_QUERY], "limit": str(FIRST)}).json()
        seconds.append(time.process_time() - start)
        hits.append(sum(post["url"] in topic.relevant for post in answer["results"]))
        corrected += "corrected" in answer
    print(
        f"{name}: {with_error(hits)}; tuning and other half {mean(hits[::2]):.2f} and {mean(hits[1::2]):.2f};"
        f" {corrected} of {len(topics)} corrected; {1000 * median(seconds):.0f} ms of CPU at the median",
        flush=True,
    )


def run(folder: Path, name: str) -> None:
    os.environ["CROKODIL_OFFLINE"] = "1"
    set_up_django(folder / name)
    collection = Collection.named(name)
    Site(collection)
    with transaction.atomic():
        _measure(name, collection.topics)
        transaction.set_rollback(True)


if __name__ == "__main__":
    for_each(run, sys.argv[2:] or NAMES)
