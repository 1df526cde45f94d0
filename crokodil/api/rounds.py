import math
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Endpoint, no_content, validated
from crokodil.api.fields import Id, Line
from crokodil.api.recommendations import CardSerializer
from crokodil.recommendations.cards import item_cards
from crokodil.recommendations.exploring import explorations, filling
from crokodil.recommendations.models import Exploration, Round


class Surprise(serializers.FloatField):
    def __init__(self) -> None:
        text = "From 0, more of the same, to 1, the most variety. The exploration keeps it."
        super().__init__(min_value=0, max_value=1, required=False, help_text=text)

    def to_internal_value(self, data: Any) -> float:
        if math.isnan(value := super().to_internal_value(data)):  # It would pass both limits.
            self.fail("invalid")
        return value


class ItemSerializer(CardSerializer):
    id = serializers.IntegerField(source="item.pk")
    stars = serializers.IntegerField(source="item.stars", allow_null=True)
    dismissed = serializers.BooleanField(help_text="You have since said that you are not interested.")
    is_article = serializers.BooleanField(
        help_text="A Wikipedia article that fits the question, or that DBpedia led to."
    )


class RoundSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    number = serializers.IntegerField()
    state = serializers.ChoiceField(Round.State.choices)
    failed = serializers.BooleanField()
    local_only = serializers.BooleanField(
        help_text="It was made without the DBpedia endpoint, which did not answer."
    )
    surprise = serializers.FloatField(help_text="The exploration's, as it is now.")
    corrected_topic = serializers.CharField(help_text="What it answers if the topic was misspelt, or empty.")
    items = ItemSerializer(many=True, source="cards")


class OriginSerializer(serializers.Serializer):
    topic = Line(required=False, allow_blank=True, max_length=Exploration.MAX_TOPIC)
    exact = serializers.BooleanField(default=False, help_text="Leave the topic's spelling as it is.")
    activity = Id(required=False)
    resource = Id(required=False)
    surprise = Surprise()


class StarsSerializer(serializers.Serializer):
    stars = serializers.IntegerField(
        min_value=1, max_value=5, allow_null=True, help_text="Null takes a rating back."
    )


class RatingsSerializer(serializers.Serializer):
    ratings = serializers.DictField(child=serializers.IntegerField(min_value=1, max_value=5), default=dict)
    more = serializers.BooleanField(default=True)
    surprise = Surprise()

    def validate_ratings(self, ratings: dict[str, int]) -> dict[int, int]:
        try:
            return {int(item): stars for item, stars in ratings.items()}
        except ValueError:
            raise serializers.ValidationError("The keys must be the ids of this round's items.") from None


class OutcomeSerializer(serializers.Serializer):
    next_round = serializers.IntegerField(allow_null=True)
    liked = ItemSerializer(many=True, help_text="Everything liked in the exploration so far.")


class RoundEndpoint(Endpoint):
    def round(self, pk: int) -> Round:
        return get_object_or_404(explorations.rounds_of(self.user), pk=pk)

    def described(self, current: Round) -> Any:
        items = [] if current.state == Round.State.PENDING else current.items.order_by("position")
        more = {"cards": item_cards(self.user, items), "surprise": current.exploration.surprise}
        more["corrected_topic"] = current.exploration.corrected_topic
        return RoundSerializer(vars(current) | more).data


class Rounds(RoundEndpoint):
    @extend_schema(request=OriginSerializer, responses={201: RoundSerializer})
    def post(self, request: Request) -> Response:
        """Begin an exploration from a topic, an activity or a resource; with none, from the profile."""
        origin = validated(OriginSerializer, request)
        origin["activity"] = self.chosen_activity(origin)
        if "resource" in origin:
            self.visible_face(origin["resource"])
        first = explorations.begin_exploration(learner=self.user, **origin)
        return Response(self.described(first), status.HTTP_201_CREATED)


class RoundDetail(RoundEndpoint):
    @extend_schema(responses=RoundSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A round. Ask again while it is pending."""
        current = self.round(pk)
        filling.fill_if_overdue(current)
        return Response(self.described(current))


class Item(RoundEndpoint):
    @extend_schema("rounds_rate_item", request=StarsSerializer, responses={204: None})
    def put(self, request: Request, pk: int, item: int) -> Response:
        """Rate one item, and leave the round open."""
        current = self.round(pk)
        get_object_or_404(current.items, pk=item)
        explorations.rate_items(current, {item: validated(StarsSerializer, request)["stars"]})
        return no_content()


class Ratings(RoundEndpoint):
    @extend_schema("rounds_finish", request=RatingsSerializer, responses=OutcomeSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Rate a round and close it. Sending this again changes nothing and gives the same answer."""
        current, given = self.round(pk), validated(RatingsSerializer, request)
        following = explorations.finish_round(
            current, given["ratings"], more=given["more"], surprise=given.get("surprise")
        )
        liked = explorations.liked_cards(current.exploration)
        return Response(OutcomeSerializer({"next_round": following and following.pk, "liked": liked}).data)
