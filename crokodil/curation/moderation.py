"""An admin edits or deletes somebody's post. Its owner is told, and the log says so."""

from collections.abc import Collection, Sequence
from typing import Any

from django.contrib.admin.utils import NestedObjects
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Model

from crokodil.accounts import notices
from crokodil.accounts.models import Notice, User
from crokodil.curation import log, reports
from crokodil.curation.models import Deed, Report
from crokodil.library import posts
from crokodil.library.models import Audience, Filing, Post
from crokodil.library.sharing import shared_posts


@transaction.atomic
def edit_post(*, actor: User, post: Post, **parts: Any) -> Deed:
    """Replace the given ones of `title`, `note` and `tags`, and narrow the `audience`."""
    with posts.changing(post, by_owner=False) as change:
        stored = change.post
        change.give_title(parts.get("title", stored.title))
        stored.note, change.tags = parts.get("note", stored.note), parts.get("tags", change.tags)
        stored.audience = Audience.narrowest(parts.get("audience"), stored.audience)
        count = int(change.is_edited)
    if count:
        _tell(Notice.Kind.EDITED, [(post.owner_id, post.pk)])
    return log.record(actor, Deed.Action.EDIT_POST, count, posts=count, resources=[post.resource_id])


def cascade_of(rows: Sequence[Model]) -> NestedObjects:
    """Collect all that would be deleted with these rows."""
    collector = NestedObjects(using=DEFAULT_DB_ALIAS)
    collector.collect(rows)
    return collector


@transaction.atomic
def delete(*, actor: User, rows: Sequence[Model]) -> None:
    """Delete rows of any one model for good, with the posts and filings that go with them."""
    going: Any = cascade_of(rows).model_objs
    deleted = {post.pk for post in going[Post]}
    _delete_posts(actor, deleted)
    _note_unfiled(actor, {filing.post_id for filing in going[Filing]} - deleted)
    for row in rows:
        row.delete()


def _delete_posts(actor: User, ids: Collection[int]) -> None:
    """They go through the library first, so that search and snapshots follow."""
    going = list(Post.objects.live().filter(id__among=ids).select_related("owner").order_by("owner", "pk"))
    links = list(shared_posts().filter(id__among=ids).values_list("resource", flat=True))
    log.record(actor, Deed.Action.DELETE_POSTS, len(links), posts=len(links), resources=dict.fromkeys(links))
    reports.settle(Report.objects.filter(post__id__among=ids), Report.State.DELETED)
    _tell(Notice.Kind.DELETED, {(post.owner_id, post.resource_id) for post in going})
    for post in going:
        posts.delete_post(post)


def _note_unfiled(actor: User, ids: Collection[int]) -> None:
    """Each owner gets one notice, which names one of their posts."""
    count = shared_posts().filter(id__among=ids).count()
    log.record(actor, Deed.Action.UNFILE_POSTS, count, posts=count)
    unfiled = Post.objects.live().filter(id__among=ids).order_by("pk")
    _tell(Notice.Kind.UNFILED, dict(unfiled.values_list("owner", "pk")).items())


def _tell(kind: Notice.Kind, subjects: Collection[tuple[int, int]]) -> None:
    if subjects:
        notices.send_each(subjects, kind, actor=User.objects.catalogue())
