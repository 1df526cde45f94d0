"""The database's tables as they are now, which may be as an earlier version left them."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from crokodil.accounts.models import CATALOGUE_USERNAME
from crokodil.core.commands import refuse_newer_database

Model = type[models.Model]


class Schema:
    def __init__(self) -> None:
        loader = MigrationLoader(connection)
        refuse_newer_database(loader)
        self.migrations = sorted(loader.applied_migrations)
        applied = [key for key in loader.graph.nodes if key in loader.applied_migrations]
        self.is_current = len(applied) == len(loader.graph.nodes)
        registry = apps if self.is_current else loader.graph.make_state(applied).apps
        self.tables: dict[str, Model] = {
            model._meta.db_table: model
            for model in registry.get_models(include_auto_created=True)
            if model._meta.managed and not model._meta.proxy
        }


def fields_of(model: Model) -> list[Any]:
    return [field for field in model._meta.local_fields if field.concrete and not field.generated]


def quoted(names: Iterable[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def holds_data() -> bool:
    """An account or a post, in a database of any version. A site makes the catalogue's account by itself."""
    present = connection.introspection.table_names()
    conditions = {"accounts_user": f"username != '{CATALOGUE_USERNAME}'", "library_post": "TRUE"}
    with connection.cursor() as cursor:
        for table in conditions.keys() & present:
            cursor.execute(f"SELECT 1 FROM {table} WHERE {conditions[table]} LIMIT 1")
            if cursor.fetchone():
                return True
    return False
