"""Reading JSON whose shape is not to be trusted."""

import json
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.library.tags import TypedTag, parse_tags


def parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValidationError(_("This is not valid JSON: %s.") % error) from None


class Record:
    """A JSON object. Keys are read without regard to case, and null is the same as absent."""

    def __init__(self, value: Any) -> None:
        if not isinstance(value, dict):
            raise ValidationError(_("This is not a JSON object."))
        self._fields = {key.strip().lower(): item for key, item in value.items() if item is not None}

    def get(self, key: str) -> Any:
        return self._fields.get(key)

    def text(self, key: str) -> str:
        return as_text(self._fields.get(key, ""), key)

    def items(self, key: str) -> list[Any]:
        return as_list(self._fields.get(key, []), key)

    def tags(self) -> list[TypedTag]:
        """Objects with a label and a type, strings as they are typed, or one string of them."""
        if isinstance(self.get("tags"), str):
            return list(parse_tags(self.text("tags")))
        return [_tag(tag) for tag in self.items("tags")]


def as_text(value: Any, key: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValidationError(_("“%s” must be text.") % key)
    return str(value)


def as_list(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise ValidationError(_("“%s” must be a list.") % key)
    return value


def as_names(value: Any, key: str) -> list[str]:
    return [as_text(name, key) for name in as_list(value, key)]


def _tag(value: Any) -> TypedTag:
    if isinstance(value, dict):
        tag = Record(value)
        return TypedTag.of(tag.text("label"), tag.text("type").strip().lower() or "topic")
    return TypedTag.parse(as_text(value, "tags"))
