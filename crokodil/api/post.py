"""One post: reading, changing, filing and deleting it."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, no_content, validated
from crokodil.api.fields import Id
from crokodil.api.shown_posts import ContentsSerializer, PostSerializer, described, show_post
from crokodil.exchange.deleted import Deleted
from crokodil.library import posts, trash, writer
from crokodil.library.models import Post
from crokodil.library.paths import PathFinder, clean_path
from crokodil.usage import actions


class PostChangeSerializer(ContentsSerializer):
    url = serializers.CharField(required=False)
    keep_text = serializers.BooleanField(default=True, help_text="False drops the text that came with it.")


class DeletedFilter(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text="A search, as in the site's box.")
    undone = Id(required=False, help_text="An import: only what undoing it deleted.")


class OnePost(Subject):
    serializer_class = PostSerializer

    def retrieve(self, request: Request, pk: int) -> Response:
        """A post that you may see."""
        return show_post(self.user, get_object_or_404(Post.objects.visible_to(self.user), pk=pk))

    @extend_schema(request=PostChangeSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Change a post of yours.

        Each field that you send replaces what was there, and the others stay.
        """
        post, parts = self.own_post(pk), validated(PostChangeSerializer, request)
        with transaction.atomic():
            if "activities" in parts:
                parts["activities"] = self._places(post, parts["activities"])
            actions.amend_post(post, **parts)
        return show_post(self.user, post)

    def _places(self, post: Post, paths: list[list[str]]) -> list[int]:
        """Two activities can have one path, so a path at which the post is filed means that filing."""
        writer.lock(self.user)
        finder = PathFinder(self.user, own_only=False)
        wanted = dict.fromkeys(filter(None, map(clean_path, paths)))
        filed = (pk for pk in post.filings.values_list("activity", flat=True) if pk in finder.forest)
        kept = {pk: path for pk in filed if (path := tuple(finder.forest.path(pk))) in wanted}
        return [*kept, *(finder.find(path).pk for path in wanted if path not in kept.values())]

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a post of yours."""
        posts.delete_post(get_object_or_404(self.user.posts, pk=pk))
        return no_content()

    @extend_schema(parameters=[DeletedFilter], responses=PostSerializer(many=True))
    @action(detail=False)
    def deleted(self, request: Request) -> Response:
        """Your posts that can be restored. Those of an undone import are listed only by `q` or `undone`."""
        deleted = Deleted.of(self.user, **validated(DeletedFilter, request))
        page = self.paginate_queryset(deleted.posts.for_display(self.user))
        return self.get_paginated_response(described(self.user, page or []))

    @action(["post"], detail=True)
    def restore(self, request: Request, pk: int) -> Response:
        """Bring back a deleted post."""
        post = get_object_or_404(self.user.posts, pk=pk)
        trash.restore_post(post)
        return show_post(self.user, post)

    @action(["put"], detail=True, url_path="activities/<id:activity>")
    def file(self, request: Request, pk: int, activity: int) -> Response:
        """File a post of yours in an activity."""
        post = self.own_post(pk)
        actions.file_post(post, self.visible_activity(activity))
        return show_post(self.user, post)

    @file.mapping.delete
    def unfile(self, request: Request, pk: int, activity: int) -> Response:
        """Take a post of yours out of an activity."""
        posts.unfile_post(self.own_post(pk), self.visible_activity(activity))
        return no_content()
