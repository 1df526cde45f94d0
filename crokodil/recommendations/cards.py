"""Picks as the viewer sees them. Visibility is checked again here, however old the pick is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from crokodil.accounts.models import User
from crokodil.library.faces import Face
from crokodil.recommendations.articles import faces_for
from crokodil.recommendations.models import RoundItem
from crokodil.recommendations.picks import Ground, Pick
from crokodil.recommendations.reasons import Explainer
from crokodil.recommendations.shares import Share, in_percent
from recommender.knowledge.exploration import Step


@dataclass(frozen=True)
class Card:
    resource: int
    face: Face
    score: float
    reasons: list[str]
    shares: Mapping[str, float]
    """Each method's part of the score, largest first. Empty for an item that only tops up a list."""
    path: tuple[Step, ...] = ()
    """The way through DBpedia that its reason tells."""
    item: RoundItem | None = None
    dismissed: bool = False
    """Only in a round, which keeps the items that it was made with."""

    @property
    def is_article(self) -> bool:
        """Whether it is a Wikipedia article that the round offered, and not a link that somebody saved."""
        return bool(self.item and self.item.article)

    @property
    def percentages(self) -> list[Share]:
        return in_percent(self.shares)


def cards(viewer: User, picks: Sequence[Pick]) -> list[Card]:
    if not picks:
        return []
    grounds = [ground for pick in picks for ground in pick.grounds]
    seen = faces_for(viewer, {pick.resource for pick in picks} | {g.anchor for g in grounds if g.anchor})
    explainer = Explainer(viewer, grounds, seen)
    return [
        Card(
            pick.resource,
            seen[pick.resource],
            pick.score,
            explainer.sentences(pick.resource, pick.grounds),
            pick.shares,
            next((g.path for g in pick.grounds if g.path and explainer.holds(pick.resource, g)), ()),
        )
        for pick in picks
        if pick.resource in seen
    ]


def item_cards(viewer: User, items: Iterable[RoundItem]) -> list[Card]:
    """Cards for items of one exploration, in which no resource is there twice."""
    by_resource = {item.resource_id: item for item in items}
    picks = [
        Pick(pk, item.score, tuple(map(Ground.from_json, item.grounds)), _largest_first(item.shares))
        for pk, item in by_resource.items()
    ]
    dismissed = set(viewer.dismissals.filter(resource__in=by_resource).values_list("resource", flat=True))
    return [
        replace(card, item=by_resource[card.resource], dismissed=card.resource in dismissed)
        for card in cards(viewer, picks)
    ]


def _largest_first(shares: Mapping[str, float]) -> dict[str, float]:
    """PostgreSQL does not keep the order of an object's keys."""
    return dict(sorted(shares.items(), key=lambda pair: (-pair[1], pair[0])))
