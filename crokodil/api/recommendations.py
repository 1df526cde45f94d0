from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Endpoint, validated
from crokodil.library.models import Activity
from crokodil.recommendations import lists


class CardSerializer(serializers.Serializer):
    resource = serializers.IntegerField()
    url = serializers.CharField(source="face.post.url")
    title = serializers.CharField(source="face.post")
    excerpt = serializers.CharField(source="face.summary")
    score = serializers.FloatField()
    reasons = serializers.ListField(child=serializers.CharField())


class CardListSerializer(serializers.Serializer):
    results = CardSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class RecommendationFilter(serializers.Serializer):
    activity = serializers.IntegerField(
        required=False, help_text="Suggest for this activity, not the profile."
    )
    limit = serializers.IntegerField(default=10, min_value=1, max_value=100)


class Recommendations(Endpoint):
    @extend_schema(parameters=[RecommendationFilter], responses=CardListSerializer)
    def get(self, request: Request) -> Response:
        """The "For you" list, best first."""
        wanted = validated(RecommendationFilter, request)
        if "activity" in wanted:
            activity = get_object_or_404(Activity.objects.visible_to(self.user), pk=wanted["activity"])
            cards = lists.for_activity(self.user, activity, wanted["limit"])
        else:
            cards = lists.for_you(self.user, wanted["limit"])
        return Response(CardListSerializer({"results": cards, "next": None}).data)
