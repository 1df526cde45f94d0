"""Writes one owner's posts, with everything derived from them, in a fixed number of queries."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.text import one_line, searchable
from crokodil.library.links import digest_of
from crokodil.library.models import (
    Activity,
    Audience,
    Filing,
    Post,
    PostText,
    PublicChange,
    Resource,
    Tag,
    Tagging,
)
from crokodil.library.models.posts import new_revision
from crokodil.library.tags import TypedTag, tags_of

Name = TypeVar("Name")

EXCERPT_LENGTH = 320
_ID_DIGITS = 11  # Hexadecimal ones. JavaScript can hold such a number.
_WRITTEN = [
    "resource",
    "url",
    "title",
    "note",
    "audience",
    "deleted_at",
    "excerpt",
    "search_text",
    "revision",
]


@dataclass
class Change:
    """A post, and the tags and filings that it is to have."""

    post: Post
    tags: tuple[TypedTag, ...] = ()
    activities: set[int] = field(default_factory=set)
    text: str = ""  # Stored only if the post has none.
    stored_activities: frozenset[int] = frozenset()
    was_public: bool = False

    @classmethod
    def load(cls, posts: QuerySet[Post]) -> list["Change"]:
        """Begin changes from how these posts are stored."""
        taggings = Prefetch("taggings", Tagging.objects.select_related("tag"))
        changes = []
        for post in posts.prefetch_related(taggings, "filings"):
            filed = {filing.activity_id for filing in post.filings.all()}
            was_public = post.audience == Audience.EVERYONE
            changes.append(cls(post, tags_of(post), filed, "", frozenset(filed), was_public))
        return changes

    @classmethod
    def of(cls, post: Post) -> "Change":
        """Begin a change from how this post is stored, whatever has happened since it was read."""
        [change] = cls.load(Post.objects.filter(pk=post.pk))
        return change

    def drop_text(self) -> None:
        if self.post.excerpt:
            PostText.objects.filter(post=self.post).delete()
            self.post.excerpt = ""


def lock(owner: User) -> None:
    """Make concurrent writes to one library take turns, so that a double submit merges."""
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)


def resources_for(keys: Iterable[str]) -> dict[str, int]:
    digests = {key: digest_of(key) for key in keys}
    stored = Resource.objects.filter(digest__in=digests.values())
    rows = {key: Resource(key=key, digest=digest) for key, digest in digests.items()}
    return _ensure(rows, lambda: dict(stored.values_list("key", "pk")))


def _tags_for(identities: Collection[tuple[str, str]]) -> dict[tuple[str, str], int]:
    stored = Tag.objects.filter(key__in={key for key, _type in identities})
    rows = {(key, type): Tag(key=key, type=type) for key, type in identities}
    return _ensure(
        rows, lambda: {(key, type): pk for key, type, pk in stored.values_list("key", "type", "pk")}
    )


def _ensure(rows: Mapping[Name, Resource | Tag], find: Callable[[], dict[Name, int]]) -> dict[Name, int]:
    """Store the rows that `find` does not, and return the ids of all by name.

    An id is a hash of the row. Counted ids would show who saves a link that somebody else had
    privately saved it before. Where a hash is taken, another is tried.
    """
    for attempt in itertools.count():
        ids = find()
        missing = [row for name, row in rows.items() if name not in ids]
        if not missing:
            break
        for row in missing:
            row.pk = 1 + int(digest_of(f"{attempt}:{row}")[:_ID_DIGITS], 16)
        missing.sort(key=lambda row: row.pk)  # So that two writers cannot deadlock.
        type(missing[0]).objects.bulk_create(missing, ignore_conflicts=True)  # type: ignore[arg-type]
    return ids


def write(owner: User, changes: Collection[Change]) -> None:
    """Store the changes. The caller holds a transaction and the owner's `lock`."""
    _check_filings(owner, changes)
    texts = [change for change in changes if change.text and not change.post.excerpt]
    for change in texts:
        change.post.excerpt = Truncator(one_line(change.text[: 2 * EXCERPT_LENGTH])).chars(EXCERPT_LENGTH)
    for change in changes:
        post = change.post
        labels = (tag.label for tag in change.tags)
        post.search_text = searchable("\n".join([post.title, post.note, post.excerpt, post.url, *labels]))
        post.revision = new_revision()

    earlier = [change.post for change in changes if change.post.pk]
    Post.objects.bulk_update(earlier, _WRITTEN, batch_size=50)
    Post.objects.bulk_create(change.post for change in changes if not change.post.pk)
    PostText.objects.bulk_create(
        [PostText(post=change.post, text=change.text) for change in texts], ignore_conflicts=True
    )
    _write_tags(owner, changes, earlier)
    _write_filings(changes)
    PublicChange.objects.bulk_create(
        PublicChange(post_id=change.post.pk)
        for change in changes
        if change.was_public or change.post.audience == Audience.EVERYONE
    )


def _check_filings(owner: User, changes: Collection[Change]) -> None:
    wanted = {pk for change in changes for pk in change.activities - change.stored_activities}
    if wanted and Activity.objects.visible_to(owner).filter(pk__in=wanted).count() < len(wanted):
        raise PermissionDenied(_("That activity was deleted, or is no longer shared with you."))


def _write_tags(owner: User, changes: Collection[Change], earlier: list[Post]) -> None:
    ids = _tags_for({tag.identity for change in changes for tag in change.tags})

    # With these posts' own taggings gone first, the only post that has a tag can respell it.
    Tagging.objects.filter(post__in=earlier).delete()
    used = Tagging.objects.filter(post__in=owner.posts.live(), tag__in=ids.values())
    spellings = dict(used.values_list("tag", "label").distinct())
    Tagging.objects.bulk_create(
        Tagging(post=change.post, tag_id=pk, label=spellings.setdefault(pk, tag.label))
        for change in changes
        for tag in change.tags
        for pk in [ids[tag.identity]]
    )


def _write_filings(changes: Collection[Change]) -> None:
    for change in changes:
        if removed := change.stored_activities - change.activities:
            Filing.objects.filter(post=change.post, activity__in=removed).delete()
    Filing.objects.bulk_create(
        Filing(post=change.post, activity_id=pk)
        for change in changes
        for pk in sorted(change.activities - change.stored_activities)
    )
