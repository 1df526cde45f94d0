"""Keeping the database's planner informed while many posts are written."""

from crokodil.core import bulk
from crokodil.library.models import Activity, Filing, Post, Resource, SearchEntry, Tag, Tagging

_FIRST_AT = 1500


class Statistics:
    """Refreshed each time that the number of written posts has grown fourfold."""

    def __init__(self) -> None:
        self._written, self._due_at = 0, _FIRST_AT

    def note(self, written: int) -> None:
        self._written += written
        if self._written >= self._due_at:
            bulk.analyse(Post, Resource, Tag, Tagging, Filing, SearchEntry, Activity)
            self._due_at = 4 * self._written
