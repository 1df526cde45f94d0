"""Subqueries whose SQL is made once."""

from collections.abc import Callable
from functools import cache, wraps

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

_PLACEHOLDER = 2**62 + 1


def compiled_once(build: Callable[[int], QuerySet]) -> Callable[[int], RawSQL]:
    """For a function from an id to a subquery whose shape does not depend on that id.

    The ORM copies a nested query at every level, which for the visibility rules takes longer than
    running them, and a page uses them many times.
    """

    @cache
    def compiled() -> tuple[str, tuple[object, ...]]:
        return build(_PLACEHOLDER).query.sql_with_params()

    @wraps(build)
    def subquery(pk: int) -> RawSQL:
        sql, parameters = compiled()
        return RawSQL(sql, [pk if value == _PLACEHOLDER else value for value in parameters])

    return subquery
