"""Pointing every row that refers to one row at another. The relations come from the models themselves."""

from collections.abc import Collection
from typing import Any

from django.db import IntegrityError, models, transaction


def follow(
    model: type[models.Model], old: int, new: int, *, but: Collection[type[models.Model]] = ()
) -> None:
    """A row that would then be there twice, such as a second dismissal by one learner, is deleted."""
    relations: list[Any] = list(model._meta.get_fields(include_hidden=True))
    for relation in relations:
        is_key = relation.auto_created and not relation.concrete and not relation.many_to_many
        if is_key and relation.related_model not in but:
            name = relation.field.attname
            rows = relation.related_model._base_manager.filter(**{name: old})
            if not _updated(rows, {name: new}):
                move_each(rows, **{name: new})


def move_each(rows: models.QuerySet, **values: int) -> None:
    for pk in list(rows.values_list("pk", flat=True)):
        if not _updated(rows.filter(pk=pk), values):
            rows.filter(pk=pk).delete()


def _updated(rows: models.QuerySet, values: dict[str, int]) -> bool:
    try:
        with transaction.atomic():
            rows.update(**values)
    except IntegrityError:
        return False
    return True
