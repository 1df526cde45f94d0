"""Every list is {"results", "next"}. None is counted, so a page costs the same however long the list is."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, cast

from rest_framework import exceptions, pagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from crokodil.accounts.models import User
from crokodil.library.listings import newest
from crokodil.library.models.posts import Post, PostQuerySet

T = TypeVar("T")

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000

_EPOCH, _TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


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


class PostPagination(Pagination):
    """Last saved first, as on the site, and read from the same indexes."""

    def paginate_posts(self, posts: PostQuerySet, request: Request, *, seen_by: User | None) -> list[Post]:
        viewer, size = cast(User, request.user), self.get_page_size(request) or PAGE_SIZE
        if cursor := request.query_params.get(self.cursor_query_param):
            try:
                ticks, pk = map(int, cursor.split("_"))
                posts = posts.saved_before(_EPOCH + ticks * _TICK, pk)
            except (ValueError, OverflowError):
                raise exceptions.NotFound(self.invalid_cursor_message) from None
        listing = newest(posts, seen_by=seen_by, window=size)
        page, self._next = listing.posts(viewer, 0, size), None
        if page and not listing.is_whole:
            cursor = f"{(page[-1].saved_at - _EPOCH) // _TICK}_{page[-1].pk}"
            self._next = replace_query_param(request.build_absolute_uri(), self.cursor_query_param, cursor)
        return page

    def get_next_link(self) -> str | None:
        return self._next


class RankPagination(_Envelope, pagination.LimitOffsetPagination):
    """For a ranking, which has no key to go on from."""

    default_limit = PAGE_SIZE
    max_limit = MAX_PAGE_SIZE

    def paginate_span(self, span: Callable[[int, int], list[T]], request: Request) -> list[T]:
        """`span` gives those from one place up to another."""
        start, size = min(self.get_offset(request), 2**31), self.get_limit(request) or PAGE_SIZE
        found = span(start, start + size + 1)
        following = replace_query_param(request.build_absolute_uri(), self.offset_query_param, start + size)
        self._next = following if len(found) > size else None
        return found[:size]

    def get_next_link(self) -> str | None:
        return self._next
