"""Reporting progress often enough to serve as a heartbeat, and seldom enough to be read."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

INTERVAL = 1.0

T = TypeVar("T")


class Cancelled(BaseException):
    """Carries what the caller's `progress` raised past the handlers that are meant for bad files."""

    def __init__(self, cause: Exception) -> None:
        self.cause = cause


class Pulse:
    def __init__(self, progress: Callable[[str], None]) -> None:
        self._progress = progress
        self._due = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def say(self, message: str) -> None:
        try:
            self._progress(message)
        except Exception as error:
            raise Cancelled(error) from None
        self._due = time.monotonic() + INTERVAL

    def over(
        self, items: Iterable[T], doing: str, total: int = 0, done: Callable[[], str] | None = None
    ) -> Iterator[T]:
        """`done` tells how far it is where the total is not known."""
        self.say(doing)
        for count, item in enumerate(items):
            if self.is_due:
                extent = f" of {total:,}" if total else f" ({done()})" if done else ""
                self.say(f"{doing}: {count:,}{extent}")
            yield item

    def during(self, work: Callable[[], T], doing: str) -> T:
        """For one long call into a library. Cancelling waits for that call to return."""
        if self.is_due:
            self.say(doing)
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            while not wait([future], INTERVAL).done:
                self.say(doing)
            return future.result()
