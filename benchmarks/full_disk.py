"""What a site says when its disk is full, and what is left afterwards. Linux, as root.

    unshare --mount .venv/bin/python -m benchmarks.full_disk

All data is on a small file system in memory, which a ballast file fills. `unshare` keeps the mount private.
"""

import errno
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.live_site import wait_for
from benchmarks.load.sites import Cluster, Site

SECONDS = 25
_NOTE = " ".join(f"word{number}" for number in range(4000))
_FAULTS_IN = {
    Site: "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
    Cluster: "CREATE EXTENSION amcheck; SELECT msg FROM pg_stat_user_tables, verify_heapam(relid)",
}


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m,mode=755", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(ballast: Path) -> None:
    try:
        with ballast.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 16))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


class Learner:
    def __init__(self, site: Site) -> None:
        self.site, self.token, self._numbers = site, site.add_user("ana"), count()
        self.acknowledged: set[str] = set()

    def save(self) -> tuple[int, str]:
        post = {"url": f"https://e.org/{next(self._numbers)}", "title": "Lava", "note": _NOTE}
        status, answer = self.ask("posts/", post | {"audience": "everyone"})
        if status == 201:
            self.acknowledged.add(post["url"])
        return status, answer

    def ask(self, path: str, body: object = None) -> tuple[int, str]:
        status, answer = self.site.request(f"/api/v1/{path}", {"Authorization": f"Token {self.token}"}, body)
        return status, json.loads(answer).get("detail", "")

    def stored(self, query: str = "") -> set[str]:
        return {post["url"] for post in self.site.api(self.token, f"posts/?limit=1000&{query}")["results"]}


def trial(site: Site, disk: Path) -> bool:
    site.command("migrate")
    site.fetch_text_model()
    site.command("catch_up")  # A lost attempt to take the model into use is repeated only after five minutes.
    learner, answers = Learner(site), Counter[tuple[object, ...]]()
    (file := site.folder / "notes.txt").write_text(_NOTE * 50)
    with site.running():
        for _ in range(10):
            learner.save()
        until = time.monotonic() + SECONDS
        while time.monotonic() < until:
            fill(disk / "ballast")
            answers["Save", *learner.save()] += 1
            answers["List", *learner.ask("posts/?limit=1")] += 1
            time.sleep(0.2)
        answers["Upload", site.upload(learner.token, "posts/upload/", file).get("detail")] += 1
        backup = site.command("backup", disk / "backup.zip", check=False)
        answers["Back up", backup.stderr.splitlines()[-1]] += 1
        for answer, times in answers.items():
            print(f"{times:4} ×", *answer)

        (disk / "ballast").unlink()
        _restart_what_has_stopped(site)
        wait_for(lambda: learner.save()[0] == 201, pause=1)
        other = site.add_user("ben")
        # Only their vectors say that these posts are about lava, so the workers must have recovered too.
        items = wait_for(partial(_round_about, "lava", site, other), seconds=120, pause=2)
        outcomes = {
            "Saves were refused": any(status != 201 for what, status, *_ in answers if what == "Save"),
            "No answer was a plain 500": not any(500 in answer for answer in answers),
            "Exactly the acknowledged saves are there": learner.stored() == learner.acknowledged,
            "Search finds them all": learner.stored("q=word3999") == learner.acknowledged,
            "A round has ten items": len(items) == 10,
            "No half backup is left": not list(disk.glob("*backup*")),
            "The database checks out": _is_sound(site),
        }
    print(*(f"{claim}: {'yes' if holds else 'NO'}" for claim, holds in outcomes.items()), sep="\n")
    return all(outcomes.values())


def _round_about(topic: str, site: Site, token: str) -> Any:
    return site.filled_round(token, site.api(token, "rounds/", {"topic": topic})["id"])["items"]


def _is_sound(site: Site) -> bool:
    lines = [f"cursor.execute({sql!r})" for sql in _FAULTS_IN[type(site)].split("; ")]
    lines = ["from django.db import connection", "cursor = connection.cursor()", *lines]
    code = "; ".join([*lines, "print(cursor.fetchall())"])
    return site.command("shell", "-v0", "-c", code).stdout == "[]\n"


def _restart_what_has_stopped(site: Site) -> None:
    for name, process in site.processes.items():
        if process.child.poll() is not None:
            print(f"{name} had stopped, and is started again.")
            process.start()


def main() -> None:
    held = []
    for kind in (Site, Cluster):
        print(f"\n{kind.__doc__}")
        with tempfile.TemporaryDirectory() as scratch, small_disk(Path(scratch, "disk")) as disk:
            Path(scratch).chmod(0o711)
            site = kind(Path(scratch), disk=disk)
            with site.services():
                held.append(trial(site, disk))
    sys.exit(None if all(held) else "It did not hold.")


if __name__ == "__main__":
    main()
