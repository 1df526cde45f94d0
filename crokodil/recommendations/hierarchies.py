"""Activities as the methods that are about them read them."""

from django.db.models import Exists, OuterRef

from crokodil.accounts.models import User
from crokodil.library.models import Activity, Filing, Post
from recommender import query


def activities_seen_by(viewer: User) -> query.Activities:
    """An activity's members are the viewer, and whoever filed a post there that the viewer may see."""
    activities = Activity.objects.visible_to(viewer)
    parents = dict(activities.values_list("pk", "parent"))
    visible = Post.objects.visible_to(viewer).filter(pk=OuterRef("post"))
    rows = Filing.objects.filter(Exists(visible), activity__in=activities).order_by("pk")
    catalogue = User.objects.catalogue_id()
    filings = [
        query.Filing(post, None if owner == catalogue else owner, resource, activity)
        for post, owner, resource, activity in rows.values_list("post", "owner", "post__resource", "activity")
    ]
    members = {(filing.user, filing.activity) for filing in filings if filing.user}
    return query.Activities(
        filings,
        {child: parent for child, parent in parents.items() if parent in parents},
        sorted(members | {(viewer.pk, pk) for pk in parents}),
    )
