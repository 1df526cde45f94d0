"""Sending learners to a running site. Django must be set up."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.test import Client
from rest_framework.authtoken.models import Token

from benchmarks.load.campus import CLASS_SIZE
from benchmarks.load.sites import Site
from benchmarks.load.subjects import subjects
from crokodil.accounts.models import User
from crokodil.recommendations.exploring.explorations import begin_exploration, rounds_of
from crokodil.recommendations.exploring.filling import fill
from crokodil.recommendations.models import Round
from recommender.explore import ROUND_SIZE

ARRIVAL = 30
"""Seconds in which the learners arrive, and the processes load their code and the snapshot."""

Entry = dict[str, Any]


class Crowd:
    """Whole classes, as when lessons begin."""

    def __init__(self, site: Site, learners: int, via: str, *, whole_rounds: bool) -> None:
        self._site, self._learners, self._via = site, learners, via
        self._plan, self._journal = site.folder / "plan.json", site.folder / "journal.jsonl"
        syllabuses = [[link._asdict() for link in links] for links in subjects()]
        people = [_signed_in(number, len(syllabuses)) for number in range(learners)]
        self._plan.write_text(
            json.dumps({"learners": people, "subjects": syllabuses, "whole_rounds": whole_rounds})
        )

    @contextmanager
    def at_work(self, seconds: int) -> Iterator[int]:
        """Yields locust's process id once all have arrived. They go on for so many seconds from then."""
        command = [sys.executable, "-m", "locust", "-f", Path(__file__).with_name("learners.py"), self._via]
        command += ["--headless", "--host", self._site.url, "--users", self._learners, "--only-summary"]
        command += [
            "--spawn-rate",
            self._learners / 15,
            "--run-time",
            ARRIVAL + seconds,
            "--stop-timeout",
            60,
        ]
        environment = os.environ | {"PLAN": str(self._plan), "JOURNAL": str(self._journal)}
        with (
            (self._site.folder / "locust.log").open("w") as log,
            subprocess.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log) as locust,
        ):
            time.sleep(ARRIVAL)
            self.arrived_at = time.time()
            yield locust.pid

    def journal(self) -> dict[str, list[Entry]]:
        """By kind: `request`, `round`, `save`, `ratings` and `gave up`."""
        entries = defaultdict(list)
        for entry in map(json.loads, self._journal.read_text().splitlines()):
            entries[entry["kind"]].append(entry)
        return entries


def _signed_in(number: int, subject_count: int) -> dict[str, Any]:
    group, seat = divmod(number, CLASS_SIZE)
    user, client = User.objects.get(username=f"learner{group}x{seat}"), Client()
    client.force_login(user)
    root = user.memberships.get().group.root
    return {
        "name": user.username,
        "token": Token.objects.get_or_create(user=user)[0].key,
        "cookie": f"sessionid={client.cookies['sessionid'].value}",
        "subject": group % subject_count,
        "class": root.name,
        "activity": root.pk,
        **_in_the_middle_of_a_round(user),
    }


def _in_the_middle_of_a_round(user: User) -> dict[str, Any]:
    """With one to ten items left, so that rounds end as often at the start of a run as later."""
    current = rounds_of(user).filter(state=Round.State.READY).order_by("pk").last()
    if current is None:
        fill(current := begin_exploration(learner=user))
    items = list(current.items.order_by("position").values_list("pk", flat=True))
    return {"round": current.pk, "items": items[user.pk % ROUND_SIZE :]}
