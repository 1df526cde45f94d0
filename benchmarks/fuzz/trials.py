"""Trying inputs on a target within limits of time and memory, and keeping those that fail."""

import hashlib
import random
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.fuzz import mutations
from benchmarks.fuzz.contract import Target, require
from benchmarks.fuzz.world import World

SECONDS = 2.0
MEGABYTES = 200
_SHORT, _LONG = 10_000, 40_000  # Bytes. Four times the size may take ten times as long.
_GROWTH, _NOTICEABLE = 10, 0.25
_SHARE_OF_STORING, _SHARE_OF_STRETCHING = 0.4, 0.25


class TooSlow(BaseException):
    """No `Exception`, which a reader might catch."""


class Trials:
    """Every input is read. Storing and stretching are far slower, so each gets only a share of the time."""

    def __init__(self, target: Target, world: World, folder: Path) -> None:
        self._target, self._world, self._folder = target, world, folder
        self._chance, self._began = random.Random(), time.monotonic()
        self._storing = self._stretching = 0.0
        self._seen: set[int] = set()

    @property
    def stored(self) -> int:
        return len(self._seen)

    def warm_up(self, seeds: Iterable[bytes]) -> None:
        """So that loading libraries and dictionaries counts against no input."""
        for seed in seeds:
            self._watch(seed, partial(self._target.run, self._world, seed))
        self._began = time.monotonic()

    def run(self, data: bytes) -> None:
        elapsed, peak = time.monotonic() - self._began, _peak_megabytes()
        self._watch(data, partial(self._read, data, peak, self._storing < elapsed * _SHARE_OF_STORING))
        if self._stretching < elapsed * _SHARE_OF_STRETCHING:
            began = time.monotonic()
            short, long = mutations.stretched(data, self._chance, (_SHORT, _LONG))
            self._watch(long, partial(self._compare, short, long))
            self._stretching += time.monotonic() - began

    def _read(self, data: bytes, peak: float, may_store: bool) -> None:
        found, _seconds = _within(SECONDS, partial(self._target.accepted, data))
        require(_peak_megabytes() - peak < MEGABYTES, "It takes too much memory.")
        if found and may_store and (mark := hash(repr(found))) not in self._seen:
            self._seen.add(mark)
            began = time.monotonic()
            try:
                self._target.keep(self._world, found)
            finally:
                self._storing += time.monotonic() - began

    def _compare(self, short: bytes, long: bytes) -> None:
        _found, seconds = _within(SECONDS, partial(self._target.accepted, short))
        if seconds > _NOTICEABLE / 50:
            _within(max(_NOTICEABLE, _GROWTH * seconds), partial(self._target.accepted, long))

    def _watch(self, data: bytes, attempt: Callable[[], object]) -> None:
        try:
            attempt()
        except (Exception, TooSlow) as error:
            self._record(data, error)

    def _record(self, data: bytes, error: BaseException) -> None:
        """Of the inputs that fail in one way at one place, the shortest is kept."""
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "crokodil" in Path(frame.filename).parts] or frames
        place = f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
        cause = place + str(error).partition("\n")[0] * isinstance(error, AssertionError)
        file = self._folder / hashlib.sha256(cause.encode()).hexdigest()[:8]
        if not file.exists() or len(data) < file.stat().st_size:
            file.write_bytes(data)
            report = f"{place}: {str(error)[:200]!a}\n\n{''.join(traceback.format_exception(error))}"
            file.with_suffix(".txt").write_text(report, errors="backslashreplace")


def _within(limit: float, work: Callable[[], object]) -> tuple[object, float]:
    """Its result and the processor's seconds. It has two tries, since collecting garbage may delay one."""
    with suppress(TooSlow):
        return _timed(limit, work)
    return _timed(limit, work)


def _timed(limit: float, work: Callable[[], object]) -> tuple[object, float]:
    """It is interrupted, so that the traceback shows where the time goes."""

    def interrupt(*_signal: object) -> None:
        raise TooSlow(f"It takes more than {limit:.2f} s.")

    began = time.thread_time()
    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, limit)
    try:
        return work(), time.thread_time() - began
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
