"""How long a learner waits for recommendations, over HTTP, on the Last.fm data.

    python -m benchmarks.latency

docs/benchmarks.md has the method and the results.
"""

import argparse
import os
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
import numpy as np
from django.db import connection

from benchmarks.live_site import DATA, LiveSite, live_site

CLASS_SIZE = 30
WARM_UP = 5
Timings = dict[str, list[float]]


@contextmanager
def timed(timings: Timings, name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    timings[name].append(1000 * (time.perf_counter() - start))


def visit(site: LiveSite, token: str, cookie: str, timings: Timings, lengths: list[int]) -> None:
    with timed(timings, "For you"):
        items = site.api(token, "recommendations/")["results"]
    lengths.append(len(items))

    site.api(token, "posts/", {"url": items[0]["url"], "title": items[0]["title"], "tags": ["benchmark"]})
    with timed(timings, "For you, just after a save"):
        site.api(token, "recommendations/")

    site.api(token, "posts/", {"url": items[-1]["url"], "title": items[-1]["title"]})
    with timed(timings, "Home page, just after a save"):
        status, _ = site.request("/", {"Cookie": cookie})
    assert status == 200

    first = site.filled_round(token, site.api(token, "rounds/", {})["id"])
    ratings = {item["id"]: stars for item, stars in zip(first["items"], [5, 1, 4, 2, 3] * 2, strict=False)}
    with timed(timings, "Rating to next round ready"):
        following = site.api(token, f"rounds/{first['id']}/ratings/", {"ratings": ratings, "more": True})
        second = site.filled_round(token, following["next_round"])
    lengths.append(len(second["items"]))


def measure(site: LiveSite, title: str, learners: list[tuple[str, str]]) -> None:
    site.command("catch_up")
    if connection.vendor == "postgresql":  # What autovacuum does soon after so many changes.
        connection.cursor().execute("VACUUM ANALYZE")
    site.start()
    for token, cookie in learners[:WARM_UP]:  # The processes load their code and the snapshot.
        visit(site, token, cookie, defaultdict(list), [])
    timings: Timings = defaultdict(list)
    lengths: list[int] = []
    for token, cookie in learners[WARM_UP:]:
        visit(site, token, cookie, timings, lengths)
    site.stop()

    print(
        f"\n{title} ({np.mean(lengths):.2f} items a list)\n\n| ms | median | p95 | max |\n|---|---|---|---|"
    )
    for name, values in timings.items():
        print(f"| {name} |", " | ".join(f"{ms:.0f}" for ms in np.percentile(values, [50, 95, 100])), "|")


def sign_in(count: int, seed: int) -> list[tuple[str, str]]:
    """An API token and a session cookie for each of some random users."""
    from django.test import Client
    from rest_framework.authtoken.models import Token

    from crokodil.accounts.models import User

    credentials = []
    for user in random.Random(seed).sample(list(User.objects.people().order_by("pk")), count):
        client = Client()
        client.force_login(user)
        token = Token.objects.get_or_create(user=user)[0].key
        credentials.append((token, f"sessionid={client.cookies['sessionid'].value}"))
    return credentials


def split_into_classes() -> None:
    """Put each user in a class, and share their posts only through its activity."""
    from crokodil.accounts.memberships import join_group
    from crokodil.accounts.models import User
    from crokodil.library.groups import create_group
    from crokodil.library.models import Audience, Filing, Post

    users = list(User.objects.people().order_by("pk"))
    for start in range(0, len(users), CLASS_SIZE):
        members = users[start : start + CLASS_SIZE]
        group = create_group(user=members[0], name=f"Class {start // CLASS_SIZE + 1}")
        for member in members:
            join_group(user=member, group=group)
        posts = Post.objects.filter(owner__in=members).values_list("pk", "owner")
        Filing.objects.bulk_create(Filing(post_id=pk, owner=by, activity=group.root) for pk, by in posts)
    Post.objects.update(audience=Audience.ACTIVITY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=200)
    count = parser.parse_args().learners + WARM_UP
    with tempfile.TemporaryDirectory() as folder, live_site(Path(folder)) as site:
        site.fetch_text_model()
        start = time.perf_counter()
        print(
            site.command("load_dataset", DATA / "lastfm").stdout.strip(),
            f"({time.perf_counter() - start:.0f} s)",
        )
        os.environ.update(site.environment)
        django.setup()
        measure(site, "Shared with everyone", sign_in(count, seed=1))
        split_into_classes()
        measure(site, f"Classes of {CLASS_SIZE} who share by activity", sign_in(count, seed=2))


if __name__ == "__main__":
    main()
