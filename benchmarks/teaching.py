"""Rebuilding the relations, and a large class's dashboard, on a site with three million events. Linux only.

    python -m benchmarks.teaching

docs/benchmarks.md has the method and the results.
"""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import django
import numpy as np
from django.db import connection

from benchmarks.library import run_measured, seconds_of
from benchmarks.live_site import LiveSite, live_site

REQUESTS = 20
_REBUILD = "from crokodil.usage import relations; relations.refresh()"
_CHECK = "from crokodil.teaching import alerts; alerts.check_all()"


def measure_pages(site: LiveSite, pages: dict[str, str]) -> None:
    def get(path: str) -> None:
        status, _ = site.request(path, cookie)
        assert status == 200, path

    cookie = site.session("teacher0")
    site.start()
    get("/people/")  # The web process loads its code.
    for name, path in pages.items():
        times = [1000 * seconds_of(partial(get, path)) for _ in range(REQUESTS)]
        median, p95 = np.percentile(times, [50, 95])
        print(f"{name}: first {times[0]:.0f} ms, median {median:.0f} ms, p95 {p95:.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=11, help="Of the Wikispeedia log.")
    os.environ["CROKODIL_TEXT_MODEL"] = "none"
    with tempfile.TemporaryDirectory() as scratch, live_site(Path(scratch)) as site:
        site.command("migrate")
        os.environ.update(site.environment)
        django.setup()
        from benchmarks.university import populate

        group = populate(parser.parse_args().copies)
        if connection.vendor == "postgresql":  # What autovacuum does soon after so many changes.
            connection.cursor().execute("VACUUM ANALYZE")
        as_a_worker = {**site.environment, "OPENBLAS_NUM_THREADS": "1"}
        for name, code in (("Rebuild of all relations", _REBUILD), ("Alerts of all classes", _CHECK)):
            command = [sys.executable, "-m", "crokodil", "shell", "--command", code]
            print("{}: {:.0f} s, {:.0f} MB".format(name, *run_measured(command, as_a_worker)), flush=True)
        site.command("catch_up")
        tabs = {"Overview": "", "Material": "material/", "Paths": "paths/", "Groups": "groups/"}
        tabs["One learner"] = f"learners/{group.learners().earliest('pk').pk}/"
        measure_pages(site, {name: f"/classes/{group.pk}/{tab}" for name, tab in tabs.items()})


if __name__ == "__main__":
    main()
