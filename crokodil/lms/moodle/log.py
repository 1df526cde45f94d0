"""A log once it is read. It holds no IP address and no description."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import IO, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.lms.moodle import times
from crokodil.lms.moodle.times import Stamp

NO_USER, SYSTEM_USER, BAD_DATE, NO_COURSE = "no_user", "system_user", "bad_date", "no_course"
_ROWS_NAMED = 5


class Entry(NamedTuple):
    row: int
    stamp: Stamp
    user: int
    module: str
    """Empty unless the user visited one."""
    digest: int


class Person(NamedTuple):
    name: str
    is_staff: bool


class Module(NamedTuple):
    kind: str
    title: str


@dataclass
class Log:
    entries: list[Entry] = field(default_factory=list)
    people: dict[int, Person] = field(default_factory=dict)
    modules: dict[str, Module] = field(default_factory=dict)
    course: str = ""
    """Its id. Empty if the log names none, or several."""
    course_name: str = ""
    rows: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    first_left_out: dict[str, list[int]] = field(default_factory=dict)

    def leave_out(self, row: int, reason: str) -> None:
        self.left_out[reason] = self.left_out.get(reason, 0) + 1
        if self.left_out[reason] <= _ROWS_NAMED:
            self.first_left_out.setdefault(reason, []).append(row)

    def order(self, chosen: bool | None = None) -> bool | None:
        """Whether the day is first. None if somebody must choose."""
        stamps = dict.fromkeys(entry.stamp for entry in self.entries)
        shown = times.shown_order(stamps)
        if shown is None:
            return chosen if chosen is not None or times.is_open(stamps) else True
        if chosen not in (None, shown):
            raise ValidationError(
                _("The log has dates that can be read only with the day first.")
                if shown
                else _("The log has dates that can be read only with the month first.")
            )
        return shown

    def span(self, day_first: bool) -> tuple[datetime, datetime]:
        moments = [_clock(moment) for entry in self.entries if (moment := entry.stamp.read(day_first))]
        return min(moments), max(moments)

    def oldest_first(self, day_first: bool) -> list[tuple[datetime, Entry]]:
        """Within a minute, only the file's order tells. That is Moodle's, newest first, unless times rise."""
        dated = [(moment, entry) for entry in self.entries if (moment := entry.stamp.read(day_first))]
        clocks = (_clock(moment) for moment, _entry in dated)
        rises = Counter(one < other for one, other in pairwise(clocks) if one != other)
        if rises[True] <= rises[False]:
            dated.reverse()
        return sorted(dated, key=lambda pair: _clock(pair[0]))

    def dump(self, file: IO[bytes]) -> None:
        head = vars(self) | {"entries": None}
        file.writelines(json.dumps(line, default=str).encode() + b"\n" for line in [head, *self.entries])

    @classmethod
    def load(cls, file: IO[bytes]) -> "Log":
        head = json.loads(file.readline())
        head["people"] = {int(user): Person(*person) for user, person in head["people"].items()}
        head["modules"] = {key: Module(*module) for key, module in head["modules"].items()}
        return cls(**head | {"entries": list(_entries(file))})


def _clock(moment: datetime) -> datetime:
    return moment.replace(tzinfo=None) if moment.tzinfo else moment


def _entries(file: IO[bytes]) -> Iterator[Entry]:
    for line in iter(file.readline, b""):
        row, (*moments, form), *rest = json.loads(line)
        day_first, month_first = (moment and datetime.fromisoformat(moment) for moment in moments)
        yield Entry(row, Stamp(day_first, month_first, form), *rest)
