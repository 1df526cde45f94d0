"""What reaches anybody but its owner. Everything else is private, whatever audience was chosen for it."""

from collections.abc import Collection

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from crokodil.accounts.models import Friendship, Membership
from crokodil.core.subqueries import one_of
from crokodil.library.links import match_key
from crokodil.library.models import Activity, Audience, Filing, Post, Resource, Share, Tag, Tagging
from crokodil.library.models.activities import ActivityQuerySet
from crokodil.library.models.posts import PostQuerySet


def shared_activities() -> ActivityQuerySet:
    """Find the activities that a person, or a group of two or more, has been let into."""
    members = Membership.objects.filter(group__deleted_at=None).values("group")
    groups = members.annotate(size=Count("pk")).filter(size__gt=1).values("group")
    shares = Share.objects.filter(Q(user__isnull=False) | Q(group__in=groups)).values("activity")
    tops: QuerySet = Activity.objects.filter(group__in=groups).values("pk").union(shares, all=True)
    return Activity.objects.at_or_below(tops).live()


def shared_posts() -> PostQuerySet:
    """Find the posts that their owners share with somebody, also while an admin holds one back."""
    places = list(shared_activities().values_list("pk", flat=True))  # SQLite could not nest it much deeper.
    filed = Filing.objects.filter(activity__id__among=places).values("post")
    friendships = Friendship.objects.filter(accepted=True)
    with_friends = friendships.values("requester").union(friendships.values("addressee"), all=True)
    return Post.objects.live().filter(
        _chosen(Audience.EVERYONE)
        | (_chosen(Audience.FRIENDS) & one_of("owner", with_friends))
        | (_chosen(Audience.ACTIVITY, Audience.FRIENDS) & one_of("pk", filed))
    )


def _chosen(*audiences: Audience) -> Q:
    return Q(audience__in=audiences) | Q(held_audience__in=audiences)


def shared_resources() -> QuerySet[Resource]:
    """Find the links of shared posts, less those merged into an address that only private posts have."""
    merged = Resource.objects.filter(merged_into__isnull=False).values_list("merged_into", "merged_into__key")
    private = private_keys(survivors := dict(merged))
    misnamed = [pk for pk, key in survivors.items() if key in private]
    return Resource.objects.filter(pk__in=shared_posts().values("resource")).exclude(id__among=misnamed)


def private_keys(resources: Collection[int]) -> set[str]:
    """Find the match keys under which these resources are saved in private posts only."""
    saved, shared = (
        set(map(match_key, posts.filter(resource__id__among=resources).values_list("url", flat=True)))
        for posts in (Post.objects.all(), shared_posts())
    )
    return saved - shared


def shared_taggings() -> QuerySet[Tagging]:
    return Tagging.objects.filter(Exists(shared_posts().filter(pk=OuterRef("post"))))


def shared_tags() -> QuerySet[Tag]:
    return Tag.objects.filter(pk__in=shared_taggings().values("tag"))
