"""Removing a wrong concept, and taking that back. It outlasts every later reading of the text."""

from django.db import transaction

from crokodil.knowledge.models import Removal, Services, Study


@transaction.atomic
def remove_concept(title: str, *, resource: int | None = None) -> None:
    if Removal.objects.get_or_create(title=title, resource_id=resource)[1]:  # type: ignore[misc]
        _outdate(resource)


@transaction.atomic
def restore_concept(title: str, *, resource: int | None = None) -> None:
    if Removal.objects.filter(title=title, resource=resource).delete()[0]:
        _outdate(resource)


def _outdate(resource: int | None) -> None:
    services = Services.locked()
    if resource is None:
        Services.objects.update(generation=services.generation + 1)
    else:
        Study.objects.filter(post__resource=resource).update(generation=0)
