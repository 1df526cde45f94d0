"""Narrowing a list of posts. Begin from `Post.objects.visible_to`, or a part of it."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.text import one_line, searchable, within
from crokodil.library.models import Activity, Filing, Tagging
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.tags import tags_named

MAX_QUERY = 300
MAX_TAGS = 20


def narrow(
    posts: PostQuerySet,
    *,
    words: str = "",
    tags: Collection[str] = (),
    tag_type: str = "",
    activity: Activity | None = None,
) -> PostQuerySet:
    """Posts that meet every condition. An activity includes its parts; words ignore case and accents."""
    for word in searchable(within(MAX_QUERY, one_line(words), _("The search"))).replace('"', " ").split():
        posts = posts.filter(search_text__contains=word)
    if len(tags) > MAX_TAGS:
        raise ValidationError(_("Filter by at most %d tags.") % MAX_TAGS)
    for typed in filter(None, tags):
        posts = posts.filter(pk__in=Tagging.objects.filter(tag__in=tags_named(typed)).values("post"))
    if tag_type:
        posts = posts.filter(pk__in=Tagging.objects.filter(tag__type=tag_type).values("post"))
    if activity:
        filings = Filing.objects.filter(activity__in=Activity.objects.at_or_below(activity).live())
        posts = posts.filter(pk__in=filings.values("post"))
    return posts
