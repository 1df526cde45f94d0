"""From the tables into an archive, a few rows at a time."""

from zipfile import ZipFile

from django.db import connection

from crokodil.operations.backups import sequences, values
from crokodil.operations.backups.archive import TABLE
from crokodil.operations.backups.manifest import Table
from crokodil.operations.backups.schema import Model, Schema, fields_of, quoted

_AT_ONCE = 100  # A row may hold a text of a million characters.


def dump(schema: Schema, archive: ZipFile) -> dict[str, Table]:
    return {name: _dump(model, archive) for name, model in sorted(schema.tables.items())}


def _dump(model: Model, archive: ZipFile) -> Table:
    name, columns, count = model._meta.db_table, [field.column for field in fields_of(model)], 0
    # SQLite would take the bare name of a column that it does not have for a string.
    selected = ", ".join(f"t.{quoted([column])}" for column in columns)
    order = quoted(str(field.column) for field in model._meta.pk_fields)
    with (
        archive.open(TABLE.format(name), "w", force_zip64=True) as member,
        connection.chunked_cursor() as cursor,
    ):
        cursor.execute(f"SELECT {selected} FROM {quoted([name])} t ORDER BY {order}")
        while rows := cursor.fetchmany(_AT_ONCE):
            member.write("\n".join([*map(values.encode, rows), ""]).encode())
            count += len(rows)
    return Table(columns, count, sequences.last_id(model))
