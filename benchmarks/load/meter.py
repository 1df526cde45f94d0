"""The processor time and the memory that some processes take, with all that they start."""

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import psutil

_EVERY = 5


def measure(pids: Mapping[str, int], seconds: float) -> list[list[object]]:
    """For each, the share of one core that it used and its peak. Shared memory is counted once (PSS)."""
    started, used, peaks = time.monotonic(), Counter[str](), Counter[str]()
    before = {process.pid: _seconds(process) for pid in pids.values() for process in _family(pid)}
    while (elapsed := time.monotonic() - started) < seconds:
        time.sleep(min(_EVERY, seconds - elapsed))
        for name, pid in pids.items():
            memory = 0
            for process in _family(pid):
                with suppress(psutil.NoSuchProcess):
                    now, memory = _seconds(process), memory + process.memory_full_info().pss
                    used[name] += now - before.get(process.pid, 0)
                    before[process.pid] = now
            peaks[name] = max(peaks[name], memory)
    rows: list[list[object]] = [
        [name, f"{used[name] / 1000 / elapsed:.0%}", peaks[name] >> 20] for name in pids
    ]
    return [*rows, ["All", f"{used.total() / 1000 / elapsed:.0%}", peaks.total() >> 20]]


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def _seconds(process: psutil.Process) -> int:
    """In thousandths."""
    return round(1000 * sum(process.cpu_times()[:2]))
