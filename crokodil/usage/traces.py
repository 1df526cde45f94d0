"""Many events at once, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db import models
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from crokodil.usage.models import Event
from recommender.explore import LIKED_FROM
from recommender.sparse import ABSENT, Ints
from recommender.usage.sessions import Log, changes, sittings

Mask = NDArray[np.bool_]

_NULLABLE = ("activity", "resource", "post", "value")
_CODES = {action: code for code, action in enumerate(Event.Action)}
_ROW = np.dtype([("action", np.int16), *((name, np.int64) for name in ("id", "user", "second", *_NULLABLE))])


class _Seconds(models.Func):
    """Since 1970. Making a datetime of each would take longer than all the rest."""

    output_field = models.BigIntegerField()
    template = "FLOOR(DATE_PART('epoch', %(expressions)s))::bigint"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "CAST((JULIANDAY(%(expressions)s) - 2440587.5) * 86400 + 0.0005 AS INTEGER)"
        return self.as_sql(compiler, connection, template=template)


class _Joined(models.Aggregate):
    """A column of whole numbers as one text, which is read twice as fast as its rows."""

    output_field = models.TextField()
    template = "STRING_AGG((%(expressions)s)::text, ',')"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s)")


def read(events: models.QuerySet[Event]) -> np.ndarray:
    codes = (models.When(action=action, then=code) for action, code in _CODES.items())
    columns = {"action": models.Case(*codes), "id": "pk", "user": "user", "second": _Seconds("at")}
    columns |= {name: Coalesce(name, ABSENT, output_field=models.BigIntegerField()) for name in _NULLABLE}
    texts = events.aggregate(**{f"all_{name}": _Joined(column) for name, column in columns.items()}).values()
    arrays = [np.fromstring(text or "", np.int64, sep=",") for text in texts]
    rows = np.empty(len(arrays[0]), _ROW)
    for name, values in zip(columns, arrays, strict=True):
        rows[name] = values
    return rows


def did(rows: np.ndarray, *actions: Event.Action) -> Mask:
    return np.isin(rows["action"], [_CODES[action] for action in actions], kind="table")


@dataclass(frozen=True, eq=False)
class Trace:
    """Events by user and time. What an event lacks is ABSENT."""

    rows: np.ndarray
    sittings: Ints
    """For each event, the number of its sitting."""

    @classmethod
    def of(cls, rows: np.ndarray) -> "Trace":
        """From what `read` gives."""
        by_id = np.argsort(rows["id"])  # Within a second, or a log's minute, only that tells the order.
        order, numbers = sittings(Log(*(rows[name][by_id] for name in ("user", "resource", "second"))))
        return cls(rows.take(by_id[order]), numbers)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> Ints:
        return self.rows[column]

    def where(self, chosen: np.ndarray | slice) -> "Trace":
        return Trace(self.rows[chosen], self.sittings[chosen])

    def did(self, *actions: Event.Action) -> Mask:
        return did(self.rows, *actions)

    @cached_property
    def is_like(self) -> Mask:
        return self.did(Event.Action.RATE) & (self["value"] >= LIKED_FROM)

    @cached_property
    def is_success(self) -> Mask:
        return self.did(Event.Action.SAVE) | self.is_like

    def log(self) -> Log:
        """Opening and saving are uses of a resource. The rest only keeps a sitting going."""
        is_use = self.did(Event.Action.OPEN, Event.Action.SAVE)
        return Log(self["user"], np.where(is_use, self["resource"], ABSENT), self["second"])

    def by_user(self) -> Iterator["Trace"]:
        return self._split(self["user"])

    def by_sitting(self) -> Iterator["Trace"]:
        return self._split(self.sittings)

    def _split(self, keys: Ints) -> Iterator["Trace"]:
        starts = np.flatnonzero(changes(keys)).tolist()
        return map(self.where, map(slice, starts, [*starts[1:], len(self)]))
