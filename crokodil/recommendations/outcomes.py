"""How each method's items have fared in rounds."""

from typing import NamedTuple

from django.db.models import Count, Exists, Max, OuterRef, Q

from crokodil.library.models import Post
from crokodil.recommendations.models import RoundItem
from recommender.explore import LIKED_FROM

ITEMS_COUNTED = 100_000


class Tally(NamedTuple):
    shown: int = 0
    liked: int = 0
    saved: int = 0


def tallies() -> dict[str, Tally]:
    """Of the latest items, by the method with the largest share. Those without any are under ""."""
    last = RoundItem.objects.aggregate(last=Max("pk", default=0))["last"]
    saved_since = Post.objects.live().filter(
        owner=OuterRef("round__exploration__learner"),
        resource=OuterRef("resource"),
        saved_at__gte=OuterRef("round__created_at"),
    )
    rows = (
        RoundItem.objects.filter(pk__gt=last - ITEMS_COUNTED)
        .values_list("method")
        .annotate(
            shown=Count("pk"),
            liked=Count("pk", filter=Q(stars__gte=LIKED_FROM)),
            saved=Count("pk", filter=Q(Exists(saved_since))),
        )
    )
    return {method: Tally(*counts) for method, *counts in rows}
