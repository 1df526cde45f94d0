"""The processes that a site is made of. `serve` supervises them all, and `run` becomes one of them."""

import os
from pathlib import Path

from django.conf import settings

from crokodil.core.celery import IMPORTS, KNOWLEDGE, NETWORK, REBUILDS, ROUNDS
from crokodil.enrichment.schedule import AT_ONCE

Program = list[str]
"""A Python module and its arguments."""

THREADS = {
    ROUNDS: 2,
    IMPORTS: 4,  # One person takes at most three: for an import, an upload and a log.
    REBUILDS: 2,
    KNOWLEDGE: 4,  # It holds the text model. Two threads may be waiting for a pack and a model.
    NETWORK: AT_ONCE + 2,
}
_CELERY = ["celery", "--quiet", "--app", "crokodil.core.celery"]
SCHEDULER = [*_CELERY, "beat", "--max-interval=1"]


def web(ip: str, port: int, processes: int = 1) -> Program:
    program = ["granian", "crokodil.wsgi:application", "--interface=wsgi", f"--host={ip}", f"--port={port}"]
    program += [f"--workers={processes}", "--blocking-threads=8", "--backpressure=512"]
    program += ["--respawn-failed-workers", "--workers-kill-timeout=3", "--log-level=error"]
    if settings.LOG_FORMAT == "json":
        program.append(f"--log-config={Path(__file__).with_name('granian_log.json')}")
    return program


def worker(*queues: str) -> Program:
    threads = max(THREADS[queue] for queue in queues)
    options = ["--pool=threads", f"--concurrency={threads}", "--without-mingle", "--without-gossip"]
    return [*_CELERY, "worker", *options, f"--queues={','.join(queues)}", f"--hostname={queues[0]}@%h"]


def embedded(ip: str, port: int) -> dict[str, Program]:
    """Rounds have a process to themselves, so that an import or a rebuild never holds one up."""
    return {
        "web": web(ip, port),
        "rounds": worker(ROUNDS),
        "background": worker(IMPORTS, REBUILDS),
        "knowledge": worker(KNOWLEDGE),
        **({} if settings.OFFLINE else {"network": worker(NETWORK)}),
        "scheduler": SCHEDULER,
    }


def environment() -> dict[str, str]:
    return {
        "OPENBLAS_NUM_THREADS": "1",  # The matrices are sparse, and several processes share the cores.
        "CELERY_SKIP_CHECKS": "1",  # They would load every page's code into each worker.
        **os.environ,
    }
