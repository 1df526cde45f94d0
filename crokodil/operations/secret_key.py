"""Keeping a running process on the secret key in the data folder, which a restore may replace."""

from contextlib import suppress

from django.conf import settings

_last_read = settings.SECRET_KEY


def follow() -> None:
    """Take up the stored key if it has changed. A key from the environment stays."""
    global _last_read
    with suppress(OSError):
        stored = settings.SECRET_KEY_FILE and settings.SECRET_KEY_FILE.read_text().strip()
        if stored and stored != _last_read:
            _last_read = settings.SECRET_KEY = stored
