"""Takes out of their classes the searches that were only being typed, or were only half taken back.

Version 0.1.0 stored typing as searches, and did not note which were sent. So nothing is deleted: what looks
like a draft or was withdrawn stays the learner's own, and only its class loses it.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from itertools import pairwise
from os.path import commonprefix
from typing import Any

from django.db import migrations
from django.utils import timezone

TYPING, SITTING = timedelta(minutes=10), timedelta(hours=1)
AT_ONCE = 500


def key(text: str) -> str:
    return " ".join(text.casefold().split())


def are_alike(first: str, second: str) -> bool:
    """Tell whether one could have been typed over the other."""
    first, second = key(first), key(second)
    shares_start = 2 * len(commonprefix([first, second])) >= min(len(first), len(second))
    return shares_start or SequenceMatcher(None, first, second).ratio() >= 0.75


def drafts(events: list[Any]) -> Iterator[Any]:
    """Yield the searches that were typed over or rubbed out, or began a link, and led to nothing."""
    for before, event, after in zip([None, *events], events, [*events[1:], None]):
        if event.action != "search" or event.value is None:  # One without a number began a round.
            continue
        following = after if after and after.at - event.at < TYPING else None
        is_link = key(event.text).startswith(("http:", "https:", "www."))
        if following and following.action != "search" and not is_link:
            continue
        is_typed_over = following and are_alike(event.text, following.text)
        is_rubbed_out = (
            before
            and before.action == "search"
            and event.at - before.at < TYPING
            and key(before.text) != key(event.text)
            and key(before.text).startswith(key(event.text))
        )
        if is_link or is_typed_over or is_rubbed_out:
            yield event


def was_withdrawn(text: str, at: datetime, private: list[Any]) -> bool:
    """Tell whether the learner went on with these words outside the class, or came back to them by reloading."""
    return any(
        abs(search.at - at) < SITTING
        and (are_alike(text, search.text) if search.at >= at else key(text) == key(search.text))
        for search in private
    )


def withdrawn(events: list[Any], private: list[Any]) -> Iterator[Any]:
    """Yield the searches that were taken back, and the links that were opened from their results."""
    search = None
    for event in events:
        if event.action == "search":
            search = event if event.group_id and was_withdrawn(event.text, event.at, private) else None
        if search and event.action in ("search", "open") and event.at - search.at < TYPING:
            yield event


def answered_by_meaning(events: list[Any]) -> Iterator[Any]:
    """Yield the searches whose words found nothing, and after which a link was opened or saved all the same."""
    for event, after in pairwise(events):
        is_used = after.action in ("open", "save") and after.at - event.at < TYPING
        if event.action == "search" and event.value == 0 and is_used and after.group_id == event.group_id:
            yield event


def mend(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    Event, Exploration, RoundItem, Alert, Watch = (
        apps.get_model(name).objects.using(alias)
        for name in (
            "usage.Event",
            "recommendations.Exploration",
            "recommendations.RoundItem",
            "teaching.Alert",
            "teaching.Watch",
        )
    )

    def update(ids: Iterable[int], **fields: Any) -> None:
        ids = sorted(ids)
        for start in range(0, len(ids), AT_ONCE):
            Event.filter(pk__in=ids[start : start + AT_ONCE]).update(**fields)

    made_here, moved = Event.filter(imported_at=None), set[int]()
    learners = {*made_here.filter(action="search").exclude(group=None).values_list("user", flat=True)}
    learners.update(Exploration.exclude(within=None).values_list("learner", flat=True))
    for learner in learners:
        own = made_here.filter(user=learner)
        events = list(own.order_by("at", "pk"))
        private = [event for event in events if event.action == "search" and not event.group_id]
        taken = {event.pk for event in withdrawn(events, private) if event.group_id}
        for exploration in Exploration.filter(learner=learner).exclude(within=None):
            items = RoundItem.filter(round__exploration=exploration).values("resource")
            uses = own.filter(at__gte=exploration.started_at, activity=exploration.within_id, resource__in=items)
            uses.update(query=exploration.topic)
            if was_withdrawn(exploration.topic, exploration.started_at, private):
                taken.update(uses.exclude(group=None).values_list("pk", flat=True))
                Exploration.filter(pk=exploration.pk).update(within=None)
        unsent = {event.pk for event in drafts(events) if event.group_id}
        update((event.pk for event in answered_by_meaning(events)), value=None)
        update(taken, group=None, withdrawn_at=timezone.now())
        update(unsent, group=None)
        moved |= taken | unsent

    # The next check raises again those that are still true.
    alerts = Alert.filter(kind__in=["search", "searching", "dead_end"]).exclude(state__in=["handled", "wrong"])
    for pk, cited in list(alerts.values_list("pk", "events")):
        if not moved.isdisjoint(cited):
            Alert.filter(pk=pk).delete()
    Watch.update(checked_at=None)


class Migration(migrations.Migration):
    dependencies = [
        ("recommendations", "0004_classes"),
        ("teaching", "0002_answers"),
        ("usage", "0004_withdrawn_searches"),
    ]

    operations = [migrations.RunPython(mend, migrations.RunPython.noop)]
