"""How each method's items have fared in rounds."""

from typing import NamedTuple

from django.db.models import Case, Exists, Expression, FloatField, Max, OuterRef, Q, Sum, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from crokodil.library.models import Post
from crokodil.recommendations.models import RoundItem
from crokodil.recommendations.recipe import SWITCHABLE
from recommender.explore import LIKED_FROM

ITEMS_COUNTED = 50_000
NO_METHOD = "none"


class Tally(NamedTuple):
    shown: float
    liked: float
    saved: float


def tallies() -> dict[str, Tally]:
    """Each of the latest items counts for each method by its share, since one method often leads in all."""
    last = RoundItem.objects.aggregate(last=Max("pk", default=0))["last"]
    items = RoundItem.objects.filter(pk__gt=last - ITEMS_COUNTED)
    saved_since = Post.objects.live().filter(
        owner=OuterRef("round__exploration__learner"),
        resource=OuterRef("resource"),
        saved_at__gte=OuterRef("round__created_at"),
    )
    credits: dict[str, Expression] = {name: Cast(KT(f"shares__{name}"), FloatField()) for name in SWITCHABLE}
    credits[NO_METHOD] = Case(When(shares={}, then=1.0))
    sums = [
        items.filter(condition).aggregate(**{name: Sum(part, default=0.0) for name, part in credits.items()})
        for condition in (Q(), Q(stars__gte=LIKED_FROM), Exists(saved_since))
    ]
    return {name: Tally(*(column[name] for column in sums)) for name in credits}
