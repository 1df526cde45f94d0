"""Removing a closed account's rows, and then every trace of them. Each step may be repeated."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import QuerySet

from crokodil.accounts.models import User
from crokodil.core.turns import in_turns
from crokodil.enrichment import uploads
from crokodil.enrichment.models import Upload
from crokodil.library import trash
from crokodil.library.models import PublicChange
from crokodil.privacy import leftovers
from crokodil.privacy.models import Erasure
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.models import RoundItem
from crokodil.usage import relations

_AT_ONCE = 500
_REWRITTEN_UP_TO = 200 << 20


def run(job: Erasure) -> None:
    if user := job.user:
        _remove_files(user)
        _remove_sessions(user)
        _remove_grounds(user)
        for rows in (user.events.all(), user.posts.all()):
            _delete_in_turns(job, rows)
        user.delete()
    if Erasure.objects.filter(user__isnull=False, due_at__isnull=False).exists():
        Erasure.objects.filter(pk=job.pk).delete()  # The last of many does the rest for all.
        return
    tidying = (trash.remove_expired, leftovers.remove_unused, _remove_admin_history)
    for step in (*tidying, _replace_snapshots, relations.refresh):
        job.note_progress()
        step()
    Erasure.objects.filter(pk=job.pk).delete()
    transaction.on_commit(_overwrite_freed_space)


def retry_abandoned() -> None:
    for job in Erasure.objects.filter(due_at=None):
        job.enqueue()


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


def _remove_admin_history() -> None:
    """The admin site's history names what was edited or deleted there."""
    for kind in ContentType.objects.filter(logentry__isnull=False).distinct():
        if model := kind.model_class():
            entries = LogEntry.objects.filter(content_type=kind)
            ids = set(entries.values_list("object_id", flat=True))
            there = map(str, model._default_manager.filter(pk__in=ids).values_list("pk", flat=True))
            entries.filter(object_id__in=ids.difference(there)).delete()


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
