"""What an import did, so that it can be undone without touching what its owner has done since."""

from typing import Any

from django.utils import timezone

from crokodil.core import bulk
from crokodil.exchange.importer import Stored
from crokodil.exchange.models import Import, ImportedPost
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post, Share
from crokodil.library.tags import TypedTag

_UNDONE_AT_ONCE = 1000


def record(job: Import, stored: Stored) -> None:
    """A link that is in the file twice keeps what was there before the first."""
    changed = [post.pk for post, before in stored.posts if before]
    again = set(job.journal.filter(post__id__among=changed).values_list("post", flat=True) if changed else ())
    bulk.insert(
        ImportedPost,
        ("job", "post", "edited_at", "before"),
        ((job.pk, post.pk, post.edited_at, before) for post, before in stored.posts if post.pk not in again),
    )
    if again:
        job.journal.filter(post__id__among=again).update(edited_at=stored.posts[0][0].edited_at)
    job.activities += stored.activities


def undo_batch(job: Import) -> bool:
    """Return whether that was the last. A post that has changed since the import is left as it is."""
    writer.lock(job.owner)
    rows = {row.post_id: row for row in job.journal.order_by("pk")[:_UNDONE_AT_ONCE]}
    if not rows:
        _delete_unused_activities(job)
        return True
    live = Change.load(Post.objects.live().filter(pk__in=rows))
    changes = [change for change in live if change.post.edited_at == rows[change.post.pk].edited_at]
    forest = Forest.visible_to(job.owner)
    for change in changes:
        _revert(change, rows[change.post.pk].before, forest)
    writer.write(job.owner, changes)
    job.journal.filter(post__in=rows).delete()
    job.done, job.kept = job.done + len(rows), job.kept + len(live) - len(changes)
    return False


def _revert(change: Change, before: dict[str, Any] | None, forest: Forest) -> None:
    post = change.post
    if before is None:
        post.deleted_at = timezone.now()
        return
    post.note = before["note"]
    if not post.title_found:
        post.title, post.title_found = before["title"], before["title_found"]
    change.tags = tuple(TypedTag(*tag) for tag in before["tags"])
    change.activities = {pk for pk in change.activities if pk in before["activities"] or pk not in forest}
    if post.excerpt and not before["had_text"]:
        change.give_text("")


def _delete_unused_activities(job: Import) -> None:
    """Of those that the import made, the ones with nothing left in them or below them."""
    forest = Forest(Activity.objects.managed_by(job.owner).live())
    made = {pk for pk in job.activities if pk in forest}
    in_use = {activity.pk for activity, _depth in forest.walk()} - made
    in_use.update(Share.objects.filter(activity__in=made).values_list("activity", flat=True))
    in_use.update(Post.objects.visible_to(job.owner).values_list("filings__activity", flat=True).distinct())
    unused = made - {above.pk for pk in in_use if pk in forest for above in forest.lineage(pk)}
    Activity.objects.filter(pk__in=unused).update(deleted_at=timezone.now(), deleted_by=job.owner)
