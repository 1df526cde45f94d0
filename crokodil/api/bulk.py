"""Saving several links at once, and changing several posts. Each request does all of it or nothing."""

from typing import Any

from django.db import transaction
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, no_content, validated
from crokodil.api.fields import Id
from crokodil.api.shown_posts import TagSerializer
from crokodil.library.drafts import Draft
from crokodil.library.links import clean_url
from crokodil.library.models import Audience, Post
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


class SelectionChangeSerializer(SelectionSerializer, AdditionSerializer):
    remove_tags = TagSerializer(many=True, required=False)
    take_out_of = Id(required=False, help_text="An activity.")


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

    @extend_schema(request=SelectionChangeSerializer, responses={204: None})
    @action(["post"], detail=False, url_path="change")
    @transaction.atomic
    def change_many(self, request: Request) -> Response:
        """Change the tags, activities or audience of several posts of yours."""
        given = validated(SelectionChangeSerializer, request)
        ids = _chosen(given, among=self.user.posts.live())
        del given["posts"]
        given |= {field: self.chosen_activity(given, field) for field in ("activity", "take_out_of")}
        selections.amend_posts(self.user, ids, selections.Amendment(**given))
        return no_content()

    @extend_schema(request=SelectionSerializer, responses={204: None})
    @action(["post"], detail=False, url_path="delete")
    @transaction.atomic
    def delete_many(self, request: Request) -> Response:
        """Delete several posts of yours."""
        selections.delete_posts(
            self.user, _chosen(validated(SelectionSerializer, request), among=self.user.posts.all())
        )
        return no_content()

    @extend_schema(request=SelectionSerializer, responses={204: None})
    @action(["post"], detail=False, url_path="restore")
    @transaction.atomic
    def restore_many(self, request: Request) -> Response:
        """Bring back several deleted posts."""
        selections.restore_posts(
            self.user, _chosen(validated(SelectionSerializer, request), among=self.user.posts.all())
        )
        return no_content()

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
