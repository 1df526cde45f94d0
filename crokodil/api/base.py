import re
from typing import Any, cast

from rest_framework import exceptions, generics, pagination, serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from crokodil.accounts.models import User


class Pagination(pagination.CursorPagination):
    ordering = "-pk"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000

    def decode_cursor(self, request: Request) -> pagination.Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and not re.fullmatch("[0-9]{1,18}", str(cursor.position or 0)):
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class Endpoint(generics.GenericAPIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)


def validated(serializer: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    """The body of a POST, or the query of a GET."""
    given = serializer(data=request.query_params if request.method in SAFE_METHODS else request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
