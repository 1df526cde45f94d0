from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts.models import User
from crokodil.api.base import Subject
from crokodil.api.paging import RankPagination
from crokodil.api.shown_posts import PostSerializer, page_of_posts
from crokodil.library.models import Post, TagType
from crokodil.library.profiles import people_visible_to
from crokodil.recommendations.suggestions.learners import learners_like

_MOST_SIMILAR = 20


class PersonSerializer(serializers.Serializer):
    username = serializers.CharField()
    name = serializers.CharField()
    is_teacher = serializers.BooleanField()


class SharedTagSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    label = serializers.CharField(source="tag.label")  # type: ignore[assignment]
    type = serializers.ChoiceField(TagType.choices, source="tag.type")


class SharedPageSerializer(serializers.Serializer):
    resource = serializers.IntegerField(source="resource_id")
    url = serializers.CharField()
    title = serializers.CharField()


class SimilarLearnerSerializer(serializers.Serializer):
    username = serializers.CharField(source="person.username")
    name = serializers.CharField(source="person.name")
    tags = SharedTagSerializer(many=True, help_text="Up to three that you both use.")
    pages = SharedPageSerializer(many=True, help_text="Up to three that you both saved.")


class People(Subject):
    serializer_class: type[serializers.Serializer] = PersonSerializer
    lookup_field, lookup_value_converter = "username", "name"

    def person(self, username: str) -> User:
        return get_object_or_404(people_visible_to(self.user), pk__in=User.objects.named(username))

    def list(self, request: Request) -> Response:
        """Your friends and group-mates: those with whom you can share an activity."""
        return self.page(self.user.acquaintances())

    # A path of one word would hide the person with that username.
    @extend_schema(responses=SimilarLearnerSerializer(many=True))
    @action(
        detail=False,
        url_path="similar-to/me",
        serializer_class=SimilarLearnerSerializer,
        pagination_class=RankPagination,
    )
    def similar(self, request: Request) -> Response:
        """Up to 20 people whose posts, as far as you may see them, are most like yours."""
        return self.ranking(lambda count: learners_like(self.user, _MOST_SIMILAR)[:count])

    def retrieve(self, request: Request, username: str) -> Response:
        """Somebody whom you know, or whose post you may see."""
        return self.show(self.person(username))

    @extend_schema(responses=PostSerializer(many=True))
    @action(detail=True)
    def posts(self, request: Request, username: str) -> Response:
        """Somebody's posts that you may see."""
        return page_of_posts(self, Post.objects.visible_to(self.user).filter(owner=self.person(username)))
