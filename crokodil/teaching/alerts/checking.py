"""Raising the alerts that the rules find, within the daily limit, and clearing those that are over."""

import logging
from collections.abc import Callable, Collection, Iterable, Set
from datetime import datetime, timedelta
from itertools import chain, zip_longest

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from crokodil.accounts.models import Group, GroupQuerySet
from crokodil.accounts.zones import zone_of
from crokodil.library.classes import posts_of
from crokodil.teaching.alerts import dead_end, empty, quiet, same_search, searching
from crokodil.teaching.alerts.situation import Finding, Situation
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Alert, Watch
from crokodil.usage.models import Event

logger = logging.getLogger(__name__)

RULES: dict[str, Callable[[Situation], Iterable[Finding]]] = {
    Alert.Kind.SAME_SEARCH: same_search.find,
    Alert.Kind.EMPTY: empty.find,
    Alert.Kind.SEARCHING: searching.find,
    Alert.Kind.DEAD_END: dead_end.find,
    Alert.Kind.QUIET: quiet.find,
}
KEPT_FOR = timedelta(days=30)
"""After it has ended."""
_WHEN_BUSY, _WHEN_CALM, _WHEN_IDLE = timedelta(seconds=15), timedelta(minutes=5), timedelta(hours=1)


def due() -> GroupQuerySet:
    """The classes in which something has happened, and now and then the others, since time passes too."""
    now, events = timezone.now(), Event.objects.filter(group=OuterRef("pk"), imported_at=None)
    has_news = Exists(events.filter(at__gt=OuterRef("watch__checked_at")))
    was_at_work = Exists(events.filter(at__gt=now - _WHEN_IDLE))
    return Group.objects.classes().filter(
        Q(watch__checked_at=None)
        | Q(watch__checked_at__lt=now - _WHEN_BUSY) & has_news
        | Q(watch__checked_at__lt=now - _WHEN_CALM) & was_at_work
        | Q(watch__checked_at__lt=now - _WHEN_IDLE)
    )


def check_due(among: Collection[int] | None = None) -> None:
    for group in due() if among is None else due().filter(id__among=among):
        try:
            check(group)
        except Exception:  # One class must not cost the others their alerts.
            logger.exception("Class %d could not be checked for alerts.", group.pk)
            Watch.objects.update_or_create(group=group, defaults={"checked_at": timezone.now()})


def check_all() -> None:
    for group in Group.objects.classes():
        check(group)


def check_soon(group: Group) -> None:
    Watch.objects.filter(group=group).update(checked_at=None)


def forget(group: Group, events: Set[int]) -> None:
    """Check a class that has lost these events, and delete the alerts that rested on them."""
    check(group)
    ended = group.alerts.exclude(ended_at=None).filter(answers=[]).exclude(state=Alert.State.HANDLED)
    gone = [pk for pk, cited in ended.values_list("pk", "events") if not events.isdisjoint(cited)]
    group.alerts.filter(id__among=gone).delete()


def limit(group: Group, per_day: int | None) -> None:
    Watch.objects.update_or_create(group=group, defaults={"alerts_per_day": per_day, "checked_at": None})


def check(group: Group, now: datetime | None = None) -> None:
    with timezone.override(zone_of(group)):
        _check(group, now or timezone.now())


def _check(group: Group, now: datetime) -> None:
    handled = group.alerts.filter(state=Alert.State.HANDLED)
    answered = list(handled)
    situation = Situation(Ledger(group), now, _still_answered(group, answered))
    found = {kind: list(find(situation)) for kind, find in RULES.items()}
    with transaction.atomic():
        watch, _is_new = Watch.objects.select_for_update().get_or_create(group=group)
        standing = list(group.alerts.select_for_update().filter(ended_at=None).order_by("pk"))
        if (watch.checked_at and watch.checked_at > now) or handled.count() != len(answered):
            return  # Another check, or a teacher, has been quicker.
        for kind, findings in found.items():
            _reconcile(group, kind, findings, [alert for alert in standing if alert.kind == kind], now)
        if not situation.is_holiday:
            _raise_held(group, watch.alerts_per_day, now)
        group.alerts.filter(ended_at__lt=now - KEPT_FOR).delete()
        Watch.objects.filter(pk=watch.pk).update(checked_at=now)


def _still_answered(group: Group, handled: list[Alert]) -> list[int]:
    """Return the events of these alerts, except where the class has lost all that was added for them."""
    added = [pk for alert in handled for pk in alert.answers]
    there = set(posts_of(group).filter(id__among=added).values_list("pk", flat=True)) if added else set()
    standing = (alert for alert in handled if not alert.answers or there.intersection(alert.answers))
    return [pk for alert in standing for pk in alert.events]


def _reconcile(
    group: Group, kind: str, findings: list[Finding], standing: list[Alert], now: datetime
) -> None:
    for finding in findings:
        if alert := _telling(finding, standing):
            standing.remove(alert)
        elif kind == Alert.Kind.SEARCHING and group.alerts.filter(kind=kind, key=finding.key).exists():
            continue  # Once a sitting.
        alert = alert or Alert(group=group, kind=kind, key=finding.key, learner_id=finding.learner)
        alert.events, alert.facts = list(finding.events), dict(finding.facts)
        alert.urgency, alert.activity_id = finding.urgency, finding.activity
        alert.save()
    over = Alert.objects.filter(pk__in=[alert.pk for alert in standing])
    over.filter(state=Alert.State.HELD).delete()
    over.filter(state=Alert.State.OPEN).update(state=Alert.State.CLEARED)
    over.update(ended_at=now)


def _telling(finding: Finding, standing: list[Alert]) -> Alert | None:
    if finding.key:
        return next((alert for alert in standing if alert.key == finding.key), None)
    shared = {alert: len(set(alert.events).intersection(finding.events)) for alert in standing}
    return max((alert for alert in shared if shared[alert]), key=shared.__getitem__, default=None)


def _raise_held(group: Group, per_day: int | None, now: datetime) -> None:
    raised = group.alerts.filter(raised_at__date=timezone.localdate(now)).count()
    held = by_urgency(group.alerts.filter(state=Alert.State.HELD))
    chosen = held if per_day is None else held[: max(0, per_day - raised)]
    Alert.objects.filter(id__among=[alert.pk for alert in chosen]).update(
        state=Alert.State.OPEN, raised_at=now
    )


def by_urgency(alerts: Iterable[Alert]) -> list[Alert]:
    """The most urgent of each kind, then the next of each, so that no kind crowds the others out."""
    ranked = sorted(alerts, key=lambda alert: (-alert.urgency, alert.pk))
    turns = zip_longest(*([alert for alert in ranked if alert.kind == kind] for kind in RULES))
    return [alert for alert in chain.from_iterable(turns) if alert]
