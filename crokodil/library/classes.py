"""What belongs to a class. Its teachers may see all of this, being members of it and of its groups."""

from django.db.models import BigIntegerField, Q, QuerySet
from django.db.models.functions import Coalesce

from crokodil.accounts.models import Group, GroupQuerySet, Membership, User
from crokodil.core.subqueries import compiled_once, one_of
from crokodil.library.models import Activity, Audience, Filing, Hiding, Post, Share
from crokodil.library.models.activities import ActivityQuerySet
from crokodil.library.models.posts import PostQuerySet


def classes_of(user: User) -> GroupQuerySet:
    return Group.objects.classes().of(user).order_by("pk")


def classes_learnt_in(user: User, activity: int | None = None) -> GroupQuerySet:
    groups = classes_with(user, activity) if activity else classes_of(user)
    return groups.exclude(pk__in=Group.objects.taught_by(user))


def classes_with(user: User, activity: int) -> GroupQuerySet:
    """The user's classes in which this is an activity."""
    return classes_of(user).filter(pk__in=_holders(activity))


@compiled_once
def _holders(activity: int) -> QuerySet:
    """The groups whose tree it is in or with which it is shared, and for a part of a class that class."""
    above = Activity.objects.at_or_above(Activity.objects.filter(pk=activity))
    ids = above.values("group").union(Share.objects.filter(activity__in=above).values("group"), all=True)
    return (
        Group.objects.live()
        .filter(pk__in=ids)
        .values(whole=Coalesce("part_of", "pk", output_field=BigIntegerField()))
    )


def activities_of(group: Group) -> ActivityQuerySet:
    """The trees of the class and of its groups, and what is shared with any of them."""
    groups = Group.objects.live().filter(Q(pk=group.pk) | Q(part_of=group)).values("pk")
    shared = Share.objects.filter(group__in=groups).values("activity")
    tops: QuerySet = Activity.objects.filter(group__in=groups).values("pk").union(shared, all=True)
    return Activity.objects.at_or_below(tops).live()


def filings_of(group: Group) -> QuerySet[Filing]:
    """Those in its activities whose posts are neither private, deleted nor hidden."""
    filings = _all_filings(group).filter(post__deleted_at=None)
    return filings.exclude(post__audience=Audience.PRIVATE).exclude(post__in=hidden_posts(group))


def _all_filings(group: Group) -> QuerySet[Filing]:
    return Filing.objects.filter(activity__id__among=list(activities_of(group).values_list("pk", flat=True)))


def posts_of(group: Group) -> PostQuerySet:
    return Post.objects.filter(pk__in=filings_of(group).values("post"))


def open_to(group: Group) -> PostQuerySet:
    """Its posts, and those that are shared with everyone and not hidden from it."""
    filed = ~Q(audience=Audience.PRIVATE) & one_of("pk", _all_filings(group).values("post"))
    unhidden = Post.objects.live().exclude(one_of("pk", hidden_posts(group).values("pk")))
    return unhidden.filter(Q(audience=Audience.EVERYONE) | filed)


def hidden_posts(group: Group) -> PostQuerySet:
    return Post.objects.covered_by(group.hidings.all())


def published_in(group: Group) -> set[int]:
    """The resources that its teachers have filed or pinned."""
    teachers = group.memberships.filter(role=Membership.Role.TEACHER).values("user")
    theirs = filings_of(group).filter(Q(owner__in=teachers) | Q(pinned=True))
    return set(theirs.values_list("post__resource", flat=True))


def follow_new_address(post: Post, old_resource: int) -> None:
    """A hidden post stays hidden, and a teacher has pinned the old link only."""
    for hiding in Hiding.objects.filter(resource=old_resource, owner=post.owner):
        kept = {"reason": hiding.reason, "hidden_by_id": hiding.hidden_by_id}
        hiding.group.hidings.get_or_create(resource_id=post.resource_id, owner=post.owner, defaults=kept)
    for filing in post.filings.filter(pinned=True):
        if not classes_with(post.owner, filing.activity_id).taught_by(post.owner).exists():
            post.filings.filter(pk=filing.pk).update(pinned=False)
