"""Subqueries that stay quick on a large site."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import In

_PLACEHOLDER = 2**62 + 1


def compiled_once(build: Callable[[int], QuerySet]) -> Callable[[int], RawSQL]:
    """For a function from an id to a subquery whose shape does not depend on that id.

    The ORM copies a nested query at every level, which for the visibility rules takes longer than
    running them, and a page uses them many times.
    """

    @cache
    def compiled(_vendor: str) -> tuple[str, tuple[object, ...]]:
        """During a restore, SQLite stands in for the site's database, whose SQL differs."""
        return build(_PLACEHOLDER).query.sql_with_params()

    @wraps(build)
    def subquery(pk: int) -> RawSQL:
        sql, parameters = compiled(connection.vendor)
        return RawSQL(sql, [pk if value == _PLACEHOLDER else value for value in parameters])

    return subquery


class _OneOf(In):
    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        (column, parameters), (ids, theirs) = (
            self.process_lhs(compiler, connection),
            compiler.compile(self.rhs),
        )
        ranges = f"SELECT COALESCE(range_agg(int8range(id, id, '[]')), '{{}}') FROM {ids} ids(id)"
        return f"{column} <@ ({ranges})", [*parameters, *theirs]


def one_of(field: str, ids: RawSQL | QuerySet) -> Q:
    """`field__in=ids`, for use after NOT or beside OR, where it cannot become a join.

    PostgreSQL reckons that it would run such a subquery again for each row that it looks up, and so rather
    reads the whole table. Here the ids become one value, which it knows to compute once.
    """
    return Q(_OneOf(F(field), ids))
