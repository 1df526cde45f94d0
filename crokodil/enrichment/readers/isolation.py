"""Reading in child processes, so that a file that hangs or crashes its parser harms nothing else.

No bound on its size makes a page safe to parse, so pages go there too. A child is kept for the next
file, which spares each page an interpreter's start. `multiprocessing` will not do: a daemonic worker may
not use it.
"""

import atexit
import json
import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any, cast

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Format, Source

MAX_CHILDREN = 4
# Parsers keep memory, so a child retires once it has read this much.
_LIFETIME_BYTES = 50_000_000
# What an interpreter needs. The rest may hold secrets.
_INHERITED = ("PATH", "SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "LANG", "LC_ALL")


class _Child:
    def __init__(self) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", "-W", "ignore", "-m", f"{__package__}.child"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._bytes_read = 0
        self._late = False

    @property
    def fit(self) -> bool:
        return not self._late and self._bytes_read < _LIFETIME_BYTES and self._process.poll() is None

    def ask(self, found: Format, source: Source) -> Any:
        """The reply is JSON, never a pickle, since a file may have taken the child over."""
        self._bytes_read += len(source.content)
        timer = threading.Timer(found.seconds, self._time_out)
        timer.start()
        try:
            pickle.dump((found, source), self._requests)
            self._requests.flush()
            return json.loads(self._replies.readline())
        except (OSError, ValueError):
            if self._late:
                raise ValidationError(_("The file takes too long to read."), code="time") from None
            raise ValidationError(_("The file is damaged, or too complex to read."), code="crash") from None
        finally:
            timer.cancel()
            timer.join()

    def _time_out(self) -> None:
        self._late = True
        self._process.kill()

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        self._process.wait()


_places = threading.BoundedSemaphore(MAX_CHILDREN)
_idle: queue.LifoQueue[_Child] = queue.LifoQueue()


def read(found: Format, source: Source) -> Document:
    with _places:
        reply = _ask(_take(), found, source)
    if "refusal" in reply:
        raise ValidationError(_(reply["refusal"]), reply["code"], reply["params"])
    return Document(**reply | {"cues": tuple(map(tuple, reply["cues"]))})


def _ask(child: _Child, found: Format, source: Source) -> Any:
    try:
        reply = child.ask(found, source)
    except BaseException:
        child.stop()
        raise
    if child.fit:
        _idle.put(child)
    else:
        child.stop()
    return reply


def _take() -> _Child:
    with suppress(queue.Empty):
        while not (child := _idle.get_nowait()).fit:
            child.stop()
        return child
    try:
        return _Child()
    except OSError as error:
        raise ValidationError(_("The server is too busy to read the file."), code="busy") from error


@atexit.register
def _stop_idle() -> None:
    with suppress(queue.Empty):
        while True:
            _idle.get_nowait().stop()
