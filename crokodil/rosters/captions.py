"""Telling a list's titles, notes and sums from its names."""

import re
from collections.abc import Sequence

from crokodil.rosters.columns import Row
from crokodil.rosters.names import ADDRESS, bare

_SUM = re.compile(r"(grand )?(totals?|sum|summe|gesamt|anzahl|count|average|durchschnitt)\b[\W\d]*$")
_NOTE = re.compile(r"^#|:")
_TITLE = re.compile(r"\b(class|klasse|course|roster|report|list of|\w+liste|students|learners|pupils)\b")
_NUMBER = re.compile(r"\b\d")


def among(rows: Sequence[Row], *, has_header: bool) -> dict[int, Row]:
    """By number. But for a sum, they are alone in their rows."""
    texts = [ADDRESS.sub("", next(filter(None, row.cells))).lower() for row in rows]
    numbers_are_rare = sum(bool(_NUMBER.search(bare(text))) for text in texts) <= min(2, len(rows) // 2)
    found = {}
    for at, (row, text) in enumerate(zip(rows, texts, strict=True)):
        is_outermost = at == len(rows) - 1 or (at == 0 and not has_header)
        is_odd = _TITLE.search(text) or (numbers_are_rare and _NUMBER.search(bare(text)))
        is_alone = sum(map(bool, row.cells)) == 1
        if _SUM.match(text) or (is_alone and (_NOTE.search(text) or (is_outermost and is_odd))):
            found[row.number] = row
    return found


def stands_apart(rows: Sequence[Row]) -> bool:
    """Whether the list's only gap is below its first row."""
    is_gapless_below = len(rows) > 3 and rows[-1].number - rows[1].number == len(rows) - 2
    return is_gapless_below and rows[1].number > rows[0].number + 1
