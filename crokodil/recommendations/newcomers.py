"""Lists for learners about whom little is known yet."""

from collections.abc import Collection

from django.db.models import Count, Exists, IntegerField, Max, Min, OuterRef
from django.db.models.functions import Cast

from crokodil.accounts.models import User
from crokodil.library.models import Activity, Filing, Post
from crokodil.recommendations.picks import Ground, Pick
from recommender.scoring import Link

_FRIENDS_POSTS = 200


def featured(viewer: User, *, exclude: Collection[int], limit: int) -> list[Pick]:
    """Of what is public, the links that admins feature, and then those on the domains that they do."""
    rows = (
        Post.objects.public()
        .unhidden(viewer)
        .filter(featured__isnull=False)
        .values_list("featured", "resource")
        .annotate(first=Min("pk"))
        .order_by("featured", "resource")
    )
    chosen = [(pk, first) for _, pk, first in rows[: limit + len(exclude)] if pk not in exclude][:limit]
    return [Pick(resource, 0, (Ground(Link.FEATURED, (first,)),)) for resource, first in chosen]


def shared_material(viewer: User, *, exclude: Collection[int], limit: int) -> list[Pick]:
    """What others filed in the viewer's activities: what is not done first, pinned or often filed."""
    visible = Post.objects.visible_to(viewer).filter(pk=OuterRef("post"))
    filings = Filing.objects.filter(Exists(visible), activity__in=Activity.objects.visible_to(viewer))
    rows = (
        filings.exclude(owner=viewer.pk)
        .values_list("post__resource")
        .annotate(savers=Count("post", distinct=True), latest=Max("pk"))
        .alias(is_done=Min(Cast("activity__done", IntegerField())))
        .alias(is_pinned=Max(Cast("pinned", IntegerField())))
        .order_by("is_done", "-is_pinned", "-savers", "-latest")
    )
    chosen = [latest for resource, _, latest in rows[: limit + len(exclude)] if resource not in exclude][
        :limit
    ]
    found = Filing.objects.select_related("post").in_bulk(chosen)
    return [
        Pick(
            f.post.resource_id,
            0,
            (Ground(Link.FILED, (f.post_id,), user=f.post.owner_id, activity=f.activity_id),),
        )
        for f in map(found.__getitem__, chosen)
    ]


def from_friends(viewer: User, *, exclude: Collection[int], limit: int) -> list[Pick]:
    """The latest first."""
    posts = Post.objects.visible_to(viewer).filter(owner__in=viewer.friend_ids()).newest_first()
    picks: dict[int, Pick] = {}
    for pk, resource, owner in posts.values_list("pk", "resource", "owner")[:_FRIENDS_POSTS]:
        if resource not in exclude:
            picks.setdefault(resource, Pick(resource, 0, (Ground(Link.FRIEND, (pk,), user=owner),)))
    return list(picks.values())[:limit]


def popular(viewer: User, *, exclude: Collection[int], limit: int) -> list[Pick]:
    """What most people saved. Ties go by id, a hash, which spreads a bare catalogue over its subjects."""
    rows = (
        Post.objects.visible_to(viewer)
        .exclude(owner=viewer)
        .values_list("resource")
        .annotate(posts=Count("pk"), first=Min("pk"))
        .order_by("-posts", "resource")
    )
    chosen = [(pk, first) for pk, _, first in rows[: limit + len(exclude)] if pk not in exclude][:limit]
    return [Pick(resource, 0, (Ground(Link.POPULAR, (first,)),)) for resource, first in chosen]
