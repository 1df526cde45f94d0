"""Every list is {"results", "next"}. None is counted, so a page costs the same however long the list is."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from rest_framework import exceptions, pagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

T = TypeVar("T")

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000


class _Envelope:
    get_next_link: Callable[[], str | None]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {"results": schema, "next": link}
        return {"type": "object", "properties": properties, "required": list(properties)}


class Pagination(_Envelope, pagination.CursorPagination):
    """Last added first. What is added while a script reads shifts no page."""

    ordering = "-pk"
    page_size = PAGE_SIZE
    page_size_query_param = "limit"
    max_page_size = MAX_PAGE_SIZE

    def decode_cursor(self, request: Request) -> pagination.Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not re.fullmatch("[0-9]{1,18}", str(cursor.position)):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class RankPagination(_Envelope, pagination.LimitOffsetPagination):
    """For a ranking, which has no key to go on from."""

    default_limit = PAGE_SIZE
    max_limit = MAX_PAGE_SIZE

    def paginate_ranking(self, best: Callable[[int], list[T]], request: Request) -> list[T]:
        """`best` gives the first so many."""
        return self.paginate_span(lambda start, stop: best(stop)[start:], request)

    def paginate_span(self, span: Callable[[int, int], list[T]], request: Request) -> list[T]:
        """`span` gives those from one place up to another."""
        start, size = min(self.get_offset(request), 2**31), self.get_limit(request) or PAGE_SIZE
        found = span(start, start + size + 1)
        following = replace_query_param(request.build_absolute_uri(), self.offset_query_param, start + size)
        self._next = following if len(found) > size else None
        return found[:size]

    def get_next_link(self) -> str | None:
        return self._next
