"""What an import did, so that it can be undone without touching what its owner has done since."""

import hashlib
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from crokodil.exchange.importer import Stored
from crokodil.exchange.models import Import
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post, Share
from crokodil.library.tags import TypedTag
from crokodil.library.trees import lock_trees

_UNDONE_AT_ONCE = 500


def record(job: Import, stored: Stored) -> None:
    for start in range(0, len(stored.posts), _UNDONE_AT_ONCE):
        some = stored.posts[start : start + _UNDONE_AT_ONCE]
        job.journal.create(at=some[0][0].edited_at, before={post.pk: before for post, before in some})
    job.activities |= {str(made.pk): _words(made) for made in stored.activities}


def _words(activity: Activity) -> str:
    return hashlib.sha256(f"{activity.name}\n{activity.description}".encode()).hexdigest()[:16]


def undo_step(job: Import) -> bool:
    """Take back the latest, and return whether none was left. A post edited since is left as it is."""
    writer.lock(job.owner)
    job.undone_at = job.undone_at or timezone.now()
    step = job.journal.order_by("pk").last()
    if step is None:
        _delete_unused_activities(job)
        return True
    live = Change.load(Post.objects.live().filter(id__among=map(int, step.before)))
    changes = [change for change in live if change.post.edited_at == step.at]
    visible = set(Activity.objects.visible_to(job.owner).values_list("pk", flat=True))
    for change in changes:
        _revert(change, step.before[str(change.post.pk)], visible, job.undone_at)
    writer.write(job.owner, changes, by_owner=False)
    step.delete()
    job.done, job.kept = job.done + 1, job.kept + len(live) - len(changes)
    return False


def _revert(change: Change, before: dict[str, Any] | None, visible: set[int], moment: datetime) -> None:
    post = change.post
    if before is None:
        post.deleted_at = moment
        return
    post.note, post.edited_at = before["note"], datetime.fromisoformat(before["edited_at"])
    if not post.title_found:
        post.title, post.title_found = before["title"], before["title_found"]
    change.tags = tuple(TypedTag(*tag) for tag in before["tags"])
    change.activities = {pk for pk in change.activities if pk in before["activities"] or pk not in visible}
    if post.excerpt and not before["had_text"]:
        change.give_text("")


@transaction.atomic
def _delete_unused_activities(job: Import) -> None:
    """Of those that the import made, the unedited ones with nothing left in them or below them."""
    lock_trees(Activity.objects.filter(id__among=map(int, job.activities)))
    forest = Forest(Activity.objects.managed_by(job.owner).live())
    made = {pk for pk in forest.ids() if job.activities.get(str(pk)) == _words(forest[pk])}
    in_use = {activity.pk for activity, _depth in forest.walk()} - made
    in_use.update(Share.objects.filter(activity__in=made).values_list("activity", flat=True))
    in_use.update(Post.objects.visible_to(job.owner).values_list("filings__activity", flat=True).distinct())
    unused = made - {above.pk for pk in in_use if pk in forest for above in forest.lineage(pk)}
    Activity.objects.filter(pk__in=unused).update(deleted_at=job.undone_at, deleted_by=job.owner)
