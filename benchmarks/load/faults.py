"""What goes wrong in a server room. Each is done to the processes and files of our own cluster."""

import os
import signal
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import psutil
from django.utils import timezone

from benchmarks.live_site import wait_for
from benchmarks.load.sites import Site
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.models import Round, Snapshot

_DOWN = 5  # Seconds until the process is started again.


def kill_a_worker(site: Site) -> None:
    """In the middle of a round."""
    wait_for(Round.objects.filter(state=Round.State.PENDING, claimed=True).exists, pause=0.002)
    _restart(site, "rounds 1")


def kill_a_web_process(site: Site) -> None:
    """Its parent starts another."""
    children = psutil.Process(site.processes["web"].child.pid).children()
    os.kill(max(children, key=lambda child: child.memory_info().rss).pid, signal.SIGKILL)


def restart_redis_empty(site: Site) -> None:
    _restart(site, "Redis")


def restart_postgresql(site: Site) -> None:
    """Without a shutdown, as after a crash."""
    site.processes["PostgreSQL"].child.send_signal(signal.SIGQUIT)
    site.processes["PostgreSQL"].child.wait()
    _restart(site, "PostgreSQL")


def corrupt_the_snapshot(site: Site) -> None:
    """A worker is restarted too, since one that has loaded the file never looks at it again."""
    Snapshot.objects.update(rests_until=timezone.now() + timedelta(hours=1))  # Only the damage ends that.
    damaged = snapshots.current()
    assert damaged
    with Path(damaged.file.path).open("r+b") as file:
        file.seek(damaged.file.size // 2)
        file.write(bytes(range(256)) * 16)
    site.processes["rounds 1"].stop()
    site.processes["rounds 1"].start()
    wait_for(Snapshot.objects.filter(pk=damaged.pk, unreadable=True).exists, pause=1)
    wait_for(lambda: snapshots.current() != damaged, seconds=120, pause=1)


def _restart(site: Site, name: str) -> None:
    site.processes[name].kill()
    time.sleep(_DOWN)
    site.processes[name].start()


FAULTS: dict[str, Callable[[Site], None]] = {
    "`kill -9` the worker for rounds": kill_a_worker,
    "`kill -9` a web process": kill_a_web_process,
    "Restart Redis empty": restart_redis_empty,
    "Restart PostgreSQL": restart_postgresql,
    "Corrupt the snapshot": corrupt_the_snapshot,
}
