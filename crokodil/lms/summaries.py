"""What an import did, in words."""

from dataclasses import dataclass, field
from datetime import datetime

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from crokodil.lms.moodle.log import BAD_DATE, NO_COURSE, NO_USER, SYSTEM_USER

_REASONS = {
    NO_USER: gettext_lazy("No user is named"),
    SYSTEM_USER: gettext_lazy("Done by Moodle itself"),
    NO_COURSE: gettext_lazy("A message, or something else outside the course"),
    BAD_DATE: gettext_lazy("The date is impossible or cannot be read"),
}


@dataclass
class Summary:
    rows: int = 0
    kept: int = 0
    added: int = 0
    learners: int = 0
    staff: int = 0
    material: int = 0
    course: str = ""
    left_out: dict[str, int] = field(default_factory=dict)
    first_left_out: dict[str, list[int]] = field(default_factory=dict)
    span: str = ""
    readings: list[str] = field(default_factory=list)
    """While the question is open: the span with the day first, and with the month first."""

    def __str__(self) -> str:
        added = ngettext("%d event added", "%d events added", self.added) % self.added
        counts = {"added": added, "known": self.known, "left_out": self.rows - self.kept, "rows": self.rows}
        return _("%(added)s, %(known)d already there, %(left_out)d left out, of %(rows)d rows.") % counts

    @property
    def known(self) -> int:
        return self.kept - self.added

    def omissions(self) -> list[tuple[str, int, str]]:
        """Each reason, how many rows it holds for, and the first of them."""
        return [
            (str(reason), count, self._rows(key))
            for key, reason in _REASONS.items()
            if (count := self.left_out.get(key))
        ]

    def _rows(self, reason: str) -> str:
        rows = self.first_left_out[reason]
        listed = ", ".join(map(str, sorted(rows))) + (", …" if len(rows) < self.left_out[reason] else "")
        return ngettext("row %s", "rows %s", len(rows)) % listed


def span_in_words(span: tuple[datetime, datetime]) -> str:
    first, last = (date_format(moment, _("j F Y")) for moment in span)
    return first if first == last else _("%(first)s to %(last)s") % {"first": first, "last": last}
