"""Saving several links at once, and changing, deleting and restoring several posts."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, validated
from crokodil.api.fields import Id
from crokodil.api.post import DeletedFilter
from crokodil.api.shown_posts import TagSerializer
from crokodil.exchange.deleted import Deleted
from crokodil.library import trash
from crokodil.library.drafts import Draft
from crokodil.library.links import clean_url
from crokodil.library.models import Audience, Post, TagType
from crokodil.library.models.posts import PostQuerySet
from crokodil.usage import actions, selections


class AdditionSerializer(serializers.Serializer):
    tags = TagSerializer(many=True, required=False, help_text="Added to each.")
    activity = Id(required=False, help_text="Each is filed here.")
    audience = serializers.ChoiceField(Audience.choices, required=False)


class LinkSerializer(serializers.Serializer):
    url = serializers.CharField()
    title = serializers.CharField(required=False, allow_blank=True, max_length=Post.MAX_TITLE)

    def validate_url(self, url: str) -> str:
        return clean_url(url)


class LinksSerializer(AdditionSerializer):
    links = serializers.ListField(child=LinkSerializer(), min_length=1, max_length=actions.MAX_AT_ONCE)


class LinksSavedSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    known = serializers.IntegerField(help_text="How many were in your library already.")


class SelectionSerializer(serializers.Serializer):
    posts = serializers.ListField(child=Id(), min_length=1, max_length=actions.MAX_AT_ONCE)


class TagNameSerializer(TagSerializer):
    """A tag as the filter takes it: without a type, it is that of every type."""

    type = serializers.ChoiceField(TagType.choices, required=False)

    def to_internal_value(self, data: Any) -> Any:
        tag = super().to_internal_value(data)
        if isinstance(data, str):
            return data
        return f"{tag.type}:{tag.label}" if "type" in data else tag.typed


class SelectionChangeSerializer(SelectionSerializer, AdditionSerializer):
    remove_tags = TagNameSerializer(many=True, required=False)
    take_out_of = Id(required=False, help_text="An activity, with its parts.")


class PostsChangedSerializer(serializers.Serializer):
    changed = serializers.IntegerField(help_text="Without those that were like that already.")


class PostsDeletedSerializer(serializers.Serializer):
    deleted = serializers.IntegerField(help_text="Without those that were deleted already.")


class RestoringSerializer(serializers.Serializer):
    posts = serializers.ListField(child=Id(), min_length=1, max_length=actions.MAX_AT_ONCE, required=False)
    matching = DeletedFilter(
        required=False, help_text="In place of `posts`: all that `posts/deleted/` lists."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if not given:
            raise serializers.ValidationError("Send either `posts` or `matching`.")
        return given


class PostsRestoredSerializer(serializers.Serializer):
    restored = serializers.IntegerField()
    saved_again = serializers.IntegerField(help_text="These stay deleted: you have a newer post of the link.")
    left = serializers.IntegerField(help_text="More matched than one request restores. Send it again.")


class ManyPosts(Subject):
    @extend_schema(request=LinksSerializer)
    @action(["post"], detail=False, url_path="save", serializer_class=LinksSavedSerializer)
    def save_many(self, request: Request) -> Response:
        """Save several links. Those that you have stay as they are."""
        given = validated(LinksSerializer, request)
        common = self._addition(given)
        drafts = [Draft.of(**link, **common) for link in given["links"]]
        added, known = actions.save_new_links(owner=self.user, drafts=drafts)
        return self.show({"added": added, "known": known})

    @extend_schema(request=SelectionChangeSerializer)
    @action(["post"], detail=False, url_path="change", serializer_class=PostsChangedSerializer)
    @transaction.atomic
    def change_many(self, request: Request) -> Response:
        """Change the tags, activities or audience of several posts of yours."""
        given = validated(SelectionChangeSerializer, request)
        ids = _chosen(given, among=self.user.posts.live())
        del given["posts"]
        given |= {field: self.chosen_activity(given, field) for field in ("activity", "take_out_of")}
        outcome = selections.amend_posts(self.user, ids, selections.Amendment(**given))
        if outcome.refused:
            raise ValidationError(_("A post can have at most %d tags.") % Post.MAX_TAGS)
        return self.show(outcome)

    @extend_schema(request=SelectionSerializer)
    @action(["post"], detail=False, url_path="delete", serializer_class=PostsDeletedSerializer)
    @transaction.atomic
    def delete_many(self, request: Request) -> Response:
        """Delete several posts of yours."""
        ids = _chosen(validated(SelectionSerializer, request), among=self.user.posts.all())
        count, _moment = selections.delete_posts(self.user, ids)
        return self.show({"deleted": count})

    @extend_schema(request=RestoringSerializer)
    @action(["post"], detail=False, url_path="restore", serializer_class=PostsRestoredSerializer)
    def restore_many(self, request: Request) -> Response:
        """Bring back several deleted posts. One whose link you have saved again stays deleted."""
        given = validated(RestoringSerializer, request)
        if "posts" in given:
            posts = self.user.posts.filter(pk__in=_chosen(given, among=self.user.posts.all()))
        else:
            deleted = Deleted.of(self.user, **given["matching"])
            deleted.restore_activities()
            posts = deleted.posts
        return self.show(trash.restore_posts(self.user, posts))

    def _addition(self, given: dict[str, Any]) -> dict[str, Any]:
        activity = self.chosen_activity(given)
        return {
            "tags": given.get("tags", ()),
            "activities": [activity.pk] if activity else [],
            "audience": given.get("audience"),
        }


def _chosen(given: dict[str, Any], *, among: PostQuerySet) -> list[int]:
    chosen = list(among.filter(pk__in=given["posts"]).values_list("pk", flat=True))
    if len(chosen) < len(set(given["posts"])):
        raise Http404
    return chosen
