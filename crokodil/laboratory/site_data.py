"""All that the site holds as a data set to evaluate on, whoever may see it."""

from collections import defaultdict
from collections.abc import Iterable

from crokodil.accounts.models import CATALOGUE_USERNAME, Friendship, Group, Membership
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Activity, Filing, Post, Share, Tag
from crokodil.recommendations.corpus.records import read, select
from recommender import query
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.protocols import Dataset


def read_site() -> Dataset:
    tools = Tools()
    posts = [post for part in select(Post.objects.live()) for post in read(part, tools.versions)]
    groups = _groups()
    friendships = Friendship.objects.filter(accepted=True).values_list("requester", "addressee")
    whole = Folksonomy(posts, _others(friendships), _others(groups.values()), _activities(groups))
    return Dataset(whole, dict(Tag.objects.values_list("pk", "key")), reader=tools.reader)


def _groups() -> dict[int, list[int]]:
    members = defaultdict(list)
    for group, user in Membership.objects.filter(group__in=Group.objects.live()).values_list("group", "user"):
        members[group].append(user)
    return members


def _others(circles: Iterable[Iterable[int]]) -> dict[int, set[int]]:
    """For each user, who else is in one of these circles with them."""
    others: dict[int, set[int]] = defaultdict(set)
    for circle in map(set, circles):
        for user in circle:
            others[user] |= circle - {user}
    return dict(others)


def _activities(groups: dict[int, list[int]]) -> query.Activities:
    """An activity's members are those who own it, with whom it is shared, or who filed in it."""
    live, filings = Activity.objects.live(), _filings()
    members = {(filing.user, filing.activity) for filing in filings if filing.user is not None}
    grants = [
        *live.filter(parent=None).values_list("pk", "owner", "group"),
        *Share.objects.filter(activity__in=live).values_list("activity", "user", "group"),
    ]
    for activity, user, group in grants:
        members.update((member, activity) for member in ([user] if user else groups.get(group, ())))
    return query.Activities(filings, dict(live.exclude(parent=None).values_list("pk", "parent")), members)


def _filings() -> list[query.Filing]:
    live = Filing.objects.filter(post__deleted_at=None, activity__deleted_at=None).order_by("filed_at", "pk")
    rows = live.values_list("post", "post__owner", "post__owner__username", "post__resource", "activity")
    return [
        query.Filing(post, None if name == CATALOGUE_USERNAME else owner, resource, activity)
        for post, owner, name, resource, activity in rows
    ]
