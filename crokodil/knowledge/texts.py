"""Which of a post's texts are read, and which may leave the machine."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from crokodil.library import links
from crokodil.library.models import Activity, Audience, Filing, Post, PostText, Tagging, TagType
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.tags import TypedTag
from recommender.content.reading import LONGEST_READ

_GENRE = TagType.GENRE.value
_LONGEST_SENT = 30_000


class Texts(NamedTuple):
    title: str
    rest: str
    page: str
    """The start of the web page itself. It holds nothing that the post's owner wrote or uploaded."""


def around_the_text(url: str, tags: Iterable[TypedTag]) -> list[str]:
    """What a post's tags and address say of its subject. "Textbook" is not what a page is about."""
    labels = [tag.label for tag in tags if tag.type != _GENRE]
    return [*labels, "" if links.is_placeholder(url) else links.readable_path(url)]


def texts_of(posts: Sequence[Post]) -> dict[int, Texts]:
    ids = [post.pk for post in posts]
    tags, full = defaultdict(list), defaultdict[int, dict[str, str]](dict)
    taggings = Tagging.objects.filter(post__id__among=ids).order_by("pk")
    for pk, label, type in taggings.values_list("post", "label", "tag__type"):
        tags[pk].append(TypedTag(label, type))
    stored = PostText.objects.filter(post__id__among=ids).order_by("origin")
    for pk, origin, text in stored.values_list("post", "origin", Left("text", LONGEST_READ)):
        full[pk][origin] = text
    return {post.pk: _texts(post, tags[post.pk], full[post.pk]) for post in posts}


def _texts(post: Post, tags: Collection[TypedTag], full: dict[str, str]) -> Texts:
    parts = [post.note, *(full.values() or [post.description]), *around_the_text(post.url, tags)]
    # A text that was imported with a post may be anything, but the catalogue's is its page's.
    page = full.get(PostText.Origin.PAGE) or (
        full.get(PostText.Origin.GIVEN, "") if post.owner.is_catalogue else ""
    )
    return Texts(post.title, "\n".join(filter(None, parts)), "" if post.is_file else page[:_LONGEST_SENT])


def digest(*texts: str) -> str:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=16).hexdigest() if any(texts) else ""


def shared_activities(around: QuerySet[Activity] | None = None) -> QuerySet[Activity]:
    """Those of groups, and those that their owner has let somebody into. `around` spares other trees."""
    tops = Activity.objects.all() if around is None else Activity.objects.at_or_above(around)
    return Activity.objects.at_or_below(tops.exclude(Q(group=None, shares=None))).live()


def may_leave(posts: PostQuerySet, *, are_few: bool = False) -> PostQuerySet:
    """Those that are no upload, and that their owner shares with somebody."""
    places = Activity.objects.filter(filings__post__in=posts) if are_few else None
    filed = Filing.objects.filter(activity__in=shared_activities(places)).values("post")
    is_shared = Q(audience__in=[Audience.FRIENDS, Audience.EVERYONE]) | Q(
        audience=Audience.ACTIVITY, pk__in=filed
    )
    return posts.live().filter(is_shared).exclude(url__startswith="/")
