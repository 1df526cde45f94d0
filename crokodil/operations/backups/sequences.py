"""The counters that give out ids. Links in an LMS and some rows name ids, so none may come twice."""

from django.db import connection
from django.db.models import Max

from crokodil.operations.backups.schema import Model, quoted


def last_id(model: Model) -> int:
    if (key := model._meta.auto_field) is None:
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(sql, [quoted([model._meta.db_table]), key.column])
        [counted] = cursor.fetchone()
    return int(max(counted or 0, model._base_manager.aggregate(last=Max("pk"))["last"] or 0))


def go_on_after(model: Model, given: int) -> None:
    """A counter is never put back."""
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None or not (last := max(given, last_id(model))):
        return
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(sql, [quoted([table]), key.column, last])
