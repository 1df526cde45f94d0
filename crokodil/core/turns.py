"""Letting other writers in during long work on SQLite."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from django.db import connection

from crokodil.core.sqlite.base import ASKS_EVERY

T = TypeVar("T")

_PAUSE = 5 * ASKS_EVERY


def taking_turns(steps: Iterable[T]) -> Iterator[T]:
    """For a loop with a transaction in each step, which would otherwise hold the lock until it ends."""
    for number, step in enumerate(steps):
        if number and connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(_PAUSE)
        yield step


def in_turns(things: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """Parts that are each written in a transaction of their own."""
    return taking_turns(things[start : start + size] for start in range(0, len(things), size))
