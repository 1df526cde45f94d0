"""The backups that a site makes of itself before a step that cannot be taken back."""

import re
import secrets
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.utils import timezone

from crokodil.core.commands import Progress
from crokodil.operations.backups.saving import back_up

KEPT_FOR = timedelta(days=30)
SCRATCH = "restoring-"
"""Begins the name of a restore's folder in the data folder, which stays only if that is killed."""
_TIME = "%Y%m%d-%H%M%S"
_NAME = re.compile(r"before-(?:upgrade|restore)-(\d{8}-\d{6})-[0-9a-f]{4}\.zip(\.\w+\.part)?")


def folder() -> Path:
    return Path(settings.DATA_DIR, "backups")


def keep(before: Literal["upgrade", "restore"], progress: Progress) -> Path:
    folder().mkdir(mode=0o700, exist_ok=True)
    path = folder() / f"before-{before}-{timezone.now():{_TIME}}-{secrets.token_hex(2)}.zip"
    back_up(path, progress)
    return path


def remove_expired() -> None:
    """They also hold the data of people who were erased since. A file of another name is left alone."""
    expired = timezone.now() - KEPT_FOR
    for path in Path(settings.DATA_DIR).glob(f"{SCRATCH}*"):
        with suppress(OSError):
            if path.stat().st_mtime < expired.timestamp():
                shutil.rmtree(path)
    for path in folder().glob("before-*"):
        if named := _NAME.fullmatch(path.name):
            with suppress(ValueError):
                if datetime.strptime(named[1], _TIME).replace(tzinfo=UTC) < expired:
                    path.unlink(missing_ok=True)
