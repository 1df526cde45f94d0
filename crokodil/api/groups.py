from functools import partial

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts import invitations, memberships
from crokodil.accounts.models import Group, Membership, User
from crokodil.api.activities import DeletedSerializer
from crokodil.api.base import Subject, no_content, validated
from crokodil.api.fields import Line
from crokodil.api.paging import RankPagination
from crokodil.api.people import SharedTagSerializer
from crokodil.core.addresses import public_url
from crokodil.library import groups
from crokodil.recommendations.suggestions.rising import rising_in


class GroupSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    activity = serializers.IntegerField(source="root.pk", help_text="The top of its activities.")
    members = serializers.IntegerField(source="size")
    role = serializers.ChoiceField(Membership.Role.choices, help_text="Yours.")
    part_of = serializers.IntegerField(
        source="part_of_id", allow_null=True, help_text="The class that was split into it."
    )
    join_code = serializers.SerializerMethodField(help_text="Null unless you manage it.")
    join_link = serializers.SerializerMethodField(help_text="Null unless you manage it.")

    def get_join_code(self, group: Group) -> str | None:
        return (
            group.join_code if vars(group)["role"] in Membership.MANAGING and not group.part_of_id else None
        )

    def get_join_link(self, group: Group) -> str | None:
        code = self.get_join_code(group)
        return code and public_url(self.context["request"], reverse("join", args=[code]))


class MemberSerializer(serializers.Serializer):
    username = serializers.CharField(source="user.username")
    name = serializers.CharField(source="user.name")
    role = serializers.ChoiceField(Membership.Role.choices)


class RemovedSerializer(serializers.Serializer):
    username = serializers.CharField()
    name = serializers.CharField()


class RisingTagSerializer(SharedTagSerializer):
    posts = serializers.IntegerField(help_text="In the last seven days.")
    people = serializers.IntegerField(help_text="Who saved those.")
    earlier_posts = serializers.IntegerField(help_text="In the four weeks before.")


class GroupNameSerializer(serializers.Serializer):
    name = Line(max_length=Group.MAX_NAME)


class JoinSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="The last part of a join link.")


class Groups(Subject):
    serializer_class: type[serializers.Serializer] = GroupSerializer

    def own(self) -> QuerySet[Group]:
        role = self.user.memberships.filter(group=OuterRef("pk")).values("role")
        found = Group.objects.filter(pk__in=Group.objects.of(self.user)).select_related("root")
        return found.with_size().annotate(role=Subquery(role))

    def restorable(self) -> QuerySet[Group]:
        return groups.restorable_groups(self.user)

    def group(self, pk: int) -> Group:
        return get_object_or_404(self.own(), pk=pk)

    def membership(self, pk: int, username: str) -> Membership:
        return get_object_or_404(self.group(pk).members(), user__in=User.objects.named(username))

    def list(self, request: Request) -> Response:
        """Your groups."""
        return self.page(self.own())

    @extend_schema(request=GroupNameSerializer, responses={200: GroupSerializer, 201: GroupSerializer})
    def create(self, request: Request) -> Response:
        """Make a group: 201, or 200 with the one of that name that you manage."""
        group, is_new = groups.get_or_create_group(user=self.user, **validated(GroupNameSerializer, request))
        return self.show(self.group(group.pk), status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)

    @extend_schema(request=JoinSerializer)
    @action(["post"], detail=False)
    def join(self, request: Request) -> Response:
        """Join a group."""
        if not (group := invitations.group_with(request, validated(JoinSerializer, request)["code"])):
            raise Http404
        memberships.join_group(user=self.user, group=group)
        return self.show(self.group(group.pk))

    def retrieve(self, request: Request, pk: int) -> Response:
        """A group of yours."""
        return self.show(self.group(pk))

    @extend_schema(request=GroupNameSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Rename a group."""
        group = self.group(pk)
        groups.rename_group(user=self.user, group=group, **validated(GroupNameSerializer, request))
        return self.show(group)

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a group and its activities. Their posts stay in their owners' libraries."""
        groups.delete_group(user=self.user, group=self.group(pk))
        return no_content()

    @extend_schema(responses=DeletedSerializer(many=True))
    @action(detail=False, serializer_class=DeletedSerializer)
    def deleted(self, request: Request) -> Response:
        """The groups that you can restore."""
        return self.page(self.restorable())

    @action(["post"], detail=True)
    def restore(self, request: Request, pk: int) -> Response:
        """Bring back a deleted group."""
        groups.restore_group(user=self.user, group=get_object_or_404(self.restorable(), pk=pk))
        return self.show(self.group(pk))

    @action(["post"], detail=True, url_path="new-link")
    def new_link(self, request: Request, pk: int) -> Response:
        """Replace the join link. The present one stops working."""
        group = self.group(pk)
        memberships.replace_join_link(user=self.user, group=group)
        return self.show(group)

    @extend_schema(responses=RisingTagSerializer(many=True))
    @action(detail=True, serializer_class=RisingTagSerializer, pagination_class=RankPagination)
    def rising(self, request: Request, pk: int) -> Response:
        """Tags that are suddenly much used in a group's activities, steepest first."""
        return self.ranking(partial(rising_in, self.user, self.group(pk)))

    @extend_schema(responses=MemberSerializer(many=True))
    @action(detail=True, serializer_class=MemberSerializer)
    def members(self, request: Request, pk: int) -> Response:
        """A group's members."""
        return self.page(self.group(pk).members().select_related("user"))

    @action(["delete"], detail=True, url_path="members/<name:username>")
    def remove_member(self, request: Request, pk: int, username: str) -> Response:
        """Remove a member, who cannot rejoin until you let them; with your own username, leave."""
        memberships.end_membership(user=self.user, membership=self.membership(pk, username))
        return no_content()

    @action(
        ["post"], detail=True, url_path="members/<name:username>/promote", serializer_class=MemberSerializer
    )
    def promote(self, request: Request, pk: int, username: str) -> Response:
        """Make a member a manager."""
        membership = self.membership(pk, username)
        memberships.make_manager(user=self.user, membership=membership)
        return self.show(membership)

    @extend_schema(responses=RemovedSerializer(many=True))
    @action(detail=True, serializer_class=RemovedSerializer)
    def removed(self, request: Request, pk: int) -> Response:
        """Those who were removed from a group that you manage, and cannot rejoin."""
        memberships.require_manager(self.user, group := self.group(pk))
        return self.page(memberships.banned_from(group))

    @action(["delete"], detail=True, url_path="removed/<name:username>")
    def readmit(self, request: Request, pk: int, username: str) -> Response:
        """Let a removed member join again."""
        group, person = self.group(pk), get_object_or_404(User.objects.named(username))
        memberships.lift_ban(user=self.user, group=group, banned=person.pk)
        return no_content()
