"""Reading a log in a child process, which has limits on its time and memory."""

import io
import threading
from collections.abc import Iterable
from pathlib import Path

from crokodil.exchange.reading import read_isolated
from crokodil.exchange.values import check_size
from crokodil.lms.moodle.log import Log
from crokodil.lms.moodle.reader import read_log


def read_log_file(path: Path, called_off: threading.Event | None = None) -> Log:
    check_size(path.stat().st_size)
    return Log.load(io.BytesIO(b"".join(read_isolated(_read_here, path, called_off))))


def _read_here(path: Path) -> Iterable[bytes]:
    dumped = io.BytesIO()
    read_log(path.read_bytes()).dump(dumped)
    dumped.seek(0)
    return dumped
