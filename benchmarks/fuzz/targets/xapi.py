"""The body of a request to the record store becomes events."""

import io
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from rest_framework.exceptions import ParseError

from benchmarks.fuzz.contract import Target, require, require_storable
from benchmarks.fuzz.world import World
from crokodil.api.media import JSONParser
from crokodil.lms.xapi.receiving import receive
from crokodil.lms.xapi.statements import read_statements


def read(data: bytes) -> list[Any]:
    try:
        body = JSONParser().parse(io.BytesIO(data))
    except RecursionError:  # The API refuses it as nested too deeply.
        return []
    batch = body if isinstance(body, list) else [body]
    require_storable(read_statements(batch, timezone.now()))
    return batch


def store(world: World, batch: list[Any]) -> None:
    receive(world.key, batch)
    require(not world.group.events.filter(at__gt=timezone.now()).exists(), "An event is in the future.")


TARGET = Target(read, store, (ValidationError, ParseError))
