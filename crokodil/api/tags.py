from functools import partial

from django.db.models import Q
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, validated
from crokodil.api.paging import RankPagination
from crokodil.api.shown_posts import TagSerializer
from crokodil.library.drafts import Draft
from crokodil.library.models import Post, Tag, TagType
from crokodil.library.retagging import rename_tag
from crokodil.library.tag_uses import TagUse, tag_uses
from crokodil.library.tags import TypedTag
from crokodil.recommendations.suggestions.activities import suggest_activities
from crokodil.recommendations.suggestions.common_tags import CommonTags, complete_tag
from crokodil.recommendations.suggestions.related import related_to
from crokodil.recommendations.suggestions.saving import Unsaved
from crokodil.recommendations.suggestions.tags import suggest_tags


class TagUseSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    label = serializers.CharField(source="tag.label")  # type: ignore[assignment]
    type = serializers.ChoiceField(TagType.choices, source="tag.type")
    posts = serializers.IntegerField(help_text="How many posts have it.")


class RelatedTagSerializer(TagUseSerializer):
    shared_pages = serializers.IntegerField(help_text="How many pages have both tags.")


class ActivityOfferSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="activity.pk")
    name = serializers.CharField(source="activity.name")
    reason = serializers.CharField()


class TagFilter(serializers.Serializer):
    type = serializers.ChoiceField(TagType.choices, required=False)
    mine = serializers.BooleanField(default=False, help_text="Count only your own posts.")


class TypedSoFar(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text="Such as `cur` or `person:cur`.")


class UnsavedLink(serializers.Serializer):
    url = serializers.CharField()
    title = serializers.CharField(default="", allow_blank=True)


class RenamingSerializer(serializers.Serializer):
    to = TagSerializer()

    def validate_to(self, tag: TypedTag) -> TypedTag:
        if not tag.label:
            raise serializers.ValidationError("A tag needs a label.")
        return tag


class Tags(Subject):
    serializer_class: type[serializers.Serializer] = TagUseSerializer
    pagination_class = RankPagination

    def use(self, pk: int) -> TagUse:
        if uses := tag_uses(Post.objects.visible_to(self.user), self.user, Q(pk=pk)):
            return uses[0]
        raise Http404

    @extend_schema(parameters=[TagFilter])
    def list(self, request: Request) -> Response:
        """The tags of the posts that you may see, commonest first."""
        wanted = validated(TagFilter, request)
        matching = Q(type=wanted["type"]) if wanted.get("type") else None
        if wanted["mine"]:
            return self.ranking(partial(tag_uses, self.user.posts.live(), self.user, matching))
        return self.ranking(partial(CommonTags(self.user).among, matching))

    @extend_schema(parameters=[TypedSoFar], responses=TagUseSerializer(many=True))
    @action(detail=False)
    def complete(self, request: Request) -> Response:
        """Tags with a word that begins as typed, your own first."""
        return self.ranking(partial(complete_tag, self.user, validated(TypedSoFar, request)["q"]))

    @extend_schema(parameters=[UnsavedLink], responses=TagUseSerializer(many=True))
    @action(detail=False)
    def suggest(self, request: Request) -> Response:
        """Tags that may fit a link, best first."""
        unsaved = Unsaved.of(self.user, Draft.of(**validated(UnsavedLink, request)))
        return self.ranking(lambda count: suggest_tags(unsaved)[:count])

    @extend_schema(parameters=[UnsavedLink], responses=ActivityOfferSerializer(many=True))
    @action(detail=False, url_path="suggest/activities", serializer_class=ActivityOfferSerializer)
    def suggest_activities(self, request: Request) -> Response:
        """Up to two of your open activities in which a link may belong, best first."""
        unsaved = Unsaved.of(self.user, Draft.of(**validated(UnsavedLink, request)))
        return self.ranking(lambda count: suggest_activities(unsaved)[:count])

    def retrieve(self, request: Request, pk: int) -> Response:
        """A tag."""
        return self.show(self.use(pk))

    @extend_schema(responses=RelatedTagSerializer(many=True))
    @action(detail=True, serializer_class=RelatedTagSerializer)
    def related(self, request: Request, pk: int) -> Response:
        """The tags that share pages with this one, those furthest beyond chance first."""
        return self.ranking(partial(related_to, self.user, self.use(pk).id))

    @extend_schema(request=RenamingSerializer)
    @action(["post"], detail=True)
    def rename(self, request: Request, pk: int) -> Response:
        """Rename a tag on your own posts, or merge it into another."""
        to = validated(RenamingSerializer, request)["to"]
        own = Tag.objects.filter(taggings__post__in=self.user.posts.live()).distinct()
        if renamed := rename_tag(owner=self.user, tag=get_object_or_404(own, pk=pk), to=to):
            return self.show(self.use(renamed.tag.pk))
        raise Http404
