"""Who sees an activity, and what becomes of the posts of those who no longer do."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from crokodil.accounts.models import Group, Membership, User
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Filing, Share


def shares_of(activity: Activity) -> QuerySet[Share]:
    """Its own shares, and those that it inherits."""
    return _shares(Activity.objects.at_or_above(activity))


def _shares(activities: QuerySet[Activity]) -> QuerySet[Share]:
    shares = Share.objects.filter(activity__in=activities, group__deleted_at=None)
    return shares.select_related("user", "group").order_by("pk")


def holder_of(activity: Activity) -> User | Group:
    """Whose tree the activity is in."""
    root = Activity.objects.at_or_above(activity).select_related("owner", "group").get(parent=None)
    holder = root.owner or root.group
    assert holder is not None
    return holder


def parties_to(activity: Activity) -> list[User | Group]:
    """The people and groups that see the activity."""
    return list(dict.fromkeys([holder_of(activity), *(share.recipient for share in shares_of(activity))]))


def seen_by(activity: Activity, viewer: User) -> list[User | Group]:
    """The people and groups that see the activity, apart from the viewer."""
    return [party for party in parties_to(activity) if party != viewer]


def people_in(parties: Iterable[User | Group]) -> set[int]:
    """The ids of these people, and of these groups' members."""
    people, groups = set(), []
    for party in parties:
        if isinstance(party, Group):
            groups.append(party.pk)
        else:
            people.add(party.pk)
    return people.union(Membership.objects.filter(group__in=groups).values_list("user", flat=True))


def stranded_filings(activity: Activity) -> QuerySet[Filing]:
    """The filings in a branch whose owners no longer see where they are, and so cannot take them out."""
    branch = Activity.objects.at_or_below(activity)
    shared = defaultdict(list)
    for share in _shares(branch):
        shared[share.activity_id].append(share.recipient)
    viewers: dict[int | None, set[int]] = {activity.parent_id: people_in(parties_to(activity))}
    everywhere = viewers[activity.parent_id]
    for part, _depth in Forest(branch).walk():
        viewers[part.pk] = viewers[part.parent_id] | people_in(shared[part.pk])
    filings = Filing.objects.filter(activity__in=branch).exclude(owner__in=everywhere)
    rows = filings.values_list("pk", "owner", "activity")
    return Filing.objects.filter(id__among=[pk for pk, owner, place in rows if owner not in viewers[place]])


def leave_behind(filings: QuerySet[Filing], place: Activity | None) -> None:
    """Move filings out of a branch that has new viewers, up to the activity that it was part of.

    Whoever sees that activity saw the whole branch, so nobody new gets these posts. Without one,
    the posts are only taken out.
    """
    if place:
        rows = filings.values_list("post", "owner", "filed_at")
        kept = [Filing(post_id=post, owner=owner, activity=place, filed_at=at) for post, owner, at in rows]
        Filing.objects.bulk_create(kept, ignore_conflicts=True)
    filings.delete()
