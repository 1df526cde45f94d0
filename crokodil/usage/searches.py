"""Recording what learners search for."""

from datetime import timedelta

from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line
from crokodil.library.listings import Listing
from crokodil.library.models import Activity
from crokodil.usage.models import Event
from crokodil.usage.scopes import Scope

_STILL_TYPING, _TAKEN_BACK_WITHIN = timedelta(seconds=8), timedelta(minutes=10)


def record_search(
    *,
    user: User,
    words: str,
    found: Listing | None = None,
    activity: Activity | None = None,
    scope: Scope | None = None,
) -> None:
    """Only a search with a `scope` is its class's, since only then is the learner told so.

    Results come as the learner types, so a search that continues the last one takes its place.
    """
    now, words = timezone.now(), one_line(words)
    last = _last_search(user)
    event = Event(
        user=user,
        action=Event.Action.SEARCH,
        at=now,
        text=words,
        value=len(found.first) if found else None,
        activity=scope.activity if scope else activity,
        group=scope.group if scope else None,
    )
    before, after = caseless(last.text if last else ""), caseless(words)
    if last and last.group_id and not scope and before == after:  # The learner has left the class's scope.
        event.pk = last.pk
    elif last and now - last.at < _STILL_TYPING:
        if before != after and before.startswith(after):  # It is being rubbed out.
            return
        if after.startswith(before):
            event.pk = last.pk
            if found is None and (before, last.group) == (after, event.group):  # A round on the same words.
                event.value = last.value
    event.save()


def withdraw_search(user: User, typed: str) -> None:
    """What looked like a search has turned out to be the start of a link."""
    if (last := _last_search(user)) and caseless(typed).startswith(caseless(last.text)):
        last.delete()


def _last_search(user: User) -> Event | None:
    """If the user has just made one, and done nothing since."""
    last = user.events.filter(at__gt=timezone.now() - _TAKEN_BACK_WITHIN).order_by("at", "pk").last()
    return last if last and last.action == Event.Action.SEARCH else None
