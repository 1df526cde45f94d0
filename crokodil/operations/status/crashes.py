"""Which error last broke a task off, and where. Its message is left to the log: it may quote a user."""

import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.core.cache import cache

_PACKAGES = Path(__file__).parents[3]
_OURS = tuple(str(_PACKAGES / name) for name in ("crokodil", "recommender"))
_FOR_A_JOB = 30 * 24 * 3600
_FOR_REGULAR_WORK = 180  # It runs again sooner, so it is forgotten once it works.


def record(task: str, args: Sequence[object], error: BaseException) -> None:
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(_OURS)
    ]
    crash = type(error).__name__
    if frames:
        crash += f", {Path(frames[-1].filename).relative_to(_PACKAGES).as_posix()}:{frames[-1].lineno}"
    with suppress(Exception):  # The cache may be what has failed.
        cache.set(_key(task, args), crash, _FOR_A_JOB if _job(args) else _FOR_REGULAR_WORK)


def last(task: str, *args: object) -> str:
    return str(cache.get(_key(task, args), ""))


def _key(task: str, args: Sequence[object]) -> str:
    return ":".join(["crash", task, *_job(args)])


def _job(args: Sequence[object]) -> list[str]:
    """Its id. Regular work has none, or is given a list."""
    return [str(first) for first in args[:1] if not isinstance(first, list)]
