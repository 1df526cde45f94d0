"""From an archive into the tables, in place of their rows. The caller holds the transaction."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from zipfile import ZipFile

from django.core.management.color import no_style
from django.db import DatabaseError, connection

from crokodil.core import bulk
from crokodil.core.commands import Progress, cause_of
from crokodil.operations.backups import sequences, values
from crokodil.operations.backups.archive import CHUNK, TABLE
from crokodil.operations.backups.manifest import Table
from crokodil.operations.backups.reporting import BackupError, DamagedError
from crokodil.operations.backups.schema import Model, Schema, fields_of

_CONTENT_TYPES, _SEARCH_ENTRIES = "django_content_type", "library_searchentry"
_WORTH_TELLING = 50_000


@dataclass(frozen=True)
class Rows:
    """The tables in an archive."""

    archive: ZipFile
    tables: dict[str, Table]

    def batches(self, name: str) -> Iterator[list[list[Any]]]:
        table, count = self.tables[name], 0
        with self.archive.open(TABLE.format(name)) as member:
            buffered = io.BufferedReader(member, CHUNK)  # type: ignore[type-var]
            while lines := buffered.readlines(CHUNK):
                rows = json.loads(b"[%s]" % b",".join(lines))
                if any(type(row) is not list or len(row) != len(table.columns) for row in rows):
                    raise DamagedError(f"a row of {name} does not fit its columns")
                count += len(rows)
                yield rows
        if count != table.rows:
            raise DamagedError(f"{name} has {count} rows, not {table.rows}")


def load(rows: Rows, schema: Schema, progress: Progress) -> None:
    _check_fit(rows, schema)
    replaced = {name: model for name, model in schema.tables.items() if name != _CONTENT_TYPES}
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), list(replaced)):
            cursor.execute(statement)
    name = _CONTENT_TYPES
    try:
        content_types = _content_types(rows, schema.tables[name]) if name in schema.tables else {}
        for name, model in replaced.items():
            if rows.tables[name].rows >= _WORTH_TELLING:
                progress(f"  {name}: {rows.tables[name].rows:,} rows")
            _load(rows, model, content_types)
    except DatabaseError as error:
        raise BackupError(f"The database did not take the rows of {name}: {cause_of(error)}") from error
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise DamagedError(f"{name} holds a value that does not fit ({error})") from error


def _check_fit(rows: Rows, schema: Schema) -> None:
    stated = {name: sorted(table.columns) for name, table in rows.tables.items()}
    needed = {name: sorted(each.column for each in fields_of(model)) for name, model in schema.tables.items()}
    for name in sorted(stated.keys() | needed.keys()):
        if stated.get(name) != needed.get(name):
            raise DamagedError(f"{name} is not as its migrations make it")


def _content_types(rows: Rows, model: Model) -> dict[int, int]:
    """The site's id for each of the backup's. The site keeps its own, since running processes cache them."""
    columns, ids = rows.tables[_CONTENT_TYPES].columns, {}
    for batch in rows.batches(_CONTENT_TYPES):
        for row in batch:
            fields = dict(zip(columns, row, strict=True))
            theirs = fields.pop("id")
            ids[theirs] = model._base_manager.get_or_create(**fields)[0].pk
    return ids


def _load(rows: Rows, model: Model, content_types: dict[int, int]) -> None:
    name = model._meta.db_table
    by_column = {field.column: field for field in fields_of(model)}
    fields = [by_column[column] for column in rows.tables[name].columns]
    decoders = [(at, decode) for at, each in enumerate(fields) if (decode := _decoder(each, content_types))]
    for batch in rows.batches(name):
        for at, decode in decoders:
            for row in batch:
                if row[at] is not None:
                    row[at] = decode(row[at])
        bulk.insert(model, [each.name for each in fields], batch, chunk=500 if name == _SEARCH_ENTRIES else 1)
    sequences.go_on_after(model, rows.tables[name].last_id)


def _decoder(field: Any, content_types: dict[int, int]) -> values.Decoder | None:
    if field.is_relation and field.related_model._meta.db_table == _CONTENT_TYPES:
        return content_types.__getitem__
    return values.decoder(field)
