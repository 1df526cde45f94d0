"""Each database's own index over `SearchEntry`. Neither splits or folds words: the terms come ready."""

from typing import Any

from django.db import migrations

COLUMNS = "title, tags, notes, marks, body"
NEW, OLD = (", ".join(f"{row}.{column}" for column in COLUMNS.split(", ")) for row in ("new", "old"))
ADD = f"INSERT INTO library_searchindex (rowid, {COLUMNS}) VALUES (new.post_id, {NEW});"
REMOVE = (
    f"INSERT INTO library_searchindex (library_searchindex, rowid, {COLUMNS})"
    f" VALUES ('delete', old.post_id, {OLD});"
)
CHANGED = f"({OLD}) != ({NEW})"

CREATE = {
    "sqlite": [
        f"""CREATE VIRTUAL TABLE library_searchindex USING fts5(
            {COLUMNS}, content=library_searchentry, content_rowid=post_id,
            columnsize=0, tokenize="ascii tokenchars '~+#_'"
        )""",
        f"CREATE TRIGGER search_insert AFTER INSERT ON library_searchentry BEGIN {ADD} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON library_searchentry BEGIN {REMOVE} END",
        f"CREATE TRIGGER search_update AFTER UPDATE ON library_searchentry WHEN {CHANGED} BEGIN {REMOVE} {ADD} END",
    ],
    # A caret before a term says that it is in the title or a tag.
    "postgresql": [
        """ALTER TABLE library_searchentry ADD terms tsvector GENERATED ALWAYS AS (
            array_to_tsvector(array_remove(array_remove(array_remove(string_to_array(
                marks || ' ' || notes || ' ' || body || replace(' ' || title || ' ' || tags, ' ', ' ^'), ' '
            ), ''), '~'), '^~'))
        ) STORED""",
        "CREATE INDEX library_searchindex ON library_searchentry USING gin (terms)",
    ],
}
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER search_{event}" for event in ("insert", "delete", "update")),
        "DROP TABLE library_searchindex",
    ],
    "postgresql": ["ALTER TABLE library_searchentry DROP terms"],
}


def running(statements: dict[str, list[str]]) -> Any:
    def run(apps: Any, editor: Any) -> None:
        for statement in statements[editor.connection.vendor]:
            editor.execute(statement)

    return run


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]

    operations = [migrations.RunPython(running(CREATE), running(DROP))]
