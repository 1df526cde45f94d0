"""Log records as text or JSON, without what users typed and without secrets.

An address can hold a search or a token, so a request is named by its route. An error's message can quote
anything, so only its type and its place are told, unless it is about an outage.
"""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from crokodil.core.outages import cause_of_outage


def route_of(request: Any) -> str:
    """The pattern that an address matched, such as `/rounds/<int:pk>/`."""
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match else "other"


def _kind(error: BaseException) -> str:
    return f"{type(error).__module__}.{type(error).__name__}".removeprefix("builtins.")


class Text(logging.Formatter):
    def __init__(self, *, quotes: bool = False) -> None:
        """`quotes` lets the messages of all errors through, for debugging."""
        super().__init__()
        self._quotes = quotes

    def format(self, record: logging.LogRecord) -> str:
        head = f"{self.formatTime(record)} {record.levelname} {record.name}: {self.message(record)}"
        return "\n".join([head, *self.trace(record)])

    def message(self, record: logging.LogRecord) -> str:
        if record.name == "django.request":
            return f"A request for {route_of(getattr(record, 'request', None))} failed."
        if record.name.startswith("django.security."):  # The logger's name says why.
            return f"A request for {route_of(getattr(record, 'request', None))} was refused."
        if isinstance(record.args, dict) and "exc" in record.args:  # Celery's.
            return f"The task {record.args.get('name')} failed."
        return record.getMessage()

    def trace(self, record: logging.LogRecord) -> list[str]:
        """Innermost last. An outage would fill the log with frames that say nothing."""
        if not record.exc_info or (error := record.exc_info[1]) is None:
            return []
        if self._quotes:
            return "".join(traceback.format_exception(error)).splitlines()
        if cause := cause_of_outage(error):
            return [f"{_kind(cause)}: " + str(cause).partition("\n")[0]]
        frames = traceback.extract_tb(error.__traceback__)
        return [
            "Traceback:",
            *(f"  {each.filename}:{each.lineno} in {each.name}" for each in frames),
            _kind(error),
        ]


class Json(Text):
    """One object a line. A record's `facts` become keys of it."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": self.message(record),
            **getattr(record, "facts", {}),
        }
        return json.dumps(entry | ({"error": trace} if (trace := self.trace(record)) else {}))
