"""Picks as the viewer sees them. Visibility is checked again here, however old the pick is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from crokodil.accounts.models import User
from crokodil.library.faces import Face, faces
from crokodil.recommendations.models import RoundItem
from crokodil.recommendations.picks import Ground, Pick
from crokodil.recommendations.reasons import Explainer


@dataclass(frozen=True)
class Card:
    resource: int
    face: Face
    score: float
    reasons: list[str]
    item: RoundItem | None = None


def cards(viewer: User, picks: Sequence[Pick]) -> list[Card]:
    if not picks:
        return []
    grounds = [ground for pick in picks for ground in pick.grounds]
    seen = faces(viewer, {pick.resource for pick in picks} | {g.anchor for g in grounds if g.anchor})
    explainer = Explainer(viewer, grounds, seen)
    return [
        Card(pick.resource, seen[pick.resource], pick.score, explainer.sentences(pick.resource, pick.grounds))
        for pick in picks
        if pick.resource in seen
    ]


def item_cards(viewer: User, items: Iterable[RoundItem]) -> list[Card]:
    """Cards for items of one exploration, in which no resource is there twice."""
    by_resource = {item.resource_id: item for item in items}
    picks = [
        Pick(pk, item.score, tuple(map(Ground.from_json, item.grounds))) for pk, item in by_resource.items()
    ]
    return [replace(card, item=by_resource[card.resource]) for card in cards(viewer, picks)]
