from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.accounts.models import User
from crokodil.api.base import Subject, no_content, validated
from crokodil.api.fields import Id
from crokodil.api.shown_posts import PostSerializer, page_of_posts
from crokodil.library import access, activities
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post


class ActivitySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    description = serializers.CharField()
    done = serializers.BooleanField()
    parent = serializers.SerializerMethodField(help_text="Null at the top of what you may see.")  # type: ignore[assignment]
    path = serializers.SerializerMethodField()
    posts = serializers.SerializerMethodField(help_text="How many that you may see are filed directly in it.")
    manages = serializers.SerializerMethodField(help_text="Whether you manage its tree.")

    @property
    def _viewer(self) -> User:
        viewer: User = self.context["request"].user
        return viewer

    @cached_property
    def _forest(self) -> Forest:
        return Forest.visible_to(self._viewer)

    @cached_property
    def _counts(self) -> dict[int, int]:
        return activities.post_counts(self._viewer)

    @cached_property
    def _managed(self) -> set[int]:
        return set(Activity.objects.managed_by(self._viewer).values_list("pk", flat=True))

    def get_parent(self, activity: Activity) -> int | None:
        return activity.parent_id if activity.parent_id in self._forest else None

    def get_path(self, activity: Activity) -> list[str]:
        parent = self.get_parent(activity)
        return [*(self._forest.path(parent) if parent else []), activity.name]

    def get_posts(self, activity: Activity) -> int:
        return self._counts.get(activity.pk, 0)

    def get_manages(self, activity: Activity) -> bool:
        return activity.pk in self._managed


class ActivityDetailSerializer(ActivitySerializer):
    holder = serializers.SerializerMethodField(help_text="The name of the person or group whose tree it is.")

    def get_holder(self, activity: Activity) -> str:
        return str(access.holder_of(activity))


class DeletedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    deleted_at = serializers.DateTimeField()


class NewActivitySerializer(serializers.Serializer):
    name = serializers.CharField(max_length=Activity.MAX_NAME)
    description = serializers.CharField(default="", allow_blank=True, max_length=5000)
    parent = Id(required=False, allow_null=True)  # type: ignore[assignment]


class ActivityChangeSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, max_length=Activity.MAX_NAME)
    description = serializers.CharField(required=False, allow_blank=True, max_length=5000)
    done = serializers.BooleanField(required=False)


class MoveSerializer(serializers.Serializer):
    parent = Id(allow_null=True, help_text="Null makes it a top-level activity of yours.")  # type: ignore[assignment]
    confirmed = serializers.BooleanField(
        default=False,
        help_text="Move it even if that lets new people in, or cuts people off from their work.",
    )


class Activities(Subject):
    serializer_class: type[serializers.Serializer] = ActivityDetailSerializer

    def get_serializer_class(self) -> type[serializers.Serializer]:
        return ActivitySerializer if self.action == "list" else self.serializer_class

    def list(self, request: Request) -> Response:
        """The activities that you may see."""
        return self.page(Activity.objects.visible_to(self.user))

    @extend_schema(
        request=NewActivitySerializer,
        responses={200: ActivityDetailSerializer, 201: ActivityDetailSerializer},
    )
    def create(self, request: Request) -> Response:
        """Add an activity: 201, or 200 with the one of that name that is already there.

        It is refused if that one has another description than the one that you send.
        """
        given = validated(NewActivitySerializer, request)
        given["parent"] = self.chosen_activity(given, "parent")
        activity, is_new = activities.get_or_add_activity(user=self.user, **given)
        return self.show(activity, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)

    def retrieve(self, request: Request, pk: int) -> Response:
        """An activity."""
        return self.show(self.visible_activity(pk))

    @extend_schema(request=ActivityChangeSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Rename or describe an activity, or mark it done."""
        activity, given = self.visible_activity(pk), validated(ActivityChangeSerializer, request)
        with transaction.atomic():
            activities.lock(self.user, activity)
            if "done" in given:
                activities.mark_done(user=self.user, activity=activity, done=given.pop("done"))
            if given:
                activities.describe_activity(user=self.user, activity=activity, **given)
        return self.show(activity)

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete an activity and its parts. Their posts stay in their owners' libraries."""
        activities.delete_activity(user=self.user, activity=self.visible_activity(pk))
        return no_content()

    @extend_schema(responses=PostSerializer(many=True))
    @action(detail=True)
    def posts(self, request: Request, pk: int) -> Response:
        """The posts that you may see in an activity and its parts."""
        activity = self.visible_activity(pk)
        return page_of_posts(self, narrow(Post.objects.visible_to(self.user), activity=activity))

    @extend_schema(request=MoveSerializer)
    @action(["post"], detail=True)
    def move(self, request: Request, pk: int) -> Response:
        """Move an activity with its parts."""
        activity, given = self.visible_activity(pk), validated(MoveSerializer, request)
        parent = self.chosen_activity(given, "parent")
        effects = activities.effects_of_move(self.user, activity, parent)
        if activities.holds_only_work_of(self.user, activity):
            effects = effects._replace(cut_off=[])
        if effects and not given["confirmed"]:
            changes = (("show it to", effects.let_in), ("take it away from", effects.cut_off))
            told = " and ".join(f"{verb} {', '.join(map(str, who))}" for verb, who in changes if who)
            raise ValidationError(f"That would {told}. To go on, send “confirmed”: true.")
        activities.move_activity(user=self.user, activity=activity, parent=parent)
        return self.show(activity)

    @extend_schema(responses=DeletedSerializer(many=True))
    @action(detail=False, serializer_class=DeletedSerializer)
    def deleted(self, request: Request) -> Response:
        """The activities that you can restore."""
        return self.page(activities.restorable_by(self.user))

    @action(["post"], detail=True)
    def restore(self, request: Request, pk: int) -> Response:
        """Bring back a deleted activity, with the parts that were deleted with it."""
        activity = get_object_or_404(activities.restorable_by(self.user), pk=pk)
        activities.restore_branch(activity)
        return self.show(activity)
