"""Many events at once, as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db import connection, models
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from crokodil.usage.models import Event
from recommender.explore import LIKED_FROM
from recommender.sparse import ABSENT, Ints
from recommender.usage.sessions import Log, changes, sittings

Mask = NDArray[np.bool_]

_NULLABLE = ("activity", "resource", "value")
_ROW = np.dtype([("action", "U6"), *((name, np.int64) for name in ("id", "user", "second", *_NULLABLE))])


class _Seconds(models.Func):
    """Since 1970. Making a datetime of each would take longer than all the rest."""

    output_field = models.BigIntegerField()
    template = "FLOOR(DATE_PART('epoch', %(expressions)s))::bigint"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "CAST((JULIANDAY(%(expressions)s) - 2440587.5) * 86400 + 0.0005 AS INTEGER)"
        return self.as_sql(compiler, connection, template=template)


@dataclass(frozen=True, eq=False)
class Trace:
    """Events by user and time. What an event lacks is ABSENT."""

    rows: np.ndarray
    sittings: Ints
    """For each event, the number of its sitting."""

    @classmethod
    def of(cls, events: models.QuerySet[Event]) -> "Trace":
        filled = (Coalesce(name, ABSENT, output_field=models.BigIntegerField()) for name in _NULLABLE)
        query = events.order_by().values_list("action", "pk", "user", _Seconds("at"), *filled).query
        with connection.cursor() as cursor:
            cursor.execute(*query.sql_with_params())
            rows = np.fromiter(cursor.cursor, _ROW)
        by_id = np.argsort(rows["id"])  # Within a second, or a log's minute, only that tells the order.
        order, numbers = sittings(Log(*(rows[name][by_id] for name in ("user", "resource", "second"))))
        return cls(rows[by_id[order]], numbers)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> Ints:
        return self.rows[column]

    def where(self, chosen: np.ndarray | slice) -> "Trace":
        return Trace(self.rows[chosen], self.sittings[chosen])

    def did(self, *actions: Event.Action) -> Mask:
        return np.isin(self.rows["action"], [action.value for action in actions])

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
