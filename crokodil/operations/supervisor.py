"""Keeps a site's processes running, and stops them together."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from types import FrameType

logger = logging.getLogger(__name__)

GRACE = 8
"""Seconds that a process has to finish. A job that is cut off is taken up again after the next start."""
_TICK = 0.1
_RESTART_PAUSE = 1
_STEADY_AFTER = 10
_MAX_QUICK_EXITS = 5


class CrashLoopError(Exception):
    pass


class Child:
    """A module run by `crokodil.operations.child`, in its own session so that Ctrl-C reaches only us."""

    def __init__(self, name: str, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self.name = name
        self._command = [sys.executable, "-m", "crokodil.operations.child", *arguments]
        self._environment = environment
        self._quick_exits = 0
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=self._environment,
            start_new_session=True,
        )

    def revive(self) -> None:
        age = time.monotonic() - self._started
        if self._process.poll() is None or age < _RESTART_PAUSE:
            return
        self._quick_exits = self._quick_exits + 1 if age < _STEADY_AFTER else 0
        if self._quick_exits >= _MAX_QUICK_EXITS:
            raise CrashLoopError(f"The {self.name} process keeps stopping; its messages are above.")
        logger.warning("The %s process stopped (%s). Starting it again.", self.name, self._process.returncode)
        self.ask_to_stop()
        self.end(deadline=0)
        self._start()

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def end(self, deadline: float) -> None:
        """Wait until the deadline at most, then kill it with anything that it started."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(max(0, deadline - time.monotonic()))
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


def supervise(
    programs: Mapping[str, Sequence[str]], environment: Mapping[str, str], announce: Callable[[], bool]
) -> None:
    """Run the programs until interrupted. `announce` is called until it returns True."""
    stopping = announced = False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        stopping = True

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    children = [Child(name, arguments, environment) for name, arguments in programs.items()]
    try:
        while not stopping:
            announced = announced or announce()
            for child in children:
                child.revive()
            time.sleep(_TICK)
    finally:
        deadline = time.monotonic() + GRACE
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.end(deadline)
