"""A thread that shows that some work is alive, however long that work is busy with one step."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection

SECONDS = 1.0


class CalledOffError(Exception):
    """The work was cancelled meanwhile, or given to another attempt."""


@contextmanager
def beating(beat: Callable[[], None]) -> Iterator[None]:
    """Call `beat` every second while the block runs, on a database connection of its own."""
    if connection.in_atomic_block:  # No other connection would see what this one has written.
        yield
        return
    ended = threading.Event()
    thread = threading.Thread(target=_beat_until, args=(ended, beat), name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def _beat_until(ended: threading.Event, beat: Callable[[], None]) -> None:
    while not ended.wait(SECONDS):
        try:
            beat()
        except Error:  # The next beat connects again.
            connection.close()
    connection.close()
