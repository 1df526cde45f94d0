"""Subscribing, changing a subscription, starting its checks, and unsubscribing."""

import itertools
from collections.abc import Collection

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crokodil.core.turns import taking_turns
from crokodil.feeds import catalogue
from crokodil.feeds.models import Subscription

AT_ONCE = 2
"""The other threads of the network worker fetch pages."""

_WHAT_IS_READ = {"address", "oai_set", "prefix", "max_entries"}


@transaction.atomic
def save_subscription(subscription: Subscription, changed: Collection[str] = ()) -> None:
    """Store a new one, or the named options of another. A run with the earlier options is called off."""
    if subscription.pk is None:
        subscription.save()
    elif changed:
        fields = {name: getattr(subscription, name) for name in changed}
        if _WHAT_IS_READ.intersection(changed):
            fields |= {
                "conditions": {},
                "since": None,
                "progress": {},
                "failures": 0,
                "error": "",
                "remark": "",
            }
        if {"address", "oai_set"}.intersection(changed):
            fields |= {"kind": "", "source": ""}
        Subscription.objects.filter(pk=subscription.pk).update(**fields, due_at=None, next_at=timezone.now())
    start_due()


def check_now(subscriptions: QuerySet[Subscription]) -> int:
    """Return how many are being checked, or soon will be."""
    active = Subscription.objects.filter(pk__in=subscriptions.values("pk"), is_paused=False)
    count = active.update(next_at=timezone.now())
    start_due()
    return count


def start_due() -> int:
    """Start the runs that there is room for, the longest due first, and return how many."""
    due = Subscription.objects.filter(is_paused=False, due_at=None, next_at__lte=timezone.now())
    if settings.OFFLINE or not due.exists():
        return 0
    with transaction.atomic():
        room = max(0, AT_ONCE - Subscription.objects.filter(due_at__isnull=False).count())
        started = list(due.select_for_update().order_by("next_at")[:room])
        for subscription in started:
            subscription.enqueue()
    return len(started)


def unsubscribe(subscription: Subscription, *, remove_links: bool) -> int:
    """Return how many links left the catalogue. If this is interrupted, the subscription stays, paused."""
    Subscription.objects.filter(pk=subscription.pk).update(is_paused=True, due_at=None)
    removed = 0
    for _turn in taking_turns(itertools.count()):
        if not subscription.entries.exists():
            break
        if remove_links:
            removed += catalogue.remove(subscription.entries.all())
        else:
            catalogue.keep(subscription.entries.all())
    Subscription.objects.filter(pk=subscription.pk).delete()
    return removed
