"""Lays out a class's activity over time as stacked bars, in a box of 100 by 100."""

import math
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from crokodil.teaching.dashboard.timeline import Timeline

_FILLED = 0.72


class Block(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    series: int
    events: int
    label: str
    start: date


@dataclass(frozen=True)
class Picture:
    blocks: list[Block]
    labels: list[str]
    ticks: tuple[int, int, int]
    """From the top down."""
    days: tuple[date, date, date]
    total: int
    busiest: date


def draw_timeline(timeline: Timeline) -> Picture:
    starts, labels = timeline.starts, list(timeline.series)
    stacks = list(zip(*timeline.series.values(), strict=True))
    totals = list(map(sum, stacks))
    half, step = _round_up(max(totals) / 2), 100 / len(starts)
    blocks = []
    for at, (start, counts) in enumerate(zip(starts, stacks, strict=True)):
        top = 100.0
        for series, count in enumerate(counts):
            height = 50 * count / half
            top -= height
            if count:
                box = ((at + (1 - _FILLED) / 2) * step, top, _FILLED * step, height)
                x, y, width, height = (round(length, 2) for length in box)
                blocks.append(Block(x, y, width, height, series, count, labels[series], start))
    days = starts[0], starts[len(starts) // 2], starts[-1]
    return Picture(blocks, labels, (2 * half, half, 0), days, sum(totals), starts[totals.index(max(totals))])


def _round_up(value: float) -> int:
    power: int = 10 ** int(math.log10(max(value, 1)))
    return next(math.ceil(each * power) for each in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if each * power >= value)
