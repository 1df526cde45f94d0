"""Marks the search entries of public posts. PostgreSQL gets an index of those, for common words."""

from typing import Any

from django.db import migrations


def on_postgresql(statement: str) -> Any:
    return lambda apps, editor: editor.connection.vendor == "postgresql" and editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("library", "0005_rulings")]

    operations = [
        migrations.RunSQL(
            "UPDATE library_searchentry SET marks = '~for~everyone ' || marks"
            " WHERE post_id IN (SELECT id FROM library_post WHERE 'everyone' IN (audience, held_audience))",
            "UPDATE library_searchentry SET marks = replace(marks, '~for~everyone ', '')",
        ),
        migrations.RunPython(
            on_postgresql(
                "CREATE INDEX public_entries ON library_searchentry (post_id) WHERE terms @@ '~for~everyone'::tsquery"
            ),
            on_postgresql("DROP INDEX public_entries"),
        ),
    ]
