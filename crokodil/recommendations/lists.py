"""For you, suggestions for an activity, and similar resources."""

from collections.abc import Collection
from dataclasses import replace
from math import ceil

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.library.filters import narrow
from crokodil.library.models import Activity, Post
from crokodil.recommendations import newcomers
from crokodil.recommendations.cards import Card, cards
from crokodil.recommendations.hierarchies import activities_seen_by
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.picks import Pick, Role, rank
from crokodil.recommendations.recipe import current_recipe
from recommender.graph.hierarchy import ActivityScorer
from recommender.methods import SCORERS
from recommender.query import Query

_TOP_UPS = (
    (newcomers.featured, 0.5),
    (newcomers.shared_material, 1),
    (newcomers.from_friends, 1),
    (newcomers.featured, 1),
    (newcomers.popular, 1),
)


def for_you(viewer: User, limit: int = 10) -> list[Card]:
    learner = Learner(viewer)
    return cards(viewer, profile_picks(learner, exclude=learner.known, limit=limit))


def featured(viewer: User, limit: int = 5) -> list[Card]:
    """What admins feature, less what the viewer is not interested in."""
    return cards(viewer, newcomers.featured(viewer, exclude=Learner(viewer).dismissed, limit=limit))


def for_activity(viewer: User, activity: Activity, limit: int = 10) -> list[Card]:
    learner = Learner(viewer)
    query, role, exclude = within(learner, activity)
    return cards(viewer, rank(learner, query, seed_role=role, exclude=exclude, limit=limit))


def within(learner: Learner, activity: Activity) -> tuple[Query, Role, set[int]]:
    """The query for an activity, what its seeds are to the learner, and what is no news."""
    return learner.activity(activity), Role.FILED, learner.known | filed_in(learner.user, activity)


def similar_to(viewer: User, resource: int, limit: int = 10) -> list[Card]:
    query = Query(seeds={resource: 1})
    return cards(viewer, rank(Learner(viewer), query, seed_role=Role.THIS, exclude=(), limit=limit))


def on_request(
    viewer: User, *, method: str = "", activity: Activity | None = None, tag: str = "", limit: int = 10
) -> list[Card]:
    """For an activity, a tag, both, or else the profile. One method's list is not topped up."""
    if not method and not tag:
        return for_activity(viewer, activity, limit) if activity else for_you(viewer, limit)
    if method and method in current_recipe().switched_off:
        raise ValidationError(_("The method “%s” is switched off on this site.") % method)
    learner = Learner(viewer)
    query, role, exclude = within(learner, activity) if activity else (None, Role.RATED, learner.known)
    query = learner.tag(tag, query) if tag else query or learner.profile()
    if method and issubclass(SCORERS[method], ActivityScorer):
        query = replace(query, activities=activities_seen_by(viewer))
    return cards(viewer, rank(learner, query, seed_role=role, exclude=exclude, limit=limit, method=method))


def filed_in(viewer: User, activity: Activity) -> set[int]:
    return set(narrow(Post.objects.visible_to(viewer), activity=activity).values_list("resource", flat=True))


def profile_picks(
    learner: Learner, *, exclude: Collection[int], limit: int, surprise: float = 0
) -> list[Pick]:
    """Where the profile finds too little: what is featured, the class's, friends', and then the popular.

    What is featured takes half of those places at first, so that it cannot crowd a class's material out.
    """
    query, picks = learner.profile(), []
    if learner.owned or query.seeds or query.sitting:
        picks = rank(learner, query, seed_role=Role.RATED, exclude=exclude, limit=limit, surprise=surprise)
    for source, share in _TOP_UPS:
        if len(picks) < limit:
            taken = {*exclude, *(pick.resource for pick in picks)}
            picks += source(learner.user, exclude=taken, limit=ceil(share * (limit - len(picks))))
    return picks
