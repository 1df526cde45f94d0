"""Kombu's filesystem transport, with messages that appear whole.

The stock channel writes a message where workers are polling, so one can read it half-written
and crash. This one writes it elsewhere and renames it into place.
"""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps

_LONGEST_WAIT = 0.25


class Channel(filesystem.Channel):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        Path(self.data_folder_out).mkdir(exist_ok=True)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.draft")
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)  # On a full disk, each attempt would leave one.


class Transport(filesystem.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        """A worker notices that it should stop only between two calls, so keep each short."""
        super().drain_events(connection, min(timeout or _LONGEST_WAIT, _LONGEST_WAIT))
