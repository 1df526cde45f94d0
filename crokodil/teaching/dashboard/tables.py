from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, User
from crokodil.core.spreadsheets import csv_lines
from crokodil.library.models import Activity, Post


class Cell(NamedTuple):
    text: str
    url: str = ""
    shade: int | None = None
    """From 0 to 4, in a heat map."""
    percent: int | None = None
    """Drawn as a bar."""


Value = Cell | str | int | float | date


@dataclass(frozen=True)
class Table:
    name: str
    """Names its file."""
    title: str
    columns: Sequence[Value]
    rows: Sequence[Sequence[Value]]
    """The first cell of each says what it is about."""
    empty: str = ""
    hint: str = ""
    is_wordy: bool = False
    """Too much so for a phone, where each row becomes a block."""

    def csv(self) -> Iterator[str]:
        return csv_lines([text_of(value) for value in row] for row in (self.columns, *self.rows))


def text_of(value: Value) -> str:
    return value.text if isinstance(value, Cell) else str(value)


def learner_names(learners: dict[int, User]) -> dict[int, str]:
    """Namesakes get their usernames."""
    names = [str(learner) for learner in learners.values()]
    uses = Counter(names)
    return {
        pk: one.distinct_name if uses[name] > 1 and not one.guest_of_id else name
        for name, (pk, one) in zip(names, learners.items(), strict=True)
    }


def learner_cells(group: Group, learners: dict[int, User]) -> dict[int, Cell]:
    page = reverse("class_learner", args=[group.pk, 0]).removesuffix("0/")  # Once, since there are many.
    return {pk: Cell(name, f"{page}{pk}/") for pk, name in learner_names(learners).items()}


def link_cell(post: Post | None, otherwise: str = "") -> Cell:
    return (
        Cell(str(post), post.get_absolute_url())
        if post
        else Cell(otherwise or _("A link that you cannot see"))
    )


def activity_cell(activity: Activity, text: str = "") -> Cell:
    return Cell(text or activity.name, activity.get_absolute_url())
