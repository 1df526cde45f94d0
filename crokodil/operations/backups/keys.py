"""The secret key. Sessions, links placed in an LMS and the identities of xAPI learners depend on it."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.utils.crypto import salted_hmac

from crokodil.operations.backups.archive import KEY
from crokodil.operations.backups.manifest import Manifest

_AT_STAKE = "or people are signed out, links in an LMS stop working and xAPI learners count as new"


def fingerprint() -> str:
    return salted_hmac("crokodil.operations.backups", "", algorithm="sha256").hexdigest()[:16]


def copy_into(archive: ZipFile) -> bool:
    """A key that is set in the environment is kept by whoever set it."""
    if is_stored := _is_stored():
        archive.writestr(KEY, settings.SECRET_KEY)
    return is_stored


@contextmanager
def adding(archive: ZipFile, manifest: Manifest) -> Iterator[Callable[[], object]]:
    """Write it beside its place, and give the function that puts it there."""
    if not manifest.has_key:
        yield lambda: None
        return
    handle, draft = tempfile.mkstemp(dir=settings.DATA_DIR)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(archive.read(KEY))
            file.flush()
            os.fsync(file.fileno())
        yield lambda: Path(draft).replace(_path())
    finally:
        Path(draft).unlink(missing_ok=True)


def advice(manifest: Manifest) -> str:
    """What is left to do for the site to use the key that the backup was made under."""
    if manifest.key_fingerprint == fingerprint():
        return ""
    if not manifest.has_key:
        return f"Set CROKODIL_SECRET_KEY as it was on the site that was backed up, {_AT_STAKE}."
    if os.environ.get("CROKODIL_SECRET_KEY"):
        return f"Unset CROKODIL_SECRET_KEY or set it to the key in {_path()}, {_AT_STAKE}."
    return ""


def _is_stored() -> bool:
    return _path().is_file() and _path().read_text().strip() == settings.SECRET_KEY


def _path() -> Path:
    return Path(settings.DATA_DIR, "secret_key")
