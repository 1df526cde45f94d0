"""Posts as every endpoint takes and shows them."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from rest_framework import serializers, status
from rest_framework.response import Response

from crokodil.accounts.models import User
from crokodil.api.base import Endpoint
from crokodil.api.paging import PostPagination
from crokodil.exchange.formats.library_json import describe
from crokodil.library.forest import Forest
from crokodil.library.links import Kind, clean_url
from crokodil.library.models import Audience, Post, TagType
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.tags import TypedTag

MAX_ACTIVITIES = 100
_FOUND = ("kind", "description", "language", "minutes", "dead", "restriction")


class TagSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    type = serializers.ChoiceField(TagType.choices, default=TagType.TOPIC)

    def to_internal_value(self, data: Any) -> TypedTag:
        return (
            TypedTag.parse(data) if isinstance(data, str) else TypedTag.of(**super().to_internal_value(data))
        )


class _TagOrString(OpenApiSerializerExtension):
    target_class = TagSerializer
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        tag: dict[str, Any] = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        typed = {"type": "string", "example": "person:Marie Curie"}
        return {"oneOf": [tag, typed]} if direction == "request" else tag


class ContentsSerializer(serializers.Serializer):
    """What a post's owner can change."""

    title = serializers.CharField(required=False, allow_blank=True)
    note = serializers.CharField(required=False, allow_blank=True)
    tags = TagSerializer(many=True, required=False)
    activities = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(), allow_empty=False),
        required=False,
        max_length=MAX_ACTIVITIES,
        help_text="Paths of names. What is missing from one is made.",
    )
    audience = serializers.ChoiceField(Audience.choices, required=False)


class PostSerializer(ContentsSerializer):
    id = serializers.IntegerField(read_only=True)
    resource = serializers.IntegerField(read_only=True)
    owner = serializers.CharField(read_only=True)
    url = serializers.CharField(help_text="An upload's is a path on this site.")
    text = serializers.CharField(required=False, allow_blank=True, write_only=True)
    saved_at = serializers.DateTimeField(required=False, allow_null=True)
    kind = serializers.ChoiceField(Kind.choices, read_only=True)
    description = serializers.CharField(read_only=True, help_text="From the page or the file.")
    language = serializers.CharField(read_only=True)
    minutes = serializers.IntegerField(read_only=True, help_text="To read or watch it; 0 if unknown.")
    dead = serializers.BooleanField(read_only=True)
    restriction = serializers.CharField(read_only=True, help_text="If an admin keeps it from everybody else.")

    def validate_url(self, url: str) -> str:
        return clean_url(url)


def described(viewer: User, posts: Iterable[Post]) -> list[dict[str, Any]]:
    """Posts from `for_display`, as `PostSerializer` documents them."""
    forest = Forest.visible_to(viewer)
    return [
        {"id": post.pk, "resource": post.resource_id, "owner": post.owner.username}
        | describe(post, forest)
        | {name: getattr(post, name) for name in _FOUND}
        for post in posts
    ]


def show_post(viewer: User, post: Post, *, created: bool = False) -> Response:
    [answer] = described(viewer, Post.objects.filter(pk=post.pk).for_display(viewer))
    return Response(answer, status.HTTP_201_CREATED if created else status.HTTP_200_OK)


def page_of_posts(view: Endpoint, posts: PostQuerySet, *, seen_by: User | None = None) -> Response:
    """`seen_by` is as for `listings.newest`."""
    paging = PostPagination()
    page = paging.paginate_posts(posts, view.request, seen_by=seen_by)
    return paging.get_paginated_response(described(view.user, page))
