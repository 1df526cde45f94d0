from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Endpoint, validated
from crokodil.api.fields import Id, Line
from crokodil.recommendations import lists
from crokodil.recommendations.cards import Card
from recommender.methods import SCORERS


class CardSerializer(serializers.Serializer):
    resource = serializers.IntegerField()
    url = serializers.CharField(source="face.post.url")
    title = serializers.CharField(source="face.post")
    excerpt = serializers.CharField(source="face.summary")
    score = serializers.FloatField()
    reasons = serializers.ListField(child=serializers.CharField())
    shares = serializers.DictField(
        child=serializers.FloatField(), help_text="Each method's part of the score. Empty for a top-up."
    )


class CardListSerializer(serializers.Serializer):
    results = CardSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class CardLimit(serializers.Serializer):
    limit = serializers.IntegerField(default=10, min_value=1, max_value=100)


class RecommendationFilter(CardLimit):
    activity = Id(required=False, help_text="Suggest for this activity, not the profile.")
    tag = Line(
        default="", allow_blank=True, max_length=300, help_text="Suggest for this tag, not the profile."
    )
    method = serializers.ChoiceField(list(SCORERS), required=False, help_text="This alone, not the blend.")


def shortlist(cards: list[Card]) -> Response:
    """Only the best are ranked, so there is never a second page."""
    return Response(CardListSerializer({"results": cards, "next": None}).data)


class Recommendations(Endpoint):
    @extend_schema("recommendations_list", parameters=[RecommendationFilter], responses=CardListSerializer)
    def get(self, request: Request) -> Response:
        """The "For you" list, best first."""
        wanted = validated(RecommendationFilter, request)
        wanted["activity"] = self.chosen_activity(wanted)
        return shortlist(lists.on_request(self.user, **wanted))
