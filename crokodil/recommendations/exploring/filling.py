"""Choosing a round's items."""

from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from crokodil.recommendations.exploring.discoveries import Excursion
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.lists import profile_picks, within
from crokodil.recommendations.models import Exploration, Round, RoundItem
from crokodil.recommendations.picks import Pick, Role, rank
from crokodil.recommendations.recipe import current_recipe
from recommender import discovery
from recommender.explore import ROUND_SIZE, likes, next_query
from recommender.query import Query

DEADLINE = timedelta(seconds=12)
"""How long a learner waits for a worker. Long enough for the sweep to have sent the round again."""
ENDPOINT_DEADLINE = timedelta(seconds=3.5)
"""From when the round was asked for, so that rounds which queued up behind a slow answer wait for none."""


def fill(pending: Round, *, late: bool = False) -> None:
    """Of several attempts at one round, the first to finish counts."""
    picks, local_only = _choose(pending)
    with transaction.atomic():
        unfilled = Round.objects.filter(pk=pending.pk, state=Round.State.PENDING)
        if unfilled.update(state=Round.State.READY, due_at=None, late=late, local_only=local_only):
            RoundItem.objects.bulk_create(
                RoundItem(
                    round=pending,
                    position=position,
                    resource_id=pick.resource,
                    score=pick.score,
                    grounds=[asdict(ground) for ground in pick.grounds],
                    shares=dict(pick.shares),
                    article=pick.article,
                )
                for position, pick in enumerate(picks, 1)
            )


def fill_if_overdue(current: Round) -> None:
    """For whoever polls: past the deadline, stop waiting for a worker."""
    if current.state == Round.State.PENDING and timezone.now() > current.created_at + DEADLINE:
        fill(current, late=True)
        current.refresh_from_db()


def _choose(pending: Round) -> tuple[list[Pick], bool]:
    """The items, and whether the endpoint was missed."""
    exploration = pending.exploration
    learner = Learner(exploration.learner)
    ratings: list[dict[int, int]] = [{} for _ in range(1, pending.number)]
    was_discovered = {}
    earlier = RoundItem.objects.filter(round__exploration=exploration, round__number__lt=pending.number)
    for number, resource, stars, shares in earlier.order_by("pk").values_list(
        "round__number", "resource", "stars", "shares"
    ):
        was_discovered[resource] = discovery.METHOD in shares
        if stars and learner.stands_by(resource, stars):
            ratings[number - 1][resource] = stars

    origin, role, known = _origin(exploration, learner)
    query, exclude = next_query(origin, ratings), {*known, *was_discovered}
    if exploration.origin == Exploration.Origin.PROFILE and not ratings:
        picks = profile_picks(learner, exclude=exclude, limit=ROUND_SIZE, surprise=exploration.surprise)
    else:
        picks = rank(
            learner, query, seed_role=role, exclude=exclude, limit=ROUND_SIZE, surprise=exploration.surprise
        )
    if discovery.METHOD in current_recipe().switched_off:
        return picks, False

    latest = likes(ratings[-1] if ratings else {})
    excursion = Excursion(learner, query, was_discovered, latest)
    seconds = (pending.created_at + ENDPOINT_DEADLINE - timezone.now()).total_seconds()
    found = excursion.picks(
        seed_role=role, exclude=exclude | {pick.resource for pick in picks}, seconds=seconds
    )
    if not found:
        return picks, excursion.went_without_endpoint
    scores = [pick.score for pick in picks if pick.shares]
    places = discovery.places(
        exploration.surprise, scores, len(latest), sum(was_discovered[pk] for pk in latest)
    )
    leading = excursion.explorer.leading(
        [pick.resource for pick in picks], [excursion.fits[pick.resource] for pick in found]
    )
    return discovery.mingled(picks, found, places, leading), excursion.went_without_endpoint


def _origin(exploration: Exploration, learner: Learner) -> tuple[Query, Role, set[int]]:
    """The query, what its seeds are to the learner, and what is no news."""
    if exploration.origin == Exploration.Origin.PROFILE:
        return learner.profile(), Role.START, learner.known
    if activity := exploration.visible_activity():
        return within(learner, activity)
    if exploration.resource_id:
        return learner.resource(exploration.resource_id), Role.START, learner.known
    # Also an activity that is gone: its empty topic leaves only the likes.
    return learner.topic(exploration.question), Role.START, learner.known
