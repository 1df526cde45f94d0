"""Rebuilding the snapshot, and "For you", on ten times the Last.fm data. Linux only.

    python -m benchmarks.scale

Each copy has users and resources of its own. All share the tags and the words, so the graph is one.
"""

import argparse
import csv
import gzip
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import django
import numpy as np

from benchmarks.latency import WARM_UP, sign_in
from benchmarks.library import run_measured, seconds_of
from benchmarks.live_site import DATA, live_site

_RENAMED = {"user": "{}x{}", "friend": "{}x{}", "resource": "{}x{}", "url": "{}?copy={}"}
_REBUILD = "from crokodil.recommendations.corpus import snapshots; snapshots.rebuild()"


def write_copies(folder: Path, copies: int) -> None:
    for table in ("assignments", "resources", "friendships"):
        with gzip.open(DATA / "lastfm" / f"{table}.csv.gz", "rt", encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        patterns = [_RENAMED.get(name, "{}") for name in header]
        with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            for copy in range(copies):
                writer.writerows(
                    [cell and pattern.format(cell, copy) for pattern, cell in zip(patterns, row, strict=True)]
                    for row in rows
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10)
    with tempfile.TemporaryDirectory() as scratch, live_site(Path(scratch, "site")) as site:
        write_copies(Path(scratch), parser.parse_args().copies)
        print(site.command("load_dataset", scratch).stdout.strip(), flush=True)
        command = [sys.executable, "-m", "crokodil", "shell", "--command", _REBUILD]
        print("Rebuild: {:.0f} s, {:.0f} MB".format(*run_measured(command, site.environment)), flush=True)
        site.command("catch_up")
        os.environ.update(site.environment)
        django.setup()
        tokens = [token for token, _cookie in sign_in(100 + WARM_UP, seed=1)]
        site.start()
        times = [1000 * seconds_of(partial(site.api, token, "recommendations/")) for token in tokens]
        print("For you: median {:.0f} ms, p95 {:.0f} ms".format(*np.percentile(times[WARM_UP:], [50, 95])))


if __name__ == "__main__":
    main()
