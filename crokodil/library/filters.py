"""Narrowing a list of posts. It does not decide who may see them."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from crokodil.library.models import Activity, Filing, Tag, Tagging
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.tags import tags_named

MAX_TAGS = 20
_COMMON = 3000


def narrow(
    posts: PostQuerySet,
    *,
    tags: Collection[str] = (),
    tag_type: str = "",
    activity: Activity | QuerySet[Activity] | None = None,
) -> PostQuerySet:
    """Posts that meet every condition. An activity includes its parts."""
    if len(tags) > MAX_TAGS:
        raise ValidationError(_("Filter by at most %d tags.") % MAX_TAGS)
    for typed in filter(None, tags):
        posts = tagged(posts, list(tags_named(typed).values_list("pk", flat=True)))
    if tag_type:
        posts = _having(posts, Q(tag__in=Tag.objects.filter(type=tag_type)), Q(tag__type=tag_type))
    if activity is not None:
        filings = Filing.objects.filter(activity__in=Activity.objects.at_or_below(activity).live())
        posts = posts.filter(pk__in=filings.values("post"))
    return posts


def tagged(posts: PostQuerySet, tags: list[int]) -> PostQuerySet:
    return _having(posts, Q(tag__in=tags), Q(tag__in=tags, owner=OuterRef("owner")))


def _having(posts: PostQuerySet, from_tags: Q, from_post: Q) -> PostQuerySet:
    """A rare tag leads to its posts. With a common one, it is quicker to go down the list and look.

    The two conditions select the same taggings, each in the way that suits its index.
    """
    taggings = Tagging.objects.filter(from_tags)
    if taggings[:_COMMON].count() < _COMMON:
        return posts.filter(pk__in=taggings.values("post"))
    return posts.filter(Exists(Tagging.objects.filter(from_post, post=OuterRef("pk"))))
