"""Choosing a round's items."""

from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from crokodil.recommendations.interests import Learner
from crokodil.recommendations.lists import filed_in, profile_picks
from crokodil.recommendations.models import Exploration, Round, RoundItem
from crokodil.recommendations.picks import Pick, Role, rank
from recommender.explore import ROUND_SIZE, next_query

DEADLINE = timedelta(seconds=12)
"""How long a learner waits for a worker. Long enough for the sweep to have sent the round again."""


def fill(pending: Round, *, late: bool = False) -> None:
    """Of several attempts at one round, the first to finish counts."""
    picks = _choose(pending)
    with transaction.atomic():
        unfilled = Round.objects.filter(pk=pending.pk, state=Round.State.PENDING)
        if unfilled.update(state=Round.State.READY, due_at=None, late=late):
            RoundItem.objects.bulk_create(
                RoundItem(
                    round=pending,
                    position=position,
                    resource_id=pick.resource,
                    score=pick.score,
                    grounds=[asdict(ground) for ground in pick.grounds],
                    shares=dict(pick.shares),
                )
                for position, pick in enumerate(picks, 1)
            )


def fill_if_overdue(current: Round) -> None:
    """For whoever polls: past the deadline, stop waiting for a worker."""
    if current.state == Round.State.PENDING and timezone.now() > current.created_at + DEADLINE:
        fill(current, late=True)
        current.refresh_from_db()


def _choose(pending: Round) -> list[Pick]:
    exploration = pending.exploration
    learner = Learner(exploration.learner)
    exclude = learner.known
    ratings: list[dict[int, int]] = [{} for _ in range(1, pending.number)]
    earlier = RoundItem.objects.filter(round__exploration=exploration, round__number__lt=pending.number)
    for number, resource, stars in earlier.order_by("pk").values_list("round__number", "resource", "stars"):
        exclude.add(resource)
        if stars and learner.stands_by(resource, stars):
            ratings[number - 1][resource] = stars

    role = Role.START
    if exploration.origin == Exploration.Origin.PROFILE:
        if not ratings:
            return profile_picks(learner, exclude=exclude, limit=ROUND_SIZE, surprise=exploration.surprise)
        origin = learner.profile()
    elif activity := exploration.visible_activity():
        origin, role = learner.activity(activity), Role.FILED
        exclude |= filed_in(learner.user, activity)
    elif exploration.resource_id:
        origin = learner.resource(exploration.resource_id)
    else:  # Also an activity that is gone: its empty topic leaves only the likes.
        origin = learner.topic(exploration.topic)
    return rank(
        learner,
        next_query(origin, ratings),
        seed_role=role,
        exclude=exclude,
        limit=ROUND_SIZE,
        surprise=exploration.surprise,
    )
