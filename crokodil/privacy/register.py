"""The register of erased accounts, by which a restore knows whom to erase again.

An entry is an empty stored file, so that it outlives the database. Its name is a hash of the account's id and
the microsecond at which it was made. That says nothing about a person, and fits no other account with the id.
"""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from crokodil.accounts.models import User

FOLDER = "erased"


def enter(user: User) -> None:
    """Register an account whose closing has been committed."""
    if not default_storage.exists(name := _entry(user.pk, user.date_joined)):
        default_storage.save(name, ContentFile(b""))


def entries() -> set[str]:
    """Return the names of the register's stored files."""
    with suppress(FileNotFoundError):
        return {f"{FOLDER}/{name}" for name in default_storage.listdir(FOLDER)[1]}
    return set()


def revived() -> list[User]:
    """Return the accounts that are open although they were erased."""
    erased, accounts = entries(), User.objects.people().values_list("pk", "date_joined")
    ids = [pk for pk, joined in accounts.iterator() if _entry(pk, joined) in erased]
    return list(User.objects.filter(id__among=ids).order_by("is_teacher", "pk"))


def _entry(pk: int, joined: datetime) -> str:
    identity = f"{pk} {joined.astimezone(UTC).isoformat()}"
    return f"{FOLDER}/{hashlib.sha256(identity.encode()).hexdigest()[:32]}"
