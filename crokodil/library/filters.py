"""Narrowing a list of posts. Begin from `Post.objects.visible_to`, or a part of it."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.library.models import Activity, Filing, Tag, Tagging
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.tags import tags_named

MAX_TAGS = 20


def narrow(
    posts: PostQuerySet,
    *,
    tags: Collection[str] = (),
    tag_type: str = "",
    activity: Activity | None = None,
) -> PostQuerySet:
    """Posts that meet every condition. An activity includes its parts."""
    if len(tags) > MAX_TAGS:
        raise ValidationError(_("Filter by at most %d tags.") % MAX_TAGS)
    for typed in filter(None, tags):
        named = list(tags_named(typed).values_list("pk", flat=True))  # A planner must know how common it is.
        posts = posts.filter(pk__in=Tagging.objects.filter(tag__in=named).values("post"))
    if tag_type:
        posts = posts.filter(
            pk__in=Tagging.objects.filter(tag__in=Tag.objects.filter(type=tag_type)).values("post")
        )
    if activity:
        filings = Filing.objects.filter(activity__in=Activity.objects.at_or_below(activity).live())
        posts = posts.filter(pk__in=filings.values("post"))
    return posts
