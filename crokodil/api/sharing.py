from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts.models import Group, User
from crokodil.api.base import Subject, no_content, validated
from crokodil.api.fields import Id
from crokodil.library import access, activities
from crokodil.library.models import Share


class ShareSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.SerializerMethodField()
    name = serializers.CharField(source="*")
    inherited = serializers.SerializerMethodField(help_text="Whether it is a share of an activity above.")

    @extend_schema_field(serializers.ChoiceField(["user", "group"]))
    def get_kind(self, share: Share) -> str:
        return "group" if share.group_id else "user"

    def get_inherited(self, share: Share) -> bool:
        return bool(share.activity_id != self.context["view"].kwargs["pk"])


class RecipientSerializer(serializers.Serializer):
    user = serializers.CharField(required=False, help_text="The username of a friend or a group-mate.")
    group = Id(required=False, help_text="A group of yours.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if len(given) != 1:
            raise serializers.ValidationError("Send either “user” or “group”.")
        return given


class Shares(Subject):
    serializer_class = ShareSerializer

    @extend_schema(responses=ShareSerializer(many=True))
    @action(detail=True)
    def shares(self, request: Request, pk: int) -> Response:
        """With whom an activity is shared."""
        return self.page(access.shares_of(self.visible_activity(pk)))

    @extend_schema(request=RecipientSerializer, responses={201: ShareSerializer})
    @shares.mapping.post
    def share(self, request: Request, pk: int) -> Response:
        """Share an activity and its parts."""
        activity, recipient = self.visible_activity(pk), self._recipient()
        made = activities.share_activity(user=self.user, activity=activity, recipient=recipient)
        return self.show(made, status.HTTP_201_CREATED)

    def _recipient(self) -> User | Group:
        given = validated(RecipientSerializer, self.request)
        if "group" in given:
            return get_object_or_404(Group.objects.of(self.user), pk=given["group"])
        return get_object_or_404(self.user.acquaintances(), pk__in=User.objects.named(given["user"]))

    @action(["delete"], detail=True, url_path="shares/<id:share>")
    def unshare(self, request: Request, pk: int, share: int) -> Response:
        """Withdraw a share, or leave one that is for you."""
        ended = get_object_or_404(access.shares_of(self.visible_activity(pk)), pk=share)
        activities.end_share(user=self.user, share=ended)
        return no_content()
