from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, no_content, validated
from crokodil.api.fields import Id
from crokodil.api.recommendations import CardLimit, CardListSerializer, shortlist
from crokodil.api.shown_posts import PostSerializer, page_of_posts, show_post
from crokodil.api.tags import TagUseSerializer
from crokodil.knowledge.tagging import chips_of
from crokodil.knowledge.tools import Tools
from crokodil.library.links import Kind
from crokodil.library.models import Post
from crokodil.library.search.syntax import MAX_QUERY
from crokodil.library.tag_uses import tag_uses
from crokodil.recommendations import dismissals, lists
from crokodil.recommendations.habits import habits_around
from crokodil.teaching import searches


class ConceptSerializer(serializers.Serializer):
    title = serializers.CharField(help_text="That of its Wikipedia article.")
    tag = serializers.CharField(source="tag.typed", help_text="The typed tag that it suggests.")


class ResourceSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="face.post.resource_id")
    url = serializers.CharField(source="face.post.url")
    title = serializers.CharField(source="face.post")
    excerpt = serializers.CharField(source="face.summary")
    site = serializers.CharField(source="face.post.site")
    kind = serializers.ChoiceField(Kind.choices, source="face.post.kind")
    savers = serializers.IntegerField(source="face.savers", help_text="Of those whose post you may see.")
    own_post = serializers.IntegerField(source="face.own_post", allow_null=True)
    tags = TagUseSerializer(many=True, help_text="The commonest.")
    concepts = ConceptSerializer(many=True, help_text="What it is about, best first.")


class RelatedSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="post.resource_id")
    url = serializers.CharField(source="post.url")
    title = serializers.CharField(source="post")


class StepSerializer(RelatedSerializer):
    is_direct = serializers.BooleanField(help_text="Otherwise it is only much in use at present.")


class HabitsSerializer(serializers.Serializer):
    used_with = RelatedSerializer(many=True)
    opened_next = StepSerializer(many=True)
    topic_group = RelatedSerializer(many=True)


class ContextSerializer(serializers.Serializer):
    activity = Id(required=False)
    q = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_QUERY, help_text="The search that found it."
    )


class DismissalSerializer(serializers.Serializer):
    resource = serializers.IntegerField(source="post.resource_id")
    url = serializers.CharField(source="post.url")
    title = serializers.CharField(source="post")
    dismissed_at = serializers.DateTimeField()


class Resources(Subject):
    serializer_class = ResourceSerializer

    def retrieve(self, request: Request, pk: int) -> Response:
        """A resource, as the posts that you may see describe it."""
        posts = Post.objects.visible_to(self.user).filter(resource=pk)
        face, tags = self.visible_face(pk), tag_uses(posts, self.user, limit=20)
        return self.show({"face": face, "tags": tags, "concepts": chips_of(posts, Tools())})

    @extend_schema(responses=PostSerializer(many=True))
    @action(detail=True)
    def posts(self, request: Request, pk: int) -> Response:
        """People's posts of a resource."""
        self.visible_face(pk)
        posts = Post.objects.visible_to(self.user).filter(resource=pk).outside_catalogue()
        return page_of_posts(self, posts)

    @extend_schema(parameters=[CardLimit], responses=CardListSerializer)
    @action(detail=True)
    def similar(self, request: Request, pk: int) -> Response:
        """Similar resources, best first."""
        self.visible_face(pk)
        return shortlist(lists.similar_to(self.user, pk, **validated(CardLimit, request)))

    @extend_schema(responses=HabitsSerializer)
    @action(detail=True)
    def usage(self, request: Request, pk: int) -> Response:
        """What learners use with a resource, and what they open after it."""
        self.visible_face(pk)
        return Response(HabitsSerializer(habits_around(self.user, pk)).data)

    @extend_schema(request=ContextSerializer, responses={200: PostSerializer, 201: PostSerializer})
    @action(["post"], detail=True)
    def save(self, request: Request, pk: int) -> Response:
        """Save a resource to your library: 201, or 200 if you had it."""
        found = self.visible_face(pk).post
        given = validated(ContextSerializer, request)
        activity = self.chosen_activity(given)
        saved = searches.save_result(user=self.user, post=found, activity=activity, words=given["q"])
        return show_post(self.user, saved.post, created=saved.created)

    @extend_schema(request=ContextSerializer, responses={204: None})
    @action(["post"], detail=True)
    def opened(self, request: Request, pk: int) -> Response:
        """Record that you opened a resource.

        With neither field, a result of the search that you have just sent to a class counts for that search.
        """
        self.visible_face(pk)
        given = validated(ContextSerializer, request)
        activity, words = self.chosen_activity(given), given["q"]
        if not (activity or words):
            activity, words = searches.search_that_found(self.user, pk)
        searches.open_result(user=self.user, resource=pk, activity=activity, words=words)
        return no_content()

    @extend_schema("resources_dismiss", request=None, responses={204: None})
    @action(["put"], detail=True)
    def dismissal(self, request: Request, pk: int) -> Response:
        """Say that you are not interested: it is never recommended to you again."""
        self.visible_face(pk)
        dismissals.dismiss(learner=self.user, resource=pk)
        return no_content()

    @extend_schema("resources_undo_dismissal", responses={204: None})
    @dismissal.mapping.delete
    def undo_dismissal(self, request: Request, pk: int) -> Response:
        """Let a resource be recommended again."""
        self.visible_face(pk)
        dismissals.undo_dismissal(learner=self.user, resource=pk)
        return no_content()

    @extend_schema("resources_dismissed", responses=DismissalSerializer(many=True))
    @action(detail=False)
    def dismissed(self, request: Request) -> Response:
        """What you are not interested in."""
        page = dismissals.with_faces(
            self.user, self.paginate_queryset(dismissals.dismissals_of(self.user)) or []
        )
        rows = [{"post": face.post, "dismissed_at": one.at} for one, face in page]
        return self.get_paginated_response(DismissalSerializer(rows, many=True).data)
