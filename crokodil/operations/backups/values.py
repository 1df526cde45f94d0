"""A row as a line of JSON that is the same whichever database it came from."""

import base64
import json
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any

from django.db import models

Decoder = Callable[[Any], Any]

_JSON_NULL = models.Value(None, models.JSONField())


def _encoded(value: object) -> str:
    if isinstance(value, datetime):  # SQLite's have no zone.
        return f"{value.isoformat()}+00:00" if value.tzinfo is None else value.astimezone(UTC).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    raise TypeError(f"A backup has no form for a {type(value).__name__}.")


encode = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, separators=(",", ":"), default=_encoded
).encode


def _document(text: str) -> Any:
    """A JSON column is carried as its text, which tells JSON's null from the database's."""
    return _JSON_NULL if (value := json.loads(text)) is None else value


_DECODERS: dict[type[models.Field], Decoder | None] = {
    models.DateTimeField: datetime.fromisoformat,
    models.DateField: date.fromisoformat,
    models.BinaryField: base64.b64decode,
    models.JSONField: _document,
    **dict.fromkeys([models.BooleanField, models.IntegerField, models.FloatField]),
    **dict.fromkeys([models.CharField, models.TextField, models.FileField]),
}


def decoder(field: models.Field) -> Decoder | None:
    """None if JSON has such values itself. A kind of field that is not listed here is an error."""
    if isinstance(field, models.ForeignKey):
        return decoder(field.target_field)
    for kind, decode in _DECODERS.items():
        if isinstance(field, kind):
            return decode
    raise TypeError(f"A backup has no form for a {type(field).__name__}.")
