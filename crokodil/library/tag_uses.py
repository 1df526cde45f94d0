"""Which tags are used on some posts, and how often."""

from dataclasses import dataclass

from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet

from crokodil.accounts.models import User
from crokodil.library.listings import Listing
from crokodil.library.models import Post, Tag, Tagging
from crokodil.library.tags import TypedTag

_FEW_POSTS = 5000
_SAMPLE = 300


@dataclass(frozen=True)
class TagUse:
    id: int
    tag: TypedTag
    posts: int
    """Zero if they were not counted."""


def tag_uses(posts: QuerySet[Post], viewer: User, which: Q | None = None, limit: int = 50) -> list[TagUse]:
    """The commonest tags on these posts, of the tags that meet `which`."""
    ids = list(posts.values_list("pk", flat=True)[:_FEW_POSTS])
    if len(ids) < _FEW_POSTS:
        return _commonest(_on(ids, which), viewer, limit)
    taggings = Tagging.objects.filter(Exists(posts.filter(pk=OuterRef("post"))))
    return _commonest(taggings.filter(tag__in=Tag.objects.filter(which or Q())), viewer, limit)


def tags_in(listing: Listing, viewer: User, which: Q | None = None, limit: int = 50) -> list[TagUse]:
    """The commonest in a list or, if it is long, at its start."""
    if listing.is_whole:
        return _commonest(_on(listing.first, which), viewer, limit)
    sampled = _commonest(_on(listing.first[:_SAMPLE], which), viewer, limit)
    return [TagUse(use.id, use.tag, 0) for use in sampled]


def _on(posts: list[int], which: Q | None) -> QuerySet[Tagging]:
    taggings = Tagging.objects.filter(post__id__among=posts)
    if which is None:
        return taggings
    # Adding 0 keeps SQLite from looking up each pair of a post and a tag.
    return taggings.alias(used=F("tag") + 0).filter(used__in=Tag.objects.filter(which).values("pk"))


def _commonest(taggings: QuerySet[Tagging], viewer: User, limit: int) -> list[TagUse]:
    """In the viewer's spelling where they have one."""
    rows = (
        taggings.values_list("tag", "tag__type")
        .annotate(posts=Count("pk"), own=Min("label", filter=Q(owner=viewer.pk)), anyones=Min("label"))
        .order_by("-posts", "tag__key", "tag__type")
    )
    return [TagUse(pk, TypedTag(own or anyones, type), n) for pk, type, n, own, anyones in rows[:limit]]
