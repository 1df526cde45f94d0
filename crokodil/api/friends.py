from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts.friends import befriend, unfriend
from crokodil.accounts.models import Friendship, User
from crokodil.accounts.people import find_user
from crokodil.api.base import Subject, no_content, validated


class UsernameSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)


class FriendshipSerializer(serializers.Serializer):
    username = serializers.CharField()
    name = serializers.CharField(allow_null=True, help_text="Null until they accept your request.")
    state = serializers.ChoiceField(["friends", "sent", "received"])

    def to_representation(self, friendship: Friendship) -> dict[str, Any]:
        asked = friendship.requester == self.context["request"].user
        other = friendship.addressee if asked else friendship.requester
        state = "friends" if friendship.accepted else "sent" if asked else "received"
        return {"username": other.username, "name": None if state == "sent" else other.name, "state": state}


class Friends(Subject):
    serializer_class = FriendshipSerializer
    lookup_field, lookup_value_converter = "username", "name"

    def list(self, request: Request) -> Response:
        """Your friends, and the requests that you sent or received."""
        return self.page(Friendship.objects.of(self.user).select_related("requester", "addressee"))

    @extend_schema(request=UsernameSerializer)
    def create(self, request: Request) -> Response:
        """Ask somebody to be friends, or accept if they asked first."""
        other = find_user(validated(UsernameSerializer, request)["username"])
        return self.show(befriend(user=self.user, other=other), status.HTTP_201_CREATED)

    def destroy(self, request: Request, username: str) -> Response:
        """End a friendship, or withdraw or decline a request."""
        if other := User.objects.named(username).first():
            unfriend(user=self.user, other=other)
        return no_content()
