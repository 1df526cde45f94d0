"""Which pages are fetched next: the latest saved first, a few at a time, and one at a time from a host."""

import time
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crokodil.core import jobs
from crokodil.enrichment.models import Fetch
from crokodil.library import links, writer
from crokodil.library.models import Post
from crokodil.library.models.posts import Restriction

AT_ONCE = 12
SPACING = timedelta(seconds=1)

_TAKEN_IN = 1000
_LOOKED_AT = 200
_PUT_OFF = timedelta(days=10)  # For a deleted or blocked post, which may yet come back.


def start_due() -> None:
    """Send the workers as many pages as they have room for."""
    if settings.OFFLINE:
        return
    _take_in_unread()
    under_way = Fetch.objects.filter(due_at__isnull=False)
    room = AT_ONCE - under_way.count()
    resting = Fetch.objects.filter(quiet_until__gt=timezone.now())
    hosts = {host for fetches in (under_way, resting) for host in fetches.values_list("host", flat=True)}
    while room > 0 and (due := list(_due().exclude(host__in=hosts).select_related("post")[:_LOOKED_AT])):
        if unwanted := [job.pk for job in due if not _is_wanted(job.post)]:
            Fetch.objects.filter(pk__in=unwanted).update(next_at=timezone.now() + _PUT_OFF)
        for job in due:
            if room > 0 and job.host not in hosts and _is_wanted(job.post):
                hosts.add(job.host)
                room -= _start(job)


def _is_wanted(post: Post) -> bool:
    return not post.deleted_at and post.restriction != Restriction.BLOCKED


def _due() -> QuerySet[Fetch]:
    return Fetch.objects.filter(next_at__lte=timezone.now(), due_at=None).order_by("-next_at")


@transaction.atomic
def _start(job: Fetch) -> bool:
    """False if another worker just has."""
    if current := _due().filter(pk=job.pk).select_for_update().first():
        current.next_at = None
        current.enqueue()
    return current is not None


def _unread() -> QuerySet[Post]:
    """Apart from those with a try under way, which would overwrite what is asked for now."""
    under_way = Fetch.objects.filter(due_at__isnull=False).values("post")
    return Post.objects.live().filter(unread=True).exclude(pk__in=under_way)


def _take_in_unread() -> None:
    """Give new and readdressed posts a row here. An import leaves that to us, and is the faster for it."""
    if not _unread().exists():
        return
    with transaction.atomic():
        latest = _unread().order_by("-pk").select_for_update(skip_locked=True, no_key=True)
        posts = list(latest.values_list("pk", "url", "edited_at")[:_TAKEN_IN])
        Post.objects.filter(id__among=[pk for pk, _url, _at in posts]).update(unread=False)
        fetches = [
            Fetch(pk=pk, host=links.site_of(url), next_at=at) for pk, url, at in posts if _has_page(url)
        ]
        begun_afresh = [
            "host",
            "next_at",
            "checked_at",
            "is_read",
            "failures",
            "was_gone",
            "is_held",
            "error",
        ]
        Fetch.objects.bulk_create(
            fetches, update_conflicts=True, unique_fields=["post"], update_fields=begun_afresh
        )


def _has_page(url: str) -> bool:
    return not (links.is_file(url) or links.is_placeholder(url))


def note_saved(posts: Iterable[Post]) -> None:
    """Record that a person has just given these addresses by hand, in the transaction that stores them."""
    _note(posts, Fetch.Cause.SAVED)


@transaction.atomic
def fetch_again(post: Post) -> None:
    """Have the page read at its owner's wish, whatever its address looks like and its robots.txt says."""
    writer.lock(post.owner)
    if Post.objects.filter(pk=post.pk, url=post.url).update(unread=True):
        _note([post], Fetch.Cause.ASKED)


def _note(posts: Iterable[Post], cause: Fetch.Cause) -> None:
    fetches = [Fetch(pk=p.pk, host=links.site_of(p.url), cause=cause) for p in posts if _has_page(p.url)]
    Fetch.objects.bulk_create(fetches, update_conflicts=True, unique_fields=["post"], update_fields=["cause"])


def catch_up() -> int:
    """Fetch in this process all that is due, but from hosts that asked for a pause. Return how many."""
    done = 0
    while not settings.OFFLINE:
        start_due()
        done += jobs.run_unfinished(Fetch)
        paused = Fetch.objects.filter(quiet_until__gt=timezone.now() + SPACING).values("host")
        if not (_unread().exists() or _due().exclude(host__in=paused).exists()):
            break
        time.sleep(SPACING.total_seconds() / 10)
    return done
