"""What a target is, and what must hold for anything that a reader accepts."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from benchmarks.fuzz.world import World, rolled_back

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Target:
    read: Callable[[bytes], Any]
    """Needs no database, and checks what can be checked without one."""
    store: Callable[[World, Any], object]
    """Does with what was read what the site would do."""
    refusals: tuple[type[Exception], ...] = (ValidationError,)

    def accepted(self, data: bytes) -> Any:
        """None if it is refused."""
        try:
            return self.read(data)
        except self.refusals as refusal:
            require_storable(getattr(refusal, "messages", str(refusal)))  # A job keeps it.
            return None

    def keep(self, world: World, found: Any) -> None:
        with rolled_back():
            self.store(world, found)

    def run(self, world: World, data: bytes) -> bool:
        """Return whether it was accepted."""
        if found := self.accepted(data):
            self.keep(world, found)
        return bool(found)


def require(holds: object, problem: str, *shown: object) -> None:
    if not holds:
        raise AssertionError("\n".join([problem, *map(ascii, shown)]))


def require_storable(value: object) -> None:
    """In PostgreSQL, whichever database is in use."""
    if isinstance(value, str):
        require(not _UNSTORABLE.search(value), "A text holds NUL or a lone surrogate.", value)
    elif isinstance(value, datetime):
        require(1 < value.year < 9999, "A time cannot be shown in every zone.", value)
    elif isinstance(value, list | tuple):
        for part in value:
            require_storable(part)
    elif is_dataclass(value):
        require_storable([getattr(value, field.name) for field in fields(value)])
