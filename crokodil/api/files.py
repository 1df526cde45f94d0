"""Uploads, captions, and what has been read of a post."""

from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, no_content, validated
from crokodil.api.fields import Id
from crokodil.api.shown_posts import PostSerializer, show_post
from crokodil.enrichment import schedule, uploads
from crokodil.enrichment.status import Status
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience, Post
from crokodil.library.tags import parse_tags
from crokodil.usage import actions


class CaptionsSerializer(serializers.Serializer):
    file = serializers.FileField()

    def validate_file(self, file: Any) -> uploads.File:
        return uploads.File.sent(file)


class FileSerializer(CaptionsSerializer):
    title = serializers.CharField(default="", allow_blank=True)
    note = serializers.CharField(default="", allow_blank=True)
    tags = serializers.CharField(default="", allow_blank=True, help_text="With commas between.")
    activity = Id(required=False)
    audience = serializers.ChoiceField(Audience.choices, required=False)


class TextSerializer(serializers.Serializer):
    origin = serializers.CharField(help_text="`given`, `page` or `file`.")
    text = serializers.CharField()
    cues = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="For captions: pairs of a place in the text and a time in seconds.",
    )


class ReadingSerializer(serializers.Serializer):
    waiting = serializers.BooleanField(help_text="Ask again while this is true.")
    problem = serializers.CharField(help_text="Why it was not read, or what is missing, if it is yours.")
    held = serializers.BooleanField(help_text="It is yours, and is not read until you ask with `fetch/`.")
    texts = TextSerializer(many=True)


class Files(Subject):
    serializer_class = PostSerializer
    parser_classes = (parsers.MultiPartParser,)

    @extend_schema(request=FileSerializer, responses={200: PostSerializer, 201: PostSerializer})
    @action(["post"], detail=False)
    def upload(self, request: Request) -> Response:
        """Upload a file as a post: 201, or 200 with your earlier post of it, unchanged."""
        given = validated(FileSerializer, request)
        file, activity = given["file"], self.chosen_activity(given)
        draft = Draft.of(
            file.url,
            title=given["title"],
            note=given["note"],
            tags=parse_tags(given["tags"]),
            activities=[activity.pk] if activity else [],
            audience=given.get("audience"),
        )
        saved = actions.save_file(owner=self.user, file=file, draft=draft)
        return show_post(self.user, saved.post, created=saved.created)

    @extend_schema(responses={(200, "*/*"): bytes})
    @action(detail=True)
    def download(self, request: Request, pk: int) -> FileResponse:
        """The file that a post is, or its video's captions."""
        post = get_object_or_404(Post.objects.visible_to(self.user), pk=pk)
        return uploads.download(self.user, uploads.digest_behind(post))

    @extend_schema(request=CaptionsSerializer)
    @action(["put"], detail=True)
    def captions(self, request: Request, pk: int) -> Response:
        """Attach captions to a link of yours."""
        post = self.own_post(pk)
        uploads.attach(post, validated(CaptionsSerializer, request)["file"])
        return show_post(self.user, post)

    @extend_schema(request=None, responses={204: None})
    @captions.mapping.delete
    def remove_captions(self, request: Request, pk: int) -> Response:
        """Remove a link's captions."""
        uploads.remove_captions(self.own_post(pk))
        return no_content()

    @extend_schema(responses=ReadingSerializer)
    @action(detail=True)
    def text(self, request: Request, pk: int) -> Response:
        """A post's full texts, and how reading it has gone."""
        post = get_object_or_404(Post.objects.visible_to(self.user), pk=pk)
        status, is_own = Status.of(post), post.owner_id == self.user.pk
        reading = {
            "waiting": status.is_waiting,
            "problem": status.problem if is_own else "",
            "held": is_own and status.is_held,
            "texts": post.texts.order_by("origin"),
        }
        return Response(ReadingSerializer(reading).data)

    @extend_schema(request=None, responses={204: None})
    @action(["post"], detail=True)
    def fetch(self, request: Request, pk: int) -> Response:
        """Have the page of a post of yours fetched, also if it was held back."""
        schedule.fetch_again(self.own_post(pk))
        return no_content()
