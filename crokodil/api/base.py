"""What all endpoints share. Whatever is looked up here answers 404 if it is hidden."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import generics, serializers, status, viewsets
from rest_framework.pagination import BasePagination
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts.models import User
from crokodil.api.media import IgnoreAccept
from crokodil.api.paging import Pagination, RankPagination
from crokodil.library.faces import Face
from crokodil.library.models import Activity, Post
from crokodil.recommendations.articles import faces_for


class Endpoint(generics.GenericAPIView):
    content_negotiation_class = IgnoreAccept
    pagination_class: type[BasePagination] = Pagination

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def options(self, request: Request, *args: Any, **kwargs: Any) -> Response:  # type: ignore[override]
        """The Allow header says it all; the schema has the rest."""
        return no_content()

    def visible_activity(self, pk: int) -> Activity:
        return get_object_or_404(Activity.objects.visible_to(self.user), pk=pk)

    def own_post(self, pk: int) -> Post:
        return get_object_or_404(self.user.posts.live(), pk=pk)

    def chosen_activity(self, given: Mapping[str, Any], field: str = "activity") -> Activity | None:
        return self.visible_activity(given[field]) if given.get(field) else None

    def visible_face(self, resource: int) -> Face:
        if face := faces_for(self.user, [resource]).get(resource):
            return face
        raise Http404

    def show(self, thing: object, status: int = status.HTTP_200_OK) -> Response:
        return Response(self.get_serializer(thing).data, status)

    def page(self, things: QuerySet) -> Response:
        return self.get_paginated_response(
            self.get_serializer(self.paginate_queryset(things), many=True).data
        )

    def ranking(self, best: Callable[[int], list[Any]]) -> Response:
        """A page of a ranking, of which `best` gives the first so many."""
        paging = RankPagination()
        page = paging.paginate_span(lambda start, stop: best(stop)[start:], self.request)
        return paging.get_paginated_response(self.get_serializer(page, many=True).data)


class Subject(viewsets.ViewSetMixin, Endpoint):
    """The endpoints below one name. `serializer_class` is what they answer; each says what it takes."""

    lookup_value_converter = "id"


def validated(serializer: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    """The body of a POST, or the query of a GET."""
    given = serializer(data=request.query_params if request.method in SAFE_METHODS else request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def no_content() -> Response:
    return Response(status=status.HTTP_204_NO_CONTENT)
