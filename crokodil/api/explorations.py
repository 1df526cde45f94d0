from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, Prefetch, Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crokodil.api.base import Subject, validated
from crokodil.api.fields import Id
from crokodil.api.rounds import ItemSerializer
from crokodil.recommendations.exploring import explorations
from crokodil.recommendations.exploring.origins import origin_names
from crokodil.recommendations.models import Exploration, Round
from recommender.explore import LIKED_FROM


class RoundSummarySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    number = serializers.IntegerField()
    state = serializers.ChoiceField(Round.State.choices)


class ExplorationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(help_text="What it began from.")
    origin = serializers.ChoiceField(Exploration.Origin.choices)
    started_at = serializers.DateTimeField()
    rounds = RoundSummarySerializer(many=True)
    likes = serializers.IntegerField()


class ExplorationDetailSerializer(ExplorationSerializer):
    liked = ItemSerializer(many=True)


class KeepSerializer(serializers.Serializer):
    items = serializers.ListField(child=Id(), required=False, help_text="By default, all that you liked.")
    activity = Id(required=False, help_text="They are filed here.")


class KeptSerializer(serializers.Serializer):
    saved = serializers.IntegerField()


class Explorations(Subject):
    serializer_class: type[serializers.Serializer] = ExplorationDetailSerializer

    def own(self) -> QuerySet[Exploration]:
        likes = Count("rounds__items", filter=Q(rounds__items__stars__gte=LIKED_FROM))
        rounds = Prefetch("rounds", Round.objects.order_by("number"))
        return self.user.explorations.annotate(likes=likes).prefetch_related(rounds)

    def named(self, *found: Exploration) -> list[dict[str, Any]]:
        names = origin_names(self.user, found)
        return [{**vars(one), "name": names[one.pk], "rounds": one.rounds.all()} for one in found]

    @extend_schema(responses=ExplorationSerializer(many=True))
    def list(self, request: Request) -> Response:
        """Your explorations. One begins with `POST /rounds/`."""
        page = self.named(*self.paginate_queryset(self.own()) or [])
        return self.get_paginated_response(ExplorationSerializer(page, many=True).data)

    def retrieve(self, request: Request, pk: int) -> Response:
        """An exploration, with what you liked in it."""
        exploration = get_object_or_404(self.own(), pk=pk)
        return self.show({**self.named(exploration)[0], "liked": explorations.liked_cards(exploration)})

    @extend_schema(request=KeepSerializer)
    @action(["post"], detail=True, serializer_class=KeptSerializer)
    def save(self, request: Request, pk: int) -> Response:
        """Save what you liked to your library."""
        exploration = get_object_or_404(self.user.explorations, pk=pk)
        given = validated(KeepSerializer, request)
        liked = {card.item.pk for card in explorations.liked_cards(exploration) if card.item}
        items = set(given.get("items", liked))
        if strangers := items - liked:
            raise ValidationError(f"Item {min(strangers)} is not one that you liked in this exploration.")
        saved = explorations.save_liked(exploration, items=items, activity=self.chosen_activity(given))
        return self.show({"saved": saved})
