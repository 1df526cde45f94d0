"""Judging each search by what its learner did next. No other code decides whether a search failed."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import Case, F, When

from crokodil.usage.models import Event
from crokodil.usage.searches import search_key
from crokodil.usage.traces import Trace
from recommender.usage import searches
from recommender.usage.sessions import GAP

_CORRECTED_WITHIN, _KEPT_WITHIN = 5 * 60, 15 * 60  # Seconds.
_TRIES = 3
"""How many of the searches that follow one may be its correction."""
_terms = lru_cache(maxsize=20_000)(searches.terms)


class Outcome(Enum):
    FOUND = auto()
    """The learner opened, saved or liked a result, or has found something on the subject since."""
    CORRECTED = auto()
    """A search soon after mended its spelling, and counts in its place."""
    REPEATED = auto()
    """It was sent again in the same sitting, and counts only then."""
    IN_VAIN = auto()


class _Step(NamedTuple):
    id: int
    second: int
    sitting: int
    resource: int
    value: int
    is_search: bool
    is_kept: bool
    words: str
    """The key of the search, or of the search among whose results the link was."""


def judge(trace: Trace, titles: Mapping[int, str] | None = None) -> dict[int, Outcome]:
    """Return the outcome of each search, by event. `titles` are those of the resources that were used."""
    trace = steps_of(trace)
    said = Case(When(action=Event.Action.SEARCH, then=F("text")), default=F("query"))
    events = Event.objects.filter(id__among=trace["id"].tolist()).annotate(said=said).exclude(said="")
    words = dict(events.values_list("pk", "said"))
    outcomes: dict[int, Outcome] = {}
    for own in trace.by_user():
        columns: list[np.ndarray] = [own["id"], own["second"], own.sittings, own["resource"], own["value"]]
        columns += [own.did(Event.Action.SEARCH), own.is_success]
        rows = zip(*(column.tolist() for column in columns), strict=True)
        steps = [_Step._make((*row, search_key(words.get(row[0], "")))) for row in rows]
        outcomes.update(_outcomes(steps, titles or {}))
    return outcomes


def steps_of(trace: Trace) -> Trace:
    """Return the events that bear on an outcome: what those who searched also opened, saved or liked."""
    is_search = trace.did(Event.Action.SEARCH)
    is_step = is_search | trace.is_success | trace.did(Event.Action.OPEN)
    return trace.where(is_step & np.isin(trace["user"], trace["user"][is_search]))


def _outcomes(steps: list[_Step], titles: Mapping[int, str]) -> Iterator[tuple[int, Outcome]]:
    """Judge one learner's searches, latest first, so that all that came after each is known."""
    answered = set(_answered(steps))
    following: deque[_Step] = deque(maxlen=_TRIES)
    sent: set[tuple[int, str]] = set()
    since = _Finds()
    for step in reversed(steps):
        if not step.is_search:
            since.add(titles.get(step.resource, ""))
            continue
        if (step.sitting, step.words) in sent:
            yield step.id, Outcome.REPEATED
        elif step.words in answered:
            yield step.id, Outcome.FOUND
            since.add(step.words)
        elif _is_corrected(step, following):
            yield step.id, Outcome.CORRECTED
        else:
            yield step.id, Outcome.FOUND if since.cover(step.words) else Outcome.IN_VAIN
        sent.add((step.sitting, step.words))
        following.append(step)


def _answered(steps: list[_Step]) -> Iterator[str]:
    """Yield the searches that led to a link. A link that names no search is put down to the latest one."""
    search = None
    for step in steps:
        if step.is_search:
            search = step
        elif step.words:
            yield step.words
        elif search and _has_led_to(search, step):
            yield search.words


def _has_led_to(search: _Step, use: _Step) -> bool:
    """After a search without results, opening something says little, but keeping something soon does."""
    waited = use.second - search.second
    return waited <= GAP if search.value else use.is_kept and waited <= _KEPT_WITHIN


def _is_corrected(search: _Step, following: Iterable[_Step]) -> bool:
    return any(
        later.second - search.second <= _CORRECTED_WITHIN
        and searches.is_correction(search.words, later.words)
        for later in following
    )


class _Finds:
    """The titles that a learner has used and the searches that served them, by term."""

    def __init__(self) -> None:
        self._holders: dict[str, set[frozenset[str]]] = {}

    def add(self, text: str) -> None:
        for term in (terms := _terms(text)):
            self._holders.setdefault(term, set()).add(terms)

    def cover(self, words: str) -> bool:
        """Tell whether one of them has most of the terms of a search."""
        wanted = _terms(words)
        return any(
            2 * len(wanted & terms) > len(wanted) for term in wanted for terms in self._holders.get(term, ())
        )
