"""Lays out the picture of an exploration: a row of dots per round, joined to what led to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crokodil.recommendations.cards import Card
from recommender.explore import ROUND_SIZE

WIDTH = 340
_LEFT, _TOP, _ROW = 48, 18, 68
_COLUMN = (WIDTH - _LEFT - 16) // (ROUND_SIZE - 1)
START = (_LEFT + _COLUMN * (ROUND_SIZE - 1) // 2, _TOP)


@dataclass(frozen=True)
class Dot:
    x: int
    y: int
    card: Card
    number: int | None
    """Its place in the liked list."""
    curve: str
    """An SVG path from the liked item that its reason names, or from the start."""


@dataclass
class Picture:
    dots: list[Dot] = field(default_factory=list)
    rows: dict[int, int] = field(default_factory=dict)
    """The height at which each round is drawn."""
    start = START
    width = WIDTH

    @property
    def height(self) -> int:
        return max(self.rows.values(), default=_TOP) + _TOP


def draw_path(shown: Sequence[Card], liked: Sequence[Card]) -> Picture:
    """`shown` are the exploration's cards, in order."""
    numbers = {card.resource: number for number, card in enumerate(liked, 1)}
    picture, places = Picture(), {}
    for card, item in ((card, card.item) for card in shown if card.item):
        resource, round_number = card.resource, item.round.number
        x, y = places[resource] = _LEFT + (item.position - 1) * _COLUMN, _TOP + round_number * _ROW
        anchors = [places[ground["anchor"]] for ground in item.grounds if ground["anchor"] in places]
        source = anchors[0] if anchors else START if round_number == 1 or resource in numbers else None
        picture.dots.append(Dot(x, y, card, numbers.get(resource), _curve(source, (x, y)) if source else ""))
        picture.rows[round_number] = y
    return picture


def _curve(source: tuple[int, int], target: tuple[int, int]) -> str:
    middle = (source[1] + target[1]) // 2
    return f"M{source[0]} {source[1]}C{source[0]} {middle} {target[0]} {middle} {target[0]} {target[1]}"
