"""Listing, searching and saving posts."""

from functools import partial
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Endpoint, validated
from crokodil.api.fields import Id
from crokodil.api.paging import PostPagination, RankPagination
from crokodil.api.shown_posts import PostSerializer, described, page_of_posts, show_post
from crokodil.library import writer
from crokodil.library.drafts import Draft
from crokodil.library.filters import narrow
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.paths import PathFinder, clean_path
from crokodil.library.search.snippets import Highlighter
from crokodil.teaching.searches import find, send_search, understand
from crokodil.usage import actions
from crokodil.usage.scopes import Scope


class PostFilter(serializers.Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text="A search, as in the site's box.")
    exact = serializers.BooleanField(default=False, help_text="Leave the spelling of `q` as it is.")
    tag = serializers.ListField(child=serializers.CharField(allow_blank=True), default=list)
    mine = serializers.BooleanField(default=False)
    within = Id(
        required=False,
        help_text="Search as in this activity of a class: the class's material and what is public. "
        "Its teachers see the search.",
    )


class FoundSerializer(PostSerializer):
    snippet = serializers.CharField(required=False, help_text="The passage in which a search found it.")
    seconds = serializers.FloatField(required=False, help_text="When that is said, if it is from captions.")
    by_meaning = serializers.BooleanField(
        required=False, help_text="It is close in meaning, but lacks the words."
    )


class FoundPagination(PostPagination):
    """Describes the answer in the schema."""

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        envelope = super().get_paginated_response_schema(schema)
        text = "What was searched for, only if `q` was misspelt."
        envelope["properties"]["corrected"] = {"type": "string", "description": text}
        return envelope


class Posts(Endpoint):
    serializer_class, pagination_class = PostSerializer, FoundPagination

    @extend_schema(parameters=[PostFilter], responses=FoundSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The posts that you may see: last saved first or, in a search, best first."""
        wanted = validated(PostFilter, request)
        scope = Scope.at(self.user, self.chosen_activity(wanted, "within"))
        posts = narrow(scope.posts if scope else Post.objects.live(), tags=wanted["tag"])
        if wanted["q"]:
            return self._found(posts, wanted["q"], scope, own=wanted["mine"], exact=wanted["exact"])
        if wanted["mine"]:
            return page_of_posts(self, posts.filter(owner=self.user))
        return page_of_posts(self, posts, seen_by=self.user)

    def _found(
        self, posts: PostQuerySet, words: str, scope: Scope | None, *, own: bool, exact: bool
    ) -> Response:
        results = find(self.user, posts, words, scope=scope, own=own)
        results = understand(self.user, posts, words, results, scope=scope, own=own, exact=exact)
        listing, paging = results.listing, RankPagination()
        if "offset" not in self.request.query_params:
            send_search(user=self.user, words=words, scope=scope, found=len(listing.first))
        page = paging.paginate_span(partial(listing.posts, self.user), self.request)
        answers, snippets = described(self.user, page), Highlighter(results.query).snippets(page)
        for answer in answers:
            answer["by_meaning"] = answer["id"] in results.meant
            if snippet := snippets.get(answer["id"]):
                answer["snippet"] = str(snippet)
                answer |= {} if snippet.seconds is None else {"seconds": snippet.seconds}
        response = paging.get_paginated_response(answers)
        response.data |= {"corrected": results.corrected} if results.corrected else {}
        return response

    @extend_schema(responses={200: PostSerializer, 201: PostSerializer})
    def post(self, request: Request) -> Response:
        """Save a link: 201, or 200 when it is merged into your earlier post."""
        fields = validated(PostSerializer, request)
        paths = [clean_path(names) for names in fields.pop("activities", [])]
        with transaction.atomic():
            if paths:
                writer.lock(self.user)
                finder = PathFinder(self.user, own_only=False)
                fields["activities"] = [finder.find(path).pk for path in paths if path]
            saved = actions.save_post(owner=self.user, draft=Draft.of(**fields))
        return show_post(self.user, saved.post, created=saved.created)
