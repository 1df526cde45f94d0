"""Recording the searches that learners send, and taking them out of their classes again.

Showing results records nothing. So neither typing, nor a reload, nor the back button is ever a search.
"""

from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line
from crokodil.library import writer
from crokodil.library.models import Activity
from crokodil.usage.models import Event, RelationSet
from crokodil.usage.scopes import Scope
from recommender.usage.searches import is_rewording
from recommender.usage.sessions import GAP

JUST_NOW = timedelta(minutes=10)
_DOUBLE_CLICK, _RESULTS_LAST = timedelta(seconds=3), timedelta(days=1)


def search_key(words: str) -> str:
    """Return what is equal for two searches with the same words."""
    return caseless(one_line(words))


def _searches(user: User) -> QuerySet[Event]:
    return user.events.filter(action=Event.Action.SEARCH, imported_at=None).order_by("-at", "-pk")


def _with_words(searches: Iterable[Event], words: str) -> Event | None:
    key = search_key(words)
    return next((search for search in searches if search_key(search.text) == key), None)


@transaction.atomic
def record_search(
    *,
    user: User,
    words: str,
    found: int | None = None,
    activity: Activity | None = None,
    scope: Scope | None = None,
    once: bool = False,
) -> None:
    """Record a search with so many results. Only one with a `scope` is its class's, as the learner is told.

    With `once`, the learner has used its results, so it may be on record already.
    """
    writer.lock(user)
    now, group = timezone.now(), scope.group if scope else None
    recent = _searches(user).filter(group=group, at__gt=now - (_RESULTS_LAST if once else _DOUBLE_CLICK))
    if not (earlier := _with_words(recent, words)):
        place = scope.activity if scope else activity
        user.events.create(
            action=Event.Action.SEARCH, at=now, text=one_line(words), value=found, activity=place, group=group
        )
    elif found and not earlier.value:
        recent.filter(pk=earlier.pk).update(value=found)


@transaction.atomic
def ask_teachers(*, user: User, words: str, scope: Scope) -> None:
    """Put a search before a class's teachers as a request for material. Asking twice is one request."""
    record_search(user=user, words=words, scope=scope, once=True)
    if search := _with_words(_searches(user).filter(group=scope.group), words):
        user.events.filter(pk=search.pk).update(is_request=True)


def last_search(user: User) -> Event | None:
    """Return the user's latest search, if they have only just made it."""
    return _searches(user).filter(at__gt=timezone.now() - JUST_NOW).first()


def was_just_in_class(user: User, words: str) -> bool:
    recent = _searches(user).filter(at__gt=timezone.now() - JUST_NOW).exclude(group=None)
    return bool(_with_words(recent, words))


def is_withdrawn(user: User, words: str) -> bool:
    """Tell whether the user has taken these words back, and not sent them to a class again since."""
    searches = _searches(user).only("user", "text")
    return bool(
        _with_words(searches.exclude(withdrawn_at=None), words)
        and not _with_words(searches.exclude(group=None), words)
    )


def class_searches(user: User) -> QuerySet[Event]:
    """Return the user's searches that teachers can see, latest first."""
    return _searches(user).exclude(group=None)


def withdraw_searches(user: User, wordings: Collection[str]) -> list[Event]:
    """Take searches out of every class, with their rewordings and all that was done with their results.

    The caller holds the user's lock. The events are returned as they were, and stay the user's own.
    """
    events = list(user.events.filter(imported_at=None).exclude(group=None).order_by("at", "pk"))
    keys = _with_rewordings([event for event in events if event.action == Event.Action.SEARCH], wordings)
    taken, search = [], None
    for event in events:
        if event.action == Event.Action.SEARCH:
            search = event
        if search_key(_words_behind(event, search)) in keys:
            taken.append(event)
    user.events.filter(id__among=[event.pk for event in taken]).update(
        group=None, withdrawn_at=timezone.now()
    )
    classes = {event.group_id for event in taken if event.group_id}
    RelationSet.objects.filter(scope__in=classes).update(checked_at=None)
    return taken


def _with_rewordings(searches: list[Event], wordings: Collection[str]) -> set[str]:
    """Return the keys of these words, and of the searches that put them differently in the same sitting."""
    now, keys = timezone.now(), set(map(search_key, wordings)) - {""}
    waiting = [(key, now) for key in keys]
    waiting += [(search.text, search.at) for search in searches if search_key(search.text) in keys]
    while waiting:
        words, at = waiting.pop()
        for search in searches:
            is_near = abs(search.at - at).total_seconds() <= GAP
            if is_near and (key := search_key(search.text)) not in keys and is_rewording(search.text, words):
                keys.add(key)
                waiting.append((search.text, search.at))
    return keys


def _words_behind(event: Event, search: Event | None) -> str:
    """Return the search that led to an event. A link opened just after one, in its activity, may be its."""
    if event is search:
        return event.text
    if event.query or not search or search.value == 0 or event.action != Event.Action.OPEN:
        return event.query
    return search.text if event.activity_id == search.activity_id and event.at - search.at < JUST_NOW else ""
