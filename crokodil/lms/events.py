"""Storing events that happened elsewhere, each only once."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from crokodil.accounts.models import Group
from crokodil.core import bulk
from crokodil.usage.models import Event


class Happening(NamedTuple):
    user: int
    action: str
    at: datetime
    resource: int | None
    activity: int | None
    text: str
    fingerprint: int


def fingerprint(*parts: object) -> int:
    digest = hashlib.blake2b(" ".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def store(group: Group, happenings: Iterable[Happening], imported_at: datetime) -> int:
    rows = ((*happening, group.pk, imported_at) for happening in happenings)
    return bulk.insert_missing(Event, (*Happening._fields, "group", "imported_at"), rows)
