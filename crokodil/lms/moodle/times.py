"""A log's times, which Moodle spells in the language of whoever exports it."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.text import one_line
from crokodil.exchange.formats import cells

_NUMERIC = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b\.?[ ,-]*(.*)", re.ASCII)
_CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))?(?: Uhr)?", re.ASCII)
_COUNT = re.compile(r"\d{5}[.,]\d+|\d{5}|\d{9,13}", re.ASCII)  # A spreadsheet's days, or Unix time.
_YEARS = range(1990, 2100)


class Stamp(NamedTuple):
    """A time as read with the day first and with the month first. None where that cannot be."""

    day_first: datetime | None
    month_first: datetime | None
    form: str = ""
    """The mark between day and month, if their order is open."""

    def read(self, day_first: bool) -> datetime | None:
        return self.day_first if day_first else self.month_first


@lru_cache(maxsize=1000)
def read_stamp(cell: str) -> Stamp:
    cell = one_line(cell[:100]).removeprefix("'")
    if numeric := _NUMERIC.fullmatch(cell):
        first, mark, second, year, clock = numeric.groups()
        return Stamp(_moment(year, second, first, clock), _moment(year, first, second, clock), mark)
    with suppress(ValueError, ArithmeticError):
        if (moment := _spelt_out(cell)) and moment.year in _YEARS:
            return Stamp(moment, moment)
    return Stamp(None, None)


def _moment(year: str, month: str, day: str, clock: str) -> datetime | None:
    with suppress(ValueError, ArithmeticError):
        date = datetime(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))  # noqa: DTZ001
        if date.year not in _YEARS:
            return None
        if plain := _CLOCK.fullmatch(clock):
            return date.replace(hour=int(plain[1]), minute=int(plain[2]), second=int(plain[3] or 0))
        if ":" in clock and (moment := _parse(clock, date)).date() == date.date():
            return moment
    return None


def _spelt_out(cell: str) -> datetime | None:
    if _COUNT.fullmatch(cell):
        moment = cells.time(cell.replace(",", "."), None)
        return moment.replace(tzinfo=None) if moment and not re.fullmatch(r"\d{9,}", cell) else moment
    if ":" not in cell or not re.search(r"^\d{4}|[a-zA-Z]{3}", cell):
        return None
    with suppress(ValueError):  # A workbook's times can be a hair short of their minute.
        return (datetime.fromisoformat(cell) + timedelta(milliseconds=5)).replace(microsecond=0)
    # With two defaults, a date that lacks a part has two readings.
    one, other = (_parse(cell, datetime(year, month, month)) for year, month in ((2000, 1), (2001, 3)))  # noqa: DTZ001
    return one if one == other else None


def _parse(text: str, default: datetime) -> datetime:
    moment: datetime = parser.parse(text, default=default, tzinfos=_zone)
    moment.utcoffset()  # Raises if it is a day or more.
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CST names several zones, so the teacher's choice holds for it."""
    return offset


def shown_order(stamps: Collection[Stamp]) -> bool | None:
    """Whether the day is first, if a date that can be read in only one way shows it."""
    _check_not_half_converted(stamps)
    day = next((stamp.day_first for stamp in stamps if stamp.day_first and not stamp.month_first), None)
    month = next((stamp.month_first for stamp in stamps if stamp.month_first and not stamp.day_first), None)
    if day and month:
        message = _(
            "Some dates have the day first (%(day)s) and some the month (%(month)s). Export the log again."
        )
        raise ValidationError(message % {"day": f"{day:%d/%m/%y}", "month": f"{month:%m/%d/%y}"})
    return bool(day) if day or month else None


def is_open(stamps: Collection[Stamp]) -> bool:
    """Whether the order matters. Nobody writes the month first with dots."""
    return any(stamp.day_first != stamp.month_first and stamp.form != "." for stamp in stamps)


def _check_not_half_converted(stamps: Collection[Stamp]) -> None:
    """A spreadsheet that expects the other order swaps the dates that it can, and leaves the rest as text."""
    converted = [stamp.day_first for stamp in stamps if stamp.day_first and not stamp.form]
    left = [stamp for stamp in stamps if stamp.form and (stamp.day_first or stamp.month_first)]
    if not (converted and left) or any(stamp.day_first and stamp.month_first for stamp in left):
        return
    if all(moment.day <= 12 for moment in converted):
        raise ValidationError(
            _(
                "A spreadsheet has converted only some of the dates, and may have swapped their day and "
                "month. Use the file as Moodle exports it."
            )
        )
