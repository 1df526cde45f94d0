"""Trying, now and then, whether weights learned from this site's public posts beat the shipped ones."""

from collections import defaultdict
from dataclasses import asdict
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from crokodil.accounts.models import Friendship, User
from crokodil.library.models import Post
from crokodil.recommendations.models import Trial
from crokodil.recommendations.recipe import use_weights
from crokodil.recommendations.records import read, select
from recommender import learning, methods
from recommender.evaluation.folksonomy import Folksonomy

PAUSE = timedelta(days=1)
CHANGE = 0.1
"""By what part the number of public posts must have changed."""


def last_trial() -> Trial | None:
    return Trial.objects.order_by("-number").first()


def people_in_public() -> int:
    return Post.objects.public().filter(owner__in=User.objects.people()).values("owner").distinct().count()


def relearn_if_due() -> None:
    """A trial that crashes still counts as the last one, so it is not begun again and again."""
    last = last_trial()
    if not _is_due(last):
        return
    try:
        with transaction.atomic():
            trial = Trial.objects.create(
                number=last.number + 1 if last else 1, posts=Post.objects.public().count()
            )
    except IntegrityError:  # Another worker began it first.
        return
    _conclude(trial, learning.relearn(_public_data()))


def _is_due(last: Trial | None) -> bool:
    if last and (
        timezone.now() < last.started_at + PAUSE
        or abs(Post.objects.public().count() - last.posts) < CHANGE * last.posts
    ):
        return False
    return people_in_public() >= methods.CROWD


def _public_data() -> Folksonomy:
    friends = defaultdict(set)
    for one, other in Friendship.objects.filter(accepted=True).values_list("requester", "addressee"):
        friends[one].add(other)
        friends[other].add(one)
    return Folksonomy([post for part in select(Post.objects.public()) for post in read(part)], dict(friends))


@transaction.atomic
def _conclude(trial: Trial, result: learning.Trial | None) -> None:
    row = Trial.objects.filter(pk=trial.pk)
    if result is None:
        row.update(outcome=Trial.Outcome.TOO_SMALL)
    else:
        row.update(outcome=Trial.Outcome.WON if result.wins else Trial.Outcome.LOST, **asdict(result))
    use_weights(result.weights if result and result.wins else None)
