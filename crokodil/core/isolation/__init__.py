"""Reading in child processes, so that a file that hangs or crashes its parser harms nothing else.

No bound on its size makes a file safe to parse. A child is kept for the next file, which spares each
an interpreter's start. `multiprocessing` will not do: a daemonic worker may not use it.
"""

import atexit
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, cast

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.translation import gettext as _

from crokodil.core.heartbeats import CalledOffError

MAX_CHILDREN = 4
IDLE_SECONDS = 60
"""How long a child is kept for another file."""
_WATCHES_EVERY = 0.1
# What an interpreter needs. The rest may hold secrets.
_INHERITED = ("PATH", "SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "LANG", "LC_ALL")

Reader = Callable[[], Iterable[bytes]]
"""A module's function, or a `partial` of one. It gives lines of JSON, or raises ValidationError.

They are never pickles, since a file may have taken the child over.
"""


class Limits(NamedTuple):
    seconds: float
    memory: int
    """Bytes of address space. Only Linux keeps to it."""


class Sandbox:
    """Child processes that have no database, and know only the settings that they are given."""

    def __init__(self, *, lifetime_bytes: int, apps: Iterable[str] = (), told: Iterable[str] = ()) -> None:
        """`told` names the settings. With `apps`, a child can import models, and words its own messages.

        Parsers keep memory, so a child retires once it has read `lifetime_bytes`.
        """
        self._lifetime_bytes, self._apps, self._told = lifetime_bytes, list(apps), list(told)
        self._places = threading.BoundedSemaphore(MAX_CHILDREN)
        self._idle: queue.LifoQueue[_Child] = queue.LifoQueue()
        atexit.register(self._stop_idle)

    def lines(
        self, reader: Reader, *, size: int, limits: Limits, called_off: threading.Event | None = None
    ) -> Iterator[bytes]:
        """Give the reader's lines as they come, for a file of that size. Raises ValidationError."""
        told = {name: getattr(settings, name) for name in self._told} | {"INSTALLED_APPS": self._apps}
        language = translation.get_language() if self._apps else None
        with self._places, self._child() as child:
            child.bytes_read += size
            refusal = yield from child.ask((told, language, *limits), reader, limits.seconds, called_off)
        if refusal:
            raise ValidationError(_(refusal["message"]), refusal["code"], refusal["params"])

    @contextmanager
    def _child(self) -> Iterator["_Child"]:
        child = self._take()
        try:
            yield child
        except BaseException:
            child.stop()
            raise
        if child.is_fit and child.bytes_read < self._lifetime_bytes:
            self._idle.put(child)
        else:
            child.stop()

    def _take(self) -> "_Child":
        with suppress(queue.Empty):
            while not (child := self._idle.get_nowait()).is_fit:
                child.stop()
            return child
        try:
            return _Child()
        except OSError as error:
            raise ValidationError(_("The server is too busy to read the file."), code="busy") from error

    def _stop_idle(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._idle.get_nowait().stop()


class _Child:
    def __init__(self) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", "-W", "ignore", "-m", f"{__package__}.child"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, bufsize=1 << 16
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._killed, self._used_at = False, time.monotonic()
        self.bytes_read = 0

    @property
    def is_fit(self) -> bool:
        is_fresh = time.monotonic() < self._used_at + IDLE_SECONDS
        return is_fresh and not self._killed and self._process.poll() is None

    def ask(
        self, terms: object, reader: Reader, seconds: float, called_off: threading.Event | None
    ) -> Generator[bytes, None, Any]:
        """Give the lines of the reply. After an empty one comes the refusal, if any, which is returned."""
        with self._watched(seconds, called_off), suppress(OSError, ValueError):
            pickle.dump(terms, self._requests)
            pickle.dump(reader, self._requests)
            self._requests.flush()
            while (line := self._replies.readline()).endswith(b"\n"):
                if line == b"\n":
                    self._used_at = time.monotonic()
                    return json.loads(self._replies.readline())
                yield line
        if called_off and called_off.is_set():
            raise CalledOffError
        if self._killed or self._used_up_its_time():
            raise ValidationError(_("The file takes too long to read."), code="time")
        raise ValidationError(_("The file is damaged, or too complex to read."), code="crash")

    @contextmanager
    def _watched(self, seconds: float, called_off: threading.Event | None) -> Iterator[None]:
        ended, deadline = threading.Event(), time.monotonic() + seconds

        def watch() -> None:
            while not ended.wait(_WATCHES_EVERY):
                if time.monotonic() > deadline or (called_off and called_off.is_set()):
                    self._killed = True
                    self._process.kill()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()

    def _used_up_its_time(self) -> bool:
        """Whether `hurried` has ended it."""
        with suppress(subprocess.TimeoutExpired):
            return sys.platform != "win32" and self._process.wait(1) == -signal.SIGPROF
        return False

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        self._process.wait()


@contextmanager
def hurried(seconds: float) -> Iterator[None]:
    """In a child, give one step only this much processor time, also if it never returns from C."""
    if sys.platform == "win32" or not getattr(settings, "IS_SANDBOX", False):
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
