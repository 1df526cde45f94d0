"""Letting other writers in during long work on SQLite."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from django.db import connection

T = TypeVar("T")

_TURN = 0.35
_PAUSE = 0.11  # SQLite keeps no queue: a waiting writer only tries again, every 0.1 s.


def taking_turns(steps: Iterable[T]) -> Iterator[T]:
    """For a loop with a transaction in each step, which would otherwise hold the lock until it ends."""
    began = time.monotonic()
    for step in steps:
        if (
            time.monotonic() - began > _TURN
            and connection.vendor == "sqlite"
            and not connection.in_atomic_block
        ):
            time.sleep(_PAUSE)
            began = time.monotonic()
        yield step
