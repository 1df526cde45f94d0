"""Importing 100,000 bookmarks while somebody else saves, then listing and searching them. Linux only.

    python -m benchmarks.library

docs/benchmarks.md has the method and the results.
"""

import argparse
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np

from benchmarks.bookmarks import COMMON_TAG, COMMON_WORD, write_bookmarks
from benchmarks.live_site import LiveSite, live_site, wait_for

REPEATS = 30
LISTS = {
    "List": "",
    "Search, common word": f"q={COMMON_WORD}",
    "Search, word in every address": "q=example",
    "Search, unfinished word": f"q={COMMON_WORD[:4]}",
    "Search, phrase": "q=" + quote(f'"{COMMON_WORD} {COMMON_WORD}"'),
    "Tag filter": f"tag={COMMON_TAG}",
}


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_measured(command: list[str], environment: Mapping[str, str]) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet)
    _pid, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1000


@contextmanager
def somebody_saving(site: LiveSite, token: str) -> Iterator[list[float]]:
    """Five saves a second. Yields how long each has taken."""
    waits: list[float] = []
    stop = threading.Event()

    def save() -> None:
        for number in itertools.count():
            post = {"url": f"https://example.net/{number}", "title": "Meanwhile", "tags": [COMMON_TAG]}
            waits.append(seconds_of(partial(site.api, token, "posts/", post)))
            if stop.wait(0.2):
                return

    with ThreadPoolExecutor() as pool:
        saving = pool.submit(save)
        try:
            yield waits
        finally:
            stop.set()
    saving.result()


def by_command(site: LiveSite, file: Path, token: str) -> tuple[float, float]:
    command = [sys.executable, "-m", "crokodil", "import_library", str(file), "--user", "ana"]
    return run_measured(command, site.environment)


def by_upload(site: LiveSite, file: Path, token: str) -> tuple[float, float]:
    """From confirming the preview. The memory is the worker's, over both steps."""
    path = f"imports/{site.upload(token, 'imports/', file)['id']}/"

    def reach(stage: str) -> None:
        wait_for(lambda: site.api(token, path)["stage"] == stage, seconds=300, pause=0.25)

    reach("previewed")
    start = time.perf_counter()
    site.api(token, f"{path}confirm/", {})
    reach("imported")
    seconds = time.perf_counter() - start
    assert site.process
    children = Path(f"/proc/{site.process.pid}/task/{site.process.pid}/children").read_text().split()
    peaks = (re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()) for pid in children)
    return seconds, max(int(peak[0]) for peak in peaks) / 1000


def time_lists(site: LiveSite, token: str) -> None:
    ana, ben, script = site.session("ana"), site.session("ben"), {"Authorization": f"Token {token}"}
    views = {
        "My library": ("/library/?", ana),
        "Anybody's": ("/library/?scope=all&", ana),
        "API, 100 posts": ("/api/v1/posts/?", script),
        "Another user": ("/library/?scope=all&", ben),
    }

    def cell(path: str, headers: dict[str, str]) -> str:
        assert site.request(path, headers)[0] == 200
        times = [1000 * seconds_of(partial(site.request, path, headers)) for _ in range(REPEATS)]
        return "{:.0f} / {:.0f}".format(*np.percentile(times, [50, 95]))

    print(f"\n| ms, median / p95 | {' | '.join(views)} |\n{'|---' * (1 + len(views))}|")
    for name, query in LISTS.items():
        print(f"| {name} |", " | ".join(cell(path + query, headers) for path, headers in views.values()), "|")


def time_peer(file: Path, folder: Path) -> None:
    """buku is a bookmark manager for the command line, on SQLite."""
    if not (buku := shutil.which("buku")):
        print("\nInstall buku to have it timed too.")
        return
    run = partial(run_measured, environment={**os.environ, "XDG_DATA_HOME": str(folder)})
    command = [buku, "--nostdin", "--offline", "--tacit", "--np", "--nc"]
    print("\nbuku: import {:.1f} s, {:.0f} MB".format(*run([*command, "--import", str(file)])))
    start_up = run([*command, "--print", "1"])[0]
    for option, word in (("--sany", COMMON_WORD), ("--stag", COMMON_TAG)):
        seconds = run([*command, option, word, "--count", "25"])[0]
        print(f"buku: {option} {1000 * (seconds - start_up):.0f} ms, less its start-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--links", type=int, default=100_000)
    links = parser.parse_args().links
    with tempfile.TemporaryDirectory() as scratch:
        write_bookmarks(file := Path(scratch, "bookmarks.html"), links)
        for way in (by_upload, by_command):
            with live_site(Path(tempfile.mkdtemp(dir=scratch))) as site:
                ana, ben = site.add_user("ana"), site.add_user("ben")
                site.fetch_text_model()
                site.start()
                with somebody_saving(site, ben) as waits:
                    seconds, megabytes = way(site, file, ana)
                assert (
                    sum(activity["posts"] for activity in site.api(ana, "activities/?limit=1000")["results"])
                    == links
                )
                print(
                    f"Import {way.__name__}: {seconds:.1f} s, {megabytes:.0f} MB. Another user's {len(waits)}"
                    f" saves: median {np.median(waits):.2f} s, longest {max(waits):.2f} s."
                )
                if way is by_command:
                    time_lists(site, ana)
        time_peer(file, Path(scratch))


if __name__ == "__main__":
    main()
