"""One run of a check. It takes a few steps, and leaves the rest to the next run."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.core.heartbeats import CalledOffError
from crokodil.core.turns import in_turns
from crokodil.enrichment.download import DownloadError, Outcome
from crokodil.feeds import catalogue, sources
from crokodil.feeds.items import Item
from crokodil.feeds.models import Subscription
from crokodil.feeds.readers.oai import ExpiredTokenError

STEPS, SECONDS = 10, 30

_FIRST_WAIT, _LONGEST_WAIT = timedelta(minutes=5), timedelta(days=7)
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=5), timedelta(days=1)
_PAUSES_TAKEN_AT_THEIR_WORD = 5
_OF_A_STEP = ("name", "kind", "source", "conditions", "progress")


def run(subscription: Subscription) -> None:
    with suppress(CalledOffError):
        try:
            is_done = not settings.OFFLINE and _take_steps(subscription)
        except DownloadError as error:
            _put_off(subscription, error)
        else:
            wait = subscription.interval if is_done else timedelta()
            subscription.note_progress(due_at=None, next_at=timezone.now() + wait)


def _take_steps(subscription: Subscription) -> bool:
    """Return whether the check is complete."""
    deadline = time.monotonic() + SECONDS
    for _number in range(STEPS):
        step = sources.next_step(subscription)
        _take(subscription, sources.wanted(subscription, step.items))
        reached = {name: getattr(subscription, name) for name in _OF_A_STEP} | {"failures": 0, "error": ""}
        # A full subscription still reads a repository's changes, for the deletions among them.
        if step.is_last or (step.items and not step.only_changes and not subscription.room()):
            subscription.note_progress(**reached | _conclusion(subscription, step))
            return True
        subscription.note_progress(**reached)
        if time.monotonic() > deadline:
            break
    return False


def _take(subscription: Subscription, items: list[Item]) -> None:
    known = set(subscription.entries.values_list("key", flat=True)) if items else set()
    news = [item for item in items if item.is_deleted == (catalogue.key_of(item) in known)]
    news.sort(key=lambda item: not item.is_deleted)  # These make room.
    for some in in_turns(news, catalogue.BATCH):
        if not (some[0].is_deleted or subscription.room()):
            break
        with transaction.atomic():
            subscription.note_progress()
            catalogue.take(subscription, some)


def _conclusion(subscription: Subscription, step: sources.Step) -> dict[str, object]:
    remark = " ".join(_remarks(subscription))
    return {
        "progress": {},
        "since": sources.next_since(subscription),
        "succeeded_at": timezone.now(),
        "remark": subscription.remark if step.only_changes and subscription.entries.exists() else remark,
    }


def _remarks(subscription: Subscription) -> Iterator[str]:
    if not subscription.entries.exists():
        is_narrowed = subscription.prefix or subscription.oai_set
        yield (
            _("Nothing matches the set or the start of addresses.")
            if is_narrowed
            else _("It has no entries.")
        )
    if count := subscription.progress.get("addressless"):
        yield ngettext("%d entry has no web address.", "%d entries have no web address.", count) % count
    if count := subscription.progress.get("foreign"):
        yield ngettext("%d address is not on its site.", "%d addresses are not on its site.", count) % count
    if count := subscription.progress.get("unread"):
        yield ngettext("%d of its sitemaps was not read.", "%d of its sitemaps were not read.", count) % count


def _put_off(subscription: Subscription, error: DownloadError) -> None:
    """After trouble that may pass, the check goes on from its last step."""
    may_pass = error.outcome in (Outcome.BUSY, Outcome.PASSING)
    doubled = 1 << min(subscription.failures, 12)
    first = _FIRST_WAIT if may_pass else subscription.interval
    wait = min(first * doubled, max(_LONGEST_WAIT, subscription.interval))
    if error.retry_after is not None:
        pause = min(max(timedelta(seconds=error.retry_after), _SHORTEST_PAUSE), _LONGEST_PAUSE)
        wait = pause if subscription.failures < _PAUSES_TAKEN_AT_THEIR_WORD else max(pause, wait)
    fields: dict[str, object] = {"error": error.reason, "failures": subscription.failures + 1}
    if not may_pass or isinstance(error, ExpiredTokenError):
        fields["progress"] = {}
    subscription.note_progress(due_at=None, next_at=timezone.now() + wait, **fields)
