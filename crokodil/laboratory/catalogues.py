"""A catalogue file as texts to compare."""

import re
from pathlib import Path
from typing import NamedTuple

from django.core.exceptions import ValidationError

from crokodil.core.text import decode, one_line, paragraphs
from crokodil.exchange.formats.json_values import Record, parse
from crokodil.exchange.values import unpack


class Text(NamedTuple):
    id: str
    """Its `id`, or else its `url`."""
    title: str
    text: str
    record: Record


def read_catalogue(path: Path) -> list[Text]:
    texts: dict[str, Text] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", decode(unpack(path.read_bytes()))), 1):
        try:
            if line.strip() and texts.setdefault((text := _text(line)).id, text) is not text:
                raise ValidationError(f"The id “{text.id}” is there twice.")
        except ValidationError as error:
            raise ValidationError(f"{path.name}, line {number}: {' '.join(error.messages)}") from None
    if not texts:
        raise ValidationError(f"{path.name} is empty.")
    return list(texts.values())


def _text(line: str) -> Text:
    record = Record(parse(line))
    if not (id := one_line(record.text("id")) or one_line(record.text("url"))):
        raise ValidationError("It has neither an “id” nor a “url”.")
    return Text(id, one_line(record.text("title")), paragraphs(record.text("text")), record)
