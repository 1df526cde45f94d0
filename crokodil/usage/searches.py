"""Recording what learners search for."""

from datetime import timedelta

from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line
from crokodil.library.listings import Listing
from crokodil.library.models import Activity
from crokodil.usage.models import Event
from crokodil.usage.scopes import Scope

_STILL_TYPING = timedelta(seconds=8)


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
    last = user.events.filter(at__gt=now - _STILL_TYPING).order_by("at", "pk").last()
    event = Event(
        user=user,
        action=Event.Action.SEARCH,
        at=now,
        text=words,
        value=len(found.first) if found else None,
        activity=scope.activity if scope else activity,
        group=scope.group if scope else None,
    )
    if last and last.action == Event.Action.SEARCH:
        before, after = caseless(last.text), caseless(words)
        if before != after and before.startswith(after):  # It is being rubbed out.
            return
        if after.startswith(before):
            event.pk = last.pk
            event.value = last.value if found is None and before == after else event.value
    event.save()
