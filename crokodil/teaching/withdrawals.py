"""Taking a search back from a class, with everything that came of it."""

from collections.abc import Collection

from django.db import transaction

from crokodil.accounts.models import Group, User
from crokodil.library import writer
from crokodil.teaching import alerts
from crokodil.usage.models import Event
from crokodil.usage.searches import last_search, search_key, withdraw_searches


def take_back(*, user: User, wordings: Collection[str]) -> list[str]:
    """Withdraw searches, the rounds begun on them and the alerts that rest on them. Return their words.

    With no words, it is the search that the user has just made.
    """
    if not any(map(str.strip, wordings)):
        wordings = [last.text] if (last := last_search(user)) and last.group_id else []
    with transaction.atomic():
        writer.lock(user)
        events = withdraw_searches(user, wordings)
        taken = {
            search_key(event.text): event.text for event in events if event.action == Event.Action.SEARCH
        }
        keys = {*taken, *map(search_key, wordings)}
        in_class = user.explorations.exclude(within=None).values_list("pk", "topic")
        rounds = [pk for pk, topic in in_class if search_key(topic) in keys]
        user.explorations.filter(id__among=rounds).update(within=None)
    for group in Group.objects.classes().filter(id__among={event.group_id for event in events}):
        alerts.forget(group, {event.pk for event in events})
    return list(taken.values())
