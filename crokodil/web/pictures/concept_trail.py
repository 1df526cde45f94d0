"""The paths through DBpedia that an exploration took, joined into trees."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from crokodil.recommendations.cards import Card
from crokodil.recommendations.paths import tie_in_words
from recommender.explore import LIKED_FROM


@dataclass
class Stop:
    title: str
    tie: str = ""
    card: Card | None = None
    """The item that it led to, unless it only lay on the way."""
    onward: list["Stop"] = field(default_factory=list)

    @property
    def is_liked(self) -> bool:
        return bool(self.card and self.card.item and (self.card.item.stars or 0) >= LIKED_FROM)

    @property
    def taken(self) -> list["Stop"]:
        """The ways onward that led to something liked."""
        return [stop for stop in self.onward if stop.is_liked or stop.taken]

    @property
    def passed(self) -> list["Stop"]:
        return [stop for stop in self.onward if not (stop.is_liked or stop.taken)]


def trail(cards: Iterable[Card]) -> list[Stop]:
    """Each concept is there once, where it was first reached."""
    roots, stops = list[Stop](), dict[str, Stop]()
    for card in cards:
        siblings = roots
        for at, step in enumerate(card.path):
            if step.title not in stops:
                stops[step.title] = Stop(step.title, tie_in_words(card.path[at - 1], step) if at else "")
                siblings.append(stops[step.title])
            siblings = stops[step.title].onward
        if card.path:
            stops[card.path[-1].title].card = stops[card.path[-1].title].card or card
    return roots
