"""JSON in, and JSON out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from rest_framework import exceptions, negotiation, parsers
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from crokodil.core.text import storable


class JSONParser(parsers.JSONParser):
    """Refuses text that could be neither stored nor quoted in an error, wherever in the body it is."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = super().parse(stream, media_type, {"encoding": "utf-8"})
        if any(storable(text) != text.strip() for text in texts_in(body)):
            raise exceptions.ParseError("Text may not hold a NUL character or a lone surrogate.")
        return body


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.items() if isinstance(value, dict) else value:
            yield from texts_in(part)


class IgnoreAccept(negotiation.DefaultContentNegotiation):
    """Each address has one format, so that asking for CSV gets the export, or a refusal in JSON."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        first, *_rest = renderers
        return first, first.media_type
