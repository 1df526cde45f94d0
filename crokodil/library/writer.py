"""Writes one owner's posts, with everything derived from them, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from operator import attrgetter

from django.core.exceptions import PermissionDenied
from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core import bulk
from crokodil.library.announcements import announce
from crokodil.library.changes import COLUMNS, Change
from crokodil.library.identities import tags_for
from crokodil.library.models import Activity, Filing, Post, PostText, SearchEntry, Tag, Tagging
from crokodil.library.models.posts import Restriction, new_revision
from crokodil.library.rulings import judge
from crokodil.library.search import entries
from recommender.words import gist

_ENTRIES_AT_ONCE = 1000
_NARROWED = Restriction.NARROWED.value


def lock(owner: User) -> None:
    """Make concurrent writes to one library take turns, so that a double submit merges."""
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)


def write(owner: User, changes: Collection[Change], *, by_owner: bool = True) -> list[Change]:
    """Store the changes that change anything, and return them.

    A post counts as edited only if its owner really changed it. The caller holds a transaction and
    the owner's `lock`.
    """
    _check_filings(owner, changes)
    now, revision = timezone.now(), new_revision()
    for change in changes if by_owner else ():
        if change.is_edited:
            change.post.edited_at = now
        if change.post.restriction == _NARROWED:
            change.post.restriction = ""
    judge([change.post for change in changes])
    changed = [change for change in changes if not change.post.id or change.needs_writing]
    for change in changed:
        change.post.revision = revision
    _store(owner, changed, now)
    return changed


def renew(owner: User, posts: QuerySet[Post]) -> None:
    """Tell all that is derived from these posts that their rows were changed in another way."""
    changes = Change.load(posts)
    for change in changes:
        change.post.revision = new_revision()
    write(owner, changes, by_owner=False)


def _store(owner: User, changes: Sequence[Change], now: datetime) -> None:
    earlier = [change for change in changes if change.post.id]
    new = [change for change in changes if not change.post.id]
    for change in earlier:
        change.post.unstudied |= bool(change.texts) or change.words != change.stored_words

    bulk.update(Post, [*COLUMNS, "id"], map(attrgetter(*COLUMNS, "id"), (c.post for c in earlier)))
    _insert_posts(owner, [change.post for change in new])
    _write_texts(new, earlier)
    _write_tags(owner, [change for change in changes if change.tags != change.stored_tags])
    _write_filings(owner, changes, now)
    _write_search_entries(new, earlier)
    announce(
        public=(change.post.id for change in changes if change.was_public or change.is_public),
        withdrawn=(change.post.id for change in earlier if change.was_shared and not change.is_shared),
    )


def _check_filings(owner: User, changes: Collection[Change]) -> None:
    wanted = {pk for change in changes for pk in change.activities - change.stored_activities}
    if wanted and Activity.objects.visible_to(owner).filter(id__among=wanted).count() < len(wanted):
        raise PermissionDenied(_("That activity was deleted, or is no longer shared with you."))


def _insert_posts(owner: User, posts: Sequence[Post]) -> None:
    if not posts:
        return
    last = Post.objects.aggregate(last=Max("id"))["last"] or 0
    bulk.insert(Post, COLUMNS, map(attrgetter(*COLUMNS), posts))
    added = Post.objects.filter(id__gt=last).values_list("owner", "resource", "id")
    ids = {resource: pk for by, resource, pk in added if by == owner.pk}
    for post in posts:
        post.id, post._state.adding = ids[post.resource_id], False


def _write_texts(new: Sequence[Change], earlier: Sequence[Change]) -> None:
    for origin in {origin for change in earlier for origin in change.texts}:
        replaced = [change.post.id for change in earlier if origin in change.texts]
        PostText.objects.filter(post__id__among=replaced, origin=origin).delete()
    rows = (
        (change.post.id, origin, *text, {} if origin == PostText.Origin.GIVEN else gist(text.text))
        for change in [*new, *earlier]
        for origin, text in change.texts.items()
        if text.text
    )
    bulk.insert(PostText, ("post", "origin", "text", "cues", "gist"), rows)


def _write_tags(owner: User, changes: Collection[Change]) -> None:
    # With these posts' own taggings gone first, the only post that has a tag can respell it.
    if retagged := [change.post.id for change in changes if change.stored_tags]:
        Tagging.objects.filter(post__id__among=retagged).delete()
    if not (ids := tags_for(tag.identity for change in changes for tag in change.tags)):
        return
    used = Tagging.objects.filter(tag=OuterRef("pk"), owner=owner.pk, post__deleted_at=None)
    spelt = Tag.objects.filter(id__among=ids.values()).values_list("id", Subquery(used.values("label")[:1]))
    spellings = {pk: label for pk, label in spelt if label}
    rows = (
        (change.post.id, pk, owner.pk, spellings.setdefault(pk, tag.label))
        for change in changes
        for tag in change.tags
        for pk in [ids[tag.identity]]
    )
    bulk.insert(Tagging, ("post", "tag", "owner", "label"), rows)


def _write_filings(owner: User, changes: Collection[Change], now: datetime) -> None:
    for change in changes:
        if removed := change.stored_activities - change.activities:
            Filing.objects.filter(post=change.post, activity__in=removed).delete()
    rows = (
        (change.post.id, pk, owner.pk, now)
        for change in changes
        for pk in sorted(change.activities - change.stored_activities)
    )
    bulk.insert(Filing, ("post", "activity", "owner", "filed_at"), rows)


def _write_search_entries(new: Sequence[Change], earlier: Sequence[Change]) -> None:
    rows = (
        (
            change.post.id,
            *entries.head_of(change.post, change.tags),
            *entries.body_of([text.text for text in change.texts.values()]),
        )
        for change in new
    )
    bulk.insert(SearchEntry, ("post", *entries.HEAD, *entries.BODY), rows, chunk=_ENTRIES_AT_ONCE)
    reworded = (
        c for c in earlier if c.words != c.stored_words or c.is_public != c.was_public or c.post.held_audience
    )
    heads = ((*entries.head_of(change.post, change.tags), change.post.id) for change in reworded)
    bulk.update(SearchEntry, (*entries.HEAD, "post"), heads)

    if rewritten := [change.post.id for change in earlier if change.texts]:
        texts = defaultdict(list)
        for pk, text in PostText.objects.filter(post__id__among=rewritten).values_list("post", "text"):
            texts[pk].append(text)
        bulk.update(
            SearchEntry, (*entries.BODY, "post"), ((*entries.body_of(texts[pk]), pk) for pk in rewritten)
        )
