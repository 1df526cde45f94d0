"""Lays out a topic map: a numbered dot for each resource, coloured by its topic, and the topics' names."""

from dataclasses import dataclass
from itertools import count, product
from math import dist
from statistics import median

from django.utils.text import Truncator, capfirst

from crokodil.library.faces import Face
from crokodil.recommendations.concepts import TopicMap
from recommender.knowledge.titles import plain_name
from recommender.topics import Topic

SIZE, _MARGIN = 380, 14
_RADIUS, _LETTER, _LINE = 11, 7, 14


@dataclass(frozen=True)
class Dot:
    x: int
    y: int
    number: int
    face: Face


@dataclass
class Region:
    topic: Topic
    dots: list[Dot]
    label: str = ""
    x: int = 0
    y: int = 0


def draw_topics(found: TopicMap) -> list[Region]:
    numbers, regions = count(1), []
    for topic in found.topics:
        places = sorted(topic.places, key=lambda place: str(found.faces[place.resource].post).casefold())
        dots = [Dot(_scaled(x), _scaled(y), next(numbers), found.faces[pk]) for pk, x, y in places]
        regions.append(Region(topic, dots))
    taken = [(dot.x, dot.y, _RADIUS, _RADIUS) for region in regions for dot in region.dots]
    for region in regions:
        _label(region, taken)
    return regions


def _scaled(share: float) -> int:
    return round(_MARGIN + share * (SIZE - 2 * _MARGIN))


def _label(region: Region, taken: list[tuple[int, int, int, int]]) -> None:
    """At the free place nearest its middle. With none near, the list beside the map has to do."""
    label = Truncator(capfirst(plain_name("".join(region.topic.names[:1])))).chars(22)
    middle = median(dot.x for dot in region.dots), median(dot.y for dot in region.dots)
    across, up = len(label) * _LETTER // 2 + 2, _LINE // 2 + 1
    places = product(range(across, SIZE - across, 6), range(up, SIZE - up, 6))
    for x, y in sorted((at for at in places if dist(at, middle) < SIZE / 3), key=lambda at: dist(at, middle)):
        if all(abs(x - a) >= across + width or abs(y - b) >= up + height for a, b, width, height in taken):
            region.label, region.x, region.y = label, x, y
            taken.append((x, y, across, up))
            return
