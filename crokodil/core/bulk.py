"""Many rows at once, as tuples. The ORM spends more time on a value than the database does."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models.base import ModelState

Model = TypeVar("Model", bound=models.Model)
Row = Sequence[Any]

_FEW = 20  # Fewer rows go in one plain statement.


@models.CharField.register_lookup
@models.IntegerField.register_lookup
class Among(models.Lookup):
    """`__in` for any number of plain strings or integers, which it sends as one value."""

    lookup_name = "among"
    prepare_rhs = False

    def __init__(self, lhs: Any, rhs: Iterable[str | int]) -> None:
        super().__init__(lhs, _Values(rhs))

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, json.dumps(self.rhs.values)]

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", [*parameters, _array(self.rhs.values)]


class _Values:
    """Hides a list from the ORM, which would look into it."""

    def __init__(self, values: Iterable[str | int]) -> None:
        self.values = list(values)


def maker(blank: Model) -> Callable[..., Model]:
    """Makes unsaved rows like `blank` but for the attributes given, five times as fast as its class does."""

    def make(**attributes: Any) -> Model:
        row = object.__new__(type(blank))
        vars(row).update(vars(blank), _state=ModelState(), **attributes)
        return row

    return make


def _array(values: Sequence[Any]) -> Any:
    """The driver takes microseconds for each item of a list."""
    return (
        f"{{{','.join(map(str, values))}}}" if all(type(value) is int for value in values) else list(values)
    )


def insert(model: type[models.Model], names: Sequence[str], rows: Iterable[Row], *, chunk: int = 100) -> None:
    """SQLite gets `chunk` rows at a time. After each, it stores its last id and flushes a full-text index."""
    table = _Table(model, names, rows)
    if not table.rows:
        return
    first = list(islice(table.rows, _FEW))
    rows = chain(first, table.rows)
    with table.database.cursor() as cursor, table.database.wrap_database_errors:
        if len(first) < _FEW:
            cursor.execute(table.insertion(len(first)), _flat(first))
        elif table.database.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:  # The server works on some while the next are made.
                    copy.write_row(row)
        else:
            for size, chunks in groupby(iter(lambda: list(islice(rows, chunk)), []), key=len):
                values: Any = map(_flat, chunks)
                cursor.executemany(table.insertion(size), values)


def _flat(rows: Iterable[Row]) -> list[Any]:
    return list(chain.from_iterable(rows))


def insert_missing(model: type[models.Model], names: Sequence[str], rows: Iterable[Row]) -> int:
    """Leave out the rows that would break a unique constraint, and return how many were stored."""
    table = _Table(model, names, rows)
    if not table.rows:
        return 0
    with table.database.cursor() as cursor:
        if table.database.vendor == "postgresql":
            arrays = ", ".join(f"%s::{field.cast_db_type(table.database)}[]" for field in table.fields)
            columns = list(map(_array, zip(*table.rows, strict=True)))
            cursor.execute(
                f"INSERT INTO {table} SELECT * FROM unnest({arrays}) ON CONFLICT DO NOTHING", columns
            )
        else:
            cursor.executemany(f"{table.insertion(1)} ON CONFLICT DO NOTHING", table.rows)
        return int(cursor.rowcount)


def update(model: type[models.Model], names: Sequence[str], rows: Iterable[Row]) -> None:
    """The last name is that of the field which tells the row."""
    table = _Table(model, names, rows)
    if table.rows:
        *assigned, key = (f"{column} = %s" for column in table.columns)
        with table.database.cursor() as cursor:
            cursor.executemany(f"UPDATE {table.name} SET {', '.join(assigned)} WHERE {key}", table.rows)


def analyse(*changed: type[models.Model]) -> None:
    """Tell PostgreSQL's planner roughly what these tables hold now. By itself it learns a minute later."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "postgresql":
        tables = ", ".join(database.ops.quote_name(model._meta.db_table) for model in changed)
        with transaction.atomic(), database.cursor() as cursor:
            cursor.execute(f"SET LOCAL default_statistics_target = 10; ANALYZE (SKIP_LOCKED) {tables}")


class _Table:
    """Some of a model's columns, and rows for them as the database takes them: None if there are none."""

    def __init__(self, model: type[models.Model], names: Sequence[str], rows: Iterable[Row]) -> None:
        self.database = connections[DEFAULT_DB_ALIAS]
        self.fields: list[Any] = list(map(model._meta.get_field, names))
        self.name = self.database.ops.quote_name(model._meta.db_table)
        self.columns = [self.database.ops.quote_name(field.column) for field in self.fields]
        rows = iter(rows)
        first = next(rows, None)
        self.rows: Any = None if first is None else self._adapted(chain([first], rows))

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(self.columns)})"

    def insertion(self, rows: int) -> str:
        placeholders = f"({', '.join(['%s'] * len(self.columns))})"
        return f"INSERT INTO {self} VALUES {', '.join([placeholders] * rows)}"

    def _adapted(self, rows: Iterator[Row]) -> Iterator[Row]:
        adapters = [
            (index, adapt) for index, field in enumerate(self.fields) if (adapt := self._adapter(field))
        ]

        def adapted(row: Row) -> Row:
            values = list(row)
            for index, adapt in adapters:
                values[index] = adapt(values[index])
            return values

        return map(adapted, rows) if adapters else rows

    def _adapter(self, field: models.Field) -> Callable[[Any], Any] | None:
        if isinstance(field, models.DateTimeField):
            return cache(self.database.ops.adapt_datetimefield_value)
        if isinstance(field, models.JSONField):
            return partial(field.get_db_prep_save, connection=self.database)
        return None
