"""Removing a closed account's rows, and then every trace of them. Each step may be repeated."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import QuerySet

from crokodil.accounts.models import Notice, User
from crokodil.core.turns import in_turns
from crokodil.curation import reports
from crokodil.enrichment import uploads
from crokodil.enrichment.models import Upload
from crokodil.library import trash
from crokodil.library.models import PublicChange, Tagging, Withholding
from crokodil.privacy import leftovers, register
from crokodil.privacy.models import Erasure
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.models import RoundItem
from crokodil.usage import relations

_AT_ONCE = 500
_REWRITTEN_UP_TO = 200 << 20


def run(job: Erasure) -> None:
    if user := job.user:
        register.enter(user)
        _note_links_and_tags(job, user)
        _remove_files(user)
        _remove_sessions(user)
        _remove_grounds(user)
        for rows in (user.events.all(), user.posts.all()):
            _delete_in_turns(job, rows)
        reports.forget_reporter(user)
        user.delete()
    leftovers.forget(resources=job.resources, tags=job.tags)
    if Erasure.objects.filter(user__isnull=False, due_at__isnull=False).exists():
        Erasure.objects.filter(pk=job.pk).delete()  # The last of many does the rest for all.
        return
    tidying = (trash.remove_expired, leftovers.remove_unused, _remove_names_from_history)
    for step in (*tidying, _replace_snapshots, relations.refresh):
        job.note_progress()
        step()
    Erasure.objects.filter(pk=job.pk).delete()
    transaction.on_commit(_overwrite_freed_space)


def retry_abandoned() -> None:
    for job in Erasure.objects.filter(due_at=None):
        job.enqueue()


def _note_links_and_tags(job: Erasure, user: User) -> None:
    """An earlier attempt may have deleted some of the posts, so what it noted is kept."""
    saved = user.posts.values_list("resource", flat=True)
    saved_once = user.events.exclude(post=None).exclude(resource=None).values_list("resource", flat=True)
    taken_down = user.notices.filter(kind=Notice.Kind.DELETED).values_list("subject", flat=True)
    withheld = Withholding.objects.filter(owner=user).values_list("resource", flat=True)
    job.resources = list({*job.resources, *saved, *saved_once, *taken_down, *withheld})
    job.tags = list({*job.tags, *Tagging.objects.filter(post__owner=user).values_list("tag", flat=True)})
    job.note_progress(resources=job.resources, tags=job.tags)


def _remove_files(user: User) -> None:
    for rows in (Upload.objects.filter(post__owner=user), user.imports.all()):
        for name in rows.exclude(file="").values_list("file", flat=True):
            default_storage.delete(name)
    uploads.remove_orphans()


def _remove_sessions(user: User) -> None:
    """They can hold a form that was kept across signing in."""
    theirs = (
        one.pk for one in Session.objects.iterator() if one.get_decoded().get(SESSION_KEY) == str(user.pk)
    )
    Session.objects.filter(pk__in=list(theirs)).delete()


def _remove_grounds(user: User) -> None:
    """A reason in somebody else's round quotes words of the posts that it cites."""
    posts = set(user.posts.values_list("pk", flat=True))
    items = RoundItem.objects.filter(resource__in=user.posts.values("resource")).only("grounds")
    for item in list(items):
        kept = [each for each in item.grounds if posts.isdisjoint(each["posts"])]
        if kept != item.grounds:
            RoundItem.objects.filter(pk=item.pk).update(grounds=kept)


def _delete_in_turns(job: Erasure, rows: QuerySet) -> None:
    ids = list(rows.values_list("pk", flat=True))
    for some in in_turns(ids, _AT_ONCE):
        with transaction.atomic():
            rows.filter(id__among=some).delete()
            job.note_progress()


def _remove_names_from_history() -> None:
    """Our admin site stores no names in its history, but anything else that logs through Django does."""
    LogEntry.objects.exclude(object_repr="").update(object_repr="")


def _replace_snapshots() -> None:
    """A rebuild removes the changes that it took in, and another one may finish before ours."""
    waiting = PublicChange.objects.filter(id__among=list(PublicChange.objects.values_list("pk", flat=True)))
    while waiting.exists():
        snapshots.rebuild()
    snapshots.remove_old(keep=1)


def _overwrite_freed_space() -> None:
    """SQLite zeroes what is deleted, but its log and the odd corner of a page can still hold a copy."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            [size] = cursor.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).fetchone()
            if size <= _REWRITTEN_UP_TO:
                cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
