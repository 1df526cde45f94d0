"""Relevant items found in five rounds from a typed question, through the API and beside three peers.

    python -m benchmarks.rounds FOLDER [COLLECTION…]

Each collection gets a site in FOLDER, which a later run uses again. docs/results.md has the method.
"""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import StringIO
from pathlib import Path
from statistics import median
from typing import Any

from django.core.management import call_command
from django.db import transaction

from benchmarks.feedback_peers import Peers
from benchmarks.judged import NAMES, Collection, Rounds, Topic, explore
from benchmarks.offline import set_up_django, with_error

_SCIENCES, _HUMANITIES = {"Biology", "Physics", "Chemistry", "Astronomy"}, {"History", "Philosophy"}


class Site:
    """The API, called in this process. Django must be set up."""

    def __init__(self, collection: Collection) -> None:
        from crokodil.accounts.models import User

        self.seconds: list[float] = []
        """How long each round after a first took to fill."""
        run = partial(call_command, stdout=StringIO(), stderr=StringIO())
        run("migrate")
        if not User.objects.named("librarian").exists():
            run("add_user", "librarian")
            run("import_library", collection.file, user="librarian", audience="everyone")
        run("catch_up")

    def rounds(self, question: str, *, rates: bool = True) -> Rounds:
        """A new learner's. Without `rates`, each round is made as if nothing had been rated."""
        from rest_framework.test import APIClient

        from crokodil.accounts.people import create_user
        from crokodil.recommendations.exploring.filling import fill
        from crokodil.recommendations.models import Round, RoundItem

        client = APIClient(SERVER_NAME="localhost")
        client.force_authenticate(create_user("learner"))
        pk = client.post("/api/v1/rounds/", {"topic": question}, format="json").json()["id"]
        while True:
            current, start = Round.objects.get(pk=pk), time.process_time()
            fill(current)
            self.seconds += [time.process_time() - start] * (current.number > 1)
            items: list[Any] = client.get(f"/api/v1/rounds/{pk}/").json()["items"]
            likes = yield [item["url"] for item in items]
            stars = {item["id"]: 5 if liked else 1 for item, liked in zip(items, likes, strict=True)}
            answer = client.post(f"/api/v1/rounds/{pk}/ratings/", {"ratings": stars}, format="json")
            pk = answer.json()["next_round"]
            if not rates:
                RoundItem.objects.filter(pk__in=stars).update(stars=None)


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def _measure(name: str, rounds: Callable[[str], Rounds], topics: list[Topic]) -> None:
    found = []
    for topic in topics:
        with _undone():
            found.append(explore(rounds(topic.question), topic))
    totals, first = zip(*found, strict=True)
    figure = f"{totals[0]} ({first[0]})"
    if len(topics) > 1:
        halves = " and ".join(f"{sum(half) / len(half):.2f}" for half in (totals[::2], totals[1::2]))
        figure = f"{with_error(totals)} ({sum(first) / len(first):.2f}); tuning and other half {halves}"
    print(f"  {name}: {figure}", flush=True)


def _off_topic(site: Site, collection: Collection) -> None:
    """With only the science books left, ask for their chapters and for those of the humanities."""
    from unittest import mock

    from crokodil.library.models import Post
    from crokodil.library.posts import delete_post
    from recommender.rounds import floor

    def first_rounds(subjects: set[str]) -> list[tuple[Topic, list[str]]]:
        lists = []
        for topic in (topic for topic in collection.topics if topic.subject in subjects):
            with _undone():
                lists.append((topic, next(site.rounds(topic.question))))
        return lists

    def hits() -> int:
        return sum(len(topic.relevant.intersection(urls)) for topic, urls in first_rounds(_SCIENCES))

    with _undone():
        others = [text["url"] for text in collection.texts if text["subject"] not in _SCIENCES]
        for post in Post.objects.filter(url__in=others):
            delete_post(post)
        shown = [len(urls) for _topic, urls in first_rounds(_HUMANITIES)]
        print(f"  {len(shown)} titles about something else get {with_error(shown)} items each")
        with mock.patch.object(floor, "above_floor", lambda fit, best: fit > 0):
            without_floor = hits()
        print(f"  science titles have {hits()} hits, and without the floor {without_floor}", flush=True)


def run(folder: Path, name: str) -> None:
    os.environ["CROKODIL_OFFLINE"] = "1"
    set_up_django(folder / name)
    print(name, flush=True)
    collection = Collection.named(name)
    site, peers = Site(collection), Peers(collection)
    _measure("CROKODIL", site.rounds, collection.topics)
    print(f"  a next round takes {1000 * median(site.seconds):.0f} ms of CPU at the median")
    _measure("CROKODIL, ratings ignored", partial(site.rounds, rates=False), collection.topics)
    for peer in (peers.bm25, peers.rocchio, peers.asreview):
        _measure(peer.__name__, partial(peers.rounds, peer), collection.topics)
    if name == "openstax":
        _off_topic(site, collection)


def for_each(measure: Callable[[Path, str], None], names: list[str]) -> None:
    """Measure each collection in a process of its own, since Django's settings hold for a whole one."""
    for name in names:
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(Path(sys.argv[1]), name))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(process.exitcode)


if __name__ == "__main__":
    for_each(run, sys.argv[2:] or NAMES)
