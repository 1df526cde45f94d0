"""Merging tags and changing their types, on everybody's posts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

from django.db import transaction
from django.db.models import Count, QuerySet

from crokodil.accounts.models import User
from crokodil.core.turns import taking_turns
from crokodil.curation import log
from crokodil.curation.models import Deed, Retagging
from crokodil.library.bulk_edits import change_many
from crokodil.library.changes import Change
from crokodil.library.models import Audience, Tag, Tagging, TagType
from crokodil.library.sharing import shared_taggings
from crokodil.library.tags import TypedTag, distinct

AT_ONCE = 100
"""Up to so many posts are changed while the admin waits, and more in the background, so many at a time."""


def merge_tags(*, actor: User, into: Tag, tags: Collection[Tag], may_wait: bool = True) -> Deed:
    ids = [tag.pk for tag in tags if tag.pk != into.pk]
    return _begin(actor, Deed.Action.MERGE_TAGS, Retagging(tags=ids, into_id=into.pk), may_wait)


def retype_tags(*, actor: User, tags: Collection[Tag], type: TagType) -> Deed:
    """Where that tag has the type already, the two become one."""
    ids = [tag.pk for tag in tags if tag.type != type]
    return _begin(actor, Deed.Action.RETYPE_TAGS, Retagging(tags=ids, type=type), may_wait=True)


def is_under_way() -> bool:
    return Retagging.objects.filter(due_at__isnull=False).exists()


def posts_with(tags: Collection[int]) -> int:
    """Count the shared posts that have any of these tags."""
    return shared_taggings().filter(tag__id__among=tags).values("post").distinct().count()


def _taggings(tags: Collection[int]) -> QuerySet[Tagging]:
    return Tagging.objects.filter(tag__id__among=tags)


def _begin(actor: User, action: Deed.Action, job: Retagging, may_wait: bool) -> Deed:
    is_small = may_wait and _taggings(job.tags)[: AT_ONCE + 1].count() <= AT_ONCE
    named, posts = filter(None, [job.into_id, *job.tags]), posts_with(job.tags)
    with transaction.atomic():
        deed = log.record(actor, action, len(job.tags), posts=posts, tags=named)
        if is_small:  # The row is there all the same, in case this request dies.
            job.due_at = job.next_due()
            job.save()
        else:
            job.enqueue()
    if is_small:
        Retagging.attempt(job.pk, run)
    return deed


def run(job: Retagging) -> None:
    """A post that is done no longer has the tags, so another attempt goes on with the rest."""
    old = set(Tag.objects.filter(id__among=job.tags).values_list("key", "type"))
    into = TypedTag(_public_spelling(job.into), job.into.type) if job.into else None
    for owner, ids in taking_turns(_batches(job.tags)):
        change_many(owner, owner.posts.all(), ids, partial(_retag, old, into, job.type), by_owner=False)
        job.note_progress()
    Retagging.objects.filter(pk=job.pk).delete()


def _batches(tags: Collection[int]) -> Iterator[tuple[User, list[int]]]:
    posts = defaultdict(set)
    for owner, post in _taggings(tags).values_list("owner", "post"):
        posts[owner].add(post)
    for owner, theirs in posts.items():
        ids = sorted(theirs)
        for start in range(0, len(ids), AT_ONCE):
            if user := User.objects.filter(pk=owner).first():
                yield user, ids[start : start + AT_ONCE]


def _retag(old: set[tuple[str, str]], into: TypedTag | None, type: str, changes: list[Change]) -> None:
    for change in changes:
        change.tags = distinct(
            (into or TypedTag(tag.label, type)) if tag.identity in old else tag for tag in change.tags
        )


def _public_spelling(tag: Tag) -> str:
    """For those who have none of their own. A hidden post's spelling is not handed out."""
    public = tag.taggings.filter(post__audience=Audience.EVERYONE, post__deleted_at=None)
    commonest = public.values_list("label").annotate(uses=Count("pk")).order_by("-uses", "label").first()
    return commonest[0] if commonest else tag.key
