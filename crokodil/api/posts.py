from collections.abc import Iterable
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Endpoint, Pagination, validated
from crokodil.exchange.formats.library_json import describe
from crokodil.library import writer
from crokodil.library.drafts import Draft
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.links import clean_url
from crokodil.library.models import Audience, Post, TagType
from crokodil.library.paths import PathFinder, clean_path
from crokodil.library.search.results import search
from crokodil.library.tags import TypedTag
from crokodil.usage import actions

MAX_ACTIVITIES = 100


class TagSerializer(serializers.Serializer):
    """A string, such as "person:Marie Curie", is accepted in place of the object."""

    label = serializers.CharField()  # type: ignore[assignment]
    type = serializers.ChoiceField(TagType.choices, default=TagType.TOPIC)

    def to_internal_value(self, data: Any) -> TypedTag:
        return (
            TypedTag.parse(data) if isinstance(data, str) else TypedTag.of(**super().to_internal_value(data))
        )


class PostSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    resource = serializers.IntegerField(read_only=True)
    owner = serializers.CharField(read_only=True)
    url = serializers.CharField()
    title = serializers.CharField(required=False, allow_blank=True)
    note = serializers.CharField(required=False, allow_blank=True)
    text = serializers.CharField(required=False, allow_blank=True, write_only=True)
    tags = TagSerializer(many=True, required=False)
    activities = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(), allow_empty=False),
        required=False,
        max_length=MAX_ACTIVITIES,
        help_text="Paths of names. What is missing from one is made.",
    )
    audience = serializers.ChoiceField(Audience.choices, required=False)
    saved_at = serializers.DateTimeField(required=False, allow_null=True)

    def validate_url(self, url: str) -> str:
        return clean_url(url)


class PostFilter(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text="Words that must all occur.")
    tag = serializers.ListField(child=serializers.CharField(allow_blank=True), default=list)
    mine = serializers.BooleanField(default=False)


class Posts(Endpoint):
    serializer_class = PostSerializer
    pagination_class = Pagination

    @extend_schema(parameters=[PostFilter], responses=PostSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The posts that the user may see, last added first."""
        wanted = validated(PostFilter, request)
        posts = self.user.posts.live() if wanted["mine"] else Post.objects.visible_to(self.user)
        posts = narrow(posts, tags=wanted["tag"])
        if wanted["q"]:
            posts = posts.filter(id__among=search(posts, wanted["q"]).listing.first)
        page = self.paginate_queryset(posts.for_display(self.user)) or []
        if wanted["q"] and "cursor" not in request.query_params:
            actions.record_search(user=self.user, words=wanted["q"], results=posts.count())
        return self.get_paginated_response(self._described(page))

    @extend_schema(responses={200: PostSerializer, 201: PostSerializer})
    def post(self, request: Request) -> Response:
        """Save a link: 201, or 200 when it is merged into the user's earlier post."""
        fields = validated(PostSerializer, request)
        paths = [clean_path(names) for names in fields.pop("activities", [])]
        with transaction.atomic():
            if paths:
                writer.lock(self.user)
                finder = PathFinder(self.user, own_only=False)
                fields["activities"] = [finder.find(path).pk for path in paths if path]
            post, created, _refusal = actions.save_post(owner=self.user, draft=Draft.of(**fields))
        [answer] = self._described(Post.objects.filter(pk=post.pk).for_display(self.user))
        return Response(answer, status.HTTP_201_CREATED if created else status.HTTP_200_OK)

    def _described(self, posts: Iterable[Post]) -> list[dict[str, Any]]:
        forest = Forest.visible_to(self.user)
        return [
            {
                "id": post.pk,
                "resource": post.resource_id,
                "owner": post.owner.username,
                **describe(post, forest),
            }
            for post in posts
        ]
