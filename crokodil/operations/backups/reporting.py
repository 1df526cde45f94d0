"""How a backup or a restore tells of its failure, and how it is stopped."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import CommandError


class BackupError(Exception):
    """Its message is one line for whoever runs the site."""


class DamagedError(BackupError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"The backup is damaged: {' '.join(str(cause).split()).rstrip('.')}.")


@contextmanager
def as_a_command() -> Iterator[None]:
    """Being told to stop unwinds the work as Ctrl-C does, so that nothing half-made stays."""
    try:
        with _handling(signal.SIGTERM, signal.default_int_handler):
            yield
    except KeyboardInterrupt:
        raise CommandError("Interrupted.") from None
    except BackupError as error:
        raise CommandError(error) from error


@contextmanager
def uninterrupted() -> Iterator[None]:
    with _handling(signal.SIGTERM, signal.SIG_IGN), _handling(signal.SIGINT, signal.SIG_IGN):
        yield


@contextmanager
def _handling(number: signal.Signals, handler: Any) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    before = signal.signal(number, handler) if is_main else None
    try:
        yield
    finally:
        if before is not None:
            signal.signal(number, before)
