"""The rows that posts share: resources and tags, made when they are first needed.

An id is a hash of the row, and the row is found by it. Counted ids would show who saves a link
that somebody else had privately saved it before. Where a hash is taken, the row has its next one.
Only an erasure deletes these rows; if one had been in another's way, that resource may then be made twice.
It also leaves resources without their keys, which they get back when their links are saved again.
"""

import hashlib
import itertools
from collections.abc import Iterable
from typing import Any

from crokodil.core import bulk
from crokodil.library.models import Resource, Tag

Row = tuple[str, ...]

FORGOTTEN = ""
"""The key of a resource whose only post was erased, and which other people's ratings still name."""

_ID_DIGITS = 11  # Hexadecimal ones. JavaScript can hold such a number.


def resource_at(key: str) -> int | None:
    """The id of the resource with this match key, or of the one that it was merged into, if there is one."""
    for attempt in itertools.count():
        pk = hashed_id(attempt, (key,))
        stored = Resource.objects.filter(pk=pk).first()
        if stored is None or stored.key == key:
            break
    return (stored.merged_into_id or pk) if stored else None


def resources_for(keys: Iterable[str]) -> dict[str, int]:
    """Keys whose resources were merged give the same id."""
    ids = _ensure(Resource, ("key",), set(zip(keys)))
    merged = survivors_of(ids.values())
    return {key: merged.get(pk, pk) for (key,), pk in ids.items()}


def survivors_of(resources: Iterable[int]) -> dict[int, int]:
    """For those of them that were merged, the resource that stands for each."""
    merged = Resource.objects.filter(merged_into__isnull=False, id__among=resources)
    return dict(merged.values_list("pk", "merged_into"))


def tags_for(identities: Iterable[Row]) -> dict[Row, int]:
    """By caseless label and type."""
    return _ensure(Tag, ("key", "type"), set(identities))


def _ensure(model: type[Resource | Tag], fields: Row, rows: set[Row]) -> dict[Row, int]:
    ids: dict[Row, int] = {}
    attempts = itertools.count()
    while unplaced := rows - ids.keys():
        attempt = next(attempts)
        # In order, or two writers could deadlock.
        tried: list[Any] = sorted((hashed_id(attempt, row), *row) for row in unplaced)
        if bulk.insert_missing(model, ("id", *fields), tried) < len(tried):
            stored = set(model.objects.filter(id__among=[row[0] for row in tried]).values_list("id", *fields))
            forgotten = [row for row in tried if (row[0], FORGOTTEN) in stored]
            bulk.update(model, (*fields, "id"), ((*row, pk) for pk, *row in forgotten))
            tried = [*stored.intersection(tried), *forgotten]
        ids.update((tuple(row), pk) for pk, *row in tried)
    return ids


def hashed_id(attempt: int, row: Row) -> int:
    """The id of a resource's key, or of a tag's key and type, if so many earlier ones were taken."""
    return 1 + int(hashlib.sha256(f"{attempt}:{':'.join(row)}".encode()).hexdigest()[:_ID_DIGITS], 16)
