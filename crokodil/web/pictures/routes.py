"""Lays out common paths like a plan of bus lines: a row for each link, and a line for each path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

from crokodil.library.models import Post
from recommender.usage.paths import Path

ROW, HEAD, COLUMN = 40, 48, 28
"""In pixels. The list of titles beside the picture has the same heights."""


class Line(NamedTuple):
    name: str
    learners: int
    x: int
    top: int
    bottom: int
    thickness: int
    stops: list[int]
    """Their heights, in the order in which they are taken."""


@dataclass(frozen=True)
class Picture:
    lines: list[Line]
    rows: list[Post | None]
    rules: range
    width: int
    height: int


def draw_paths(paths: Sequence[Path], posts: Mapping[int, Post]) -> Picture:
    order: list[int] = []
    # A new link goes right after the one before it, so that lines mostly run downwards.
    for path in sorted(paths, key=lambda path: -len(path.resources)):
        at = next((order.index(pk) for pk in path.resources if pk in order), len(order))
        for pk in path.resources:
            if pk not in order:
                order.insert(at, pk)
            at = order.index(pk) + 1
    most, lines = max((len(path.learners) for path in paths), default=1), []
    for column, (name, path) in enumerate(zip(ascii_uppercase, paths, strict=False)):
        stops = [HEAD + ROW * order.index(pk) + ROW // 2 for pk in path.resources]
        x, learners = COLUMN * column + COLUMN // 2, len(path.learners)
        lines.append(Line(name, learners, x, min(stops), max(stops), 2 + round(8 * learners / most), stops))
    height = HEAD + ROW * len(order)
    return Picture(
        lines, [posts.get(pk) for pk in order], range(HEAD, height, ROW), COLUMN * len(lines), height
    )
