from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts.models import User
from crokodil.api.base import Subject
from crokodil.api.shown_posts import PostSerializer, page_of_posts
from crokodil.library.models import Post
from crokodil.library.profiles import people_visible_to


class PersonSerializer(serializers.Serializer):
    username = serializers.CharField()
    name = serializers.CharField()
    is_teacher = serializers.BooleanField()


class People(Subject):
    serializer_class = PersonSerializer
    lookup_field, lookup_value_converter = "username", "name"

    def person(self, username: str) -> User:
        return get_object_or_404(people_visible_to(self.user), username__iexact=username)

    def list(self, request: Request) -> Response:
        """Your friends and group-mates: those with whom you can share an activity."""
        return self.page(self.user.acquaintances())

    def retrieve(self, request: Request, username: str) -> Response:
        """Somebody whom you know, or whose post you may see."""
        return self.show(self.person(username))

    @extend_schema(responses=PostSerializer(many=True))
    @action(detail=True)
    def posts(self, request: Request, username: str) -> Response:
        """Somebody's posts that you may see."""
        return page_of_posts(self, Post.objects.visible_to(self.user).filter(owner=self.person(username)))
