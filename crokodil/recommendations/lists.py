"""For you, suggestions for an activity, and similar resources."""

from collections.abc import Collection

from crokodil.accounts.models import User
from crokodil.library.filters import narrow
from crokodil.library.models import Activity, Post
from crokodil.recommendations import newcomers
from crokodil.recommendations.cards import Card, cards
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.picks import Pick, Role, rank
from recommender.query import Query


def for_you(viewer: User, limit: int = 10) -> list[Card]:
    learner = Learner(viewer)
    return cards(viewer, profile_picks(learner, exclude=learner.known, limit=limit))


def for_activity(viewer: User, activity: Activity, limit: int = 10) -> list[Card]:
    learner = Learner(viewer)
    exclude = learner.known | filed_in(viewer, activity)
    return cards(
        viewer, rank(learner, learner.activity(activity), seed_role=Role.FILED, exclude=exclude, limit=limit)
    )


def similar_to(viewer: User, resource: int, limit: int = 10) -> list[Card]:
    query = Query(seeds={resource: 1})
    return cards(viewer, rank(Learner(viewer), query, seed_role=Role.THIS, exclude=(), limit=limit))


def filed_in(viewer: User, activity: Activity) -> set[int]:
    return set(narrow(Post.objects.visible_to(viewer), activity=activity).values_list("resource", flat=True))


def profile_picks(learner: Learner, *, exclude: Collection[int], limit: int) -> list[Pick]:
    """Where the profile finds too little, the class's material follows, and then what is popular."""
    query, picks = learner.profile(), []
    if learner.owned or query.seeds:
        picks = rank(learner, query, seed_role=Role.RATED, exclude=exclude, limit=limit)
    for source in (newcomers.shared_material, newcomers.popular):
        if len(picks) < limit:
            taken = {*exclude, *(pick.resource for pick in picks)}
            picks += source(learner.user, exclude=taken, limit=limit - len(picks))
    return picks
