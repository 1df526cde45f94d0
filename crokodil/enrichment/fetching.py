"""One try at a post's page, and what follows from how it went. No outcome removes anything."""

from datetime import timedelta
from functools import partial

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Length
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from crokodil.enrichment import findings, readers, restraint
from crokodil.enrichment.documents import Document
from crokodil.enrichment.download import DownloadError, Outcome, download
from crokodil.enrichment.gaps import gaps_of
from crokodil.enrichment.models import RECHECK, Fetch
from crokodil.enrichment.schedule import SPACING
from crokodil.library import posts, writer
from crokodil.library.models import Post, PostText

RETRIES = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 180, 1200)]
SECOND_LOOK = timedelta(minutes=10)
_SHORT_PAUSE, _LONGEST_PAUSE = timedelta(minutes=1), timedelta(days=1)
_LONGEST_HOST_PAUSE = timedelta(minutes=15)  # One answer must not hold up everybody's links for long.


def run(job: Fetch) -> None:
    post = job.post
    if settings.OFFLINE:  # It was started before the site went offline.
        job.leased_row().update(due_at=None, next_at=timezone.now())
        return
    # Its owner may have asked for one address, and then given another.
    asked = Fetch.objects.filter(pk=job.pk, post__url=post.url).values_list("cause", flat=True)
    document, failure = None, None
    try:
        with translation.override(settings.LANGUAGE_CODE):  # A failure is translated when it is shown.
            document = _read(post.url, cause=asked.first() or "", wants_text=not job.is_read)
            _check_not_shrunk(post, document)
    except DownloadError as error:
        document, failure = None, error
    gaps = gaps_of(document) if document else None  # Slow for a book, so it comes before the lock.
    with transaction.atomic():
        writer.lock(post.owner)
        # The post before its fetch, as the schedule locks them.
        Post.objects.select_for_update(no_key=True).filter(pk=post.pk).first()
        current = job.leased_row().select_for_update().first()
        if current:
            current.due_at, current.quiet_until = None, timezone.now() + SPACING
            if current.post.url == post.url:  # Else the new address gets a try of its own.
                _conclude(current, document, failure)
                current.gaps = current.gaps if gaps is None else gaps
            current.save()


def _read(url: str, *, cause: str, wants_text: bool) -> Document | None:
    got = download(url, allowed=settings.FETCH_ALLOWED, check=partial(restraint.check, cause=cause))
    if not wants_text:
        return None
    try:
        return readers.read_page(got.content, content_type=got.content_type, url=got.url, is_cut=got.is_cut)
    except ValidationError as error:
        outcome = Outcome.BUSY if error.code == "busy" else Outcome.FINAL
        raise DownloadError(" ".join(error.messages), outcome) from error


def _check_not_shrunk(post: Post, document: Document | None) -> None:
    """What stands in for a page that is gone, or now behind a sign-in, is far shorter than it was."""
    earlier = post.texts.filter(origin=PostText.Origin.PAGE).values_list(Length("text"), flat=True).first()
    if document and earlier and len(document.text) < earlier / 2:
        raise DownloadError(_("The page now says much less, so its earlier text is kept."), Outcome.FINAL)


def _conclude(job: Fetch, document: Document | None, failure: DownloadError | None) -> None:
    now, outcome = timezone.now(), failure.outcome if failure else None
    dead = _is_dead(job, outcome)
    wait = RECHECK
    if outcome == Outcome.GONE and not dead:
        wait = SECOND_LOOK
    elif outcome in (Outcome.BUSY, Outcome.PASSING) and job.failures < len(RETRIES):
        wait = RETRIES[job.failures]
    if failure and outcome == Outcome.BUSY:
        pause = min(max(timedelta(seconds=failure.retry_after or 0), _SHORT_PAUSE), _LONGEST_PAUSE)
        job.quiet_until, wait = now + min(pause, _LONGEST_HOST_PAUSE), max(wait, pause)

    job.next_at, job.checked_at, job.error = now + wait, now, failure.reason if failure else ""
    job.failures = job.failures + 1 if failure and wait < RECHECK else 0
    job.was_gone, job.is_read = outcome == Outcome.GONE, job.is_read or document is not None
    job.is_held = outcome == Outcome.HELD
    if wait == RECHECK and not job.post.unread:  # Else its owner has asked once more meanwhile.
        job.cause = ""
    if document or dead != job.post.dead:
        _record(job.post, document, dead=dead)


def _is_dead(job: Fetch, outcome: Outcome | None) -> bool:
    """Gone twice in a row, or out of reach at every try for a day on which other sites answered."""
    if outcome == Outcome.GONE:
        return job.was_gone or job.post.dead
    if outcome == Outcome.PASSING and job.failures >= len(RETRIES):
        is_online = Fetch.objects.filter(error="", quiet_until__gt=timezone.now() - RETRIES[-1]).exists()
        return is_online or job.post.dead
    return job.post.dead and outcome is not None


def _record(post: Post, document: Document | None, *, dead: bool) -> None:
    with posts.changing(post, by_owner=False) as change:
        change.post.dead = dead
        if document:
            findings.take_page(change, document)
