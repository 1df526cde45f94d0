"""Trying, now and then, whether weights learned from this site's public posts beat the shipped ones."""

from dataclasses import asdict
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Post
from crokodil.recommendations.corpus.records import read, select
from crokodil.recommendations.models import Trial
from crokodil.recommendations.recipe import current_recipe, use_weights
from recommender import learning, methods
from recommender.evaluation.folksonomy import Folksonomy

PAUSE = timedelta(days=1)
LONGEST_PAUSE = timedelta(days=7)
"""After a crash, and for weights in use, which posts that were withdrawn since have shaped."""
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
    if people_in_public() < methods.CROWD:
        if current_recipe().learned:
            use_weights(None)
        return
    try:
        with transaction.atomic():
            trial = Trial.objects.create(
                number=last.number + 1 if last else 1, posts=Post.objects.public().count()
            )
    except IntegrityError:  # Another worker began it first.
        return
    versions = Tools().versions
    public = [post for part in select(Post.objects.public()) for post in read(part, versions)]
    _conclude(trial, learning.relearn(Folksonomy(public)))


def _is_due(last: Trial | None) -> bool:
    if last is None:
        return True
    age = timezone.now() - last.started_at
    if age >= LONGEST_PAUSE and last.outcome in (Trial.Outcome.WON, Trial.Outcome.UNFINISHED):
        return True
    return age >= PAUSE and abs(Post.objects.public().count() - last.posts) >= CHANGE * last.posts


@transaction.atomic
def _conclude(trial: Trial, result: learning.Trial | None) -> None:
    row = Trial.objects.filter(pk=trial.pk)
    if result is None:
        row.update(outcome=Trial.Outcome.TOO_SMALL)
    else:
        row.update(outcome=Trial.Outcome.WON if result.wins else Trial.Outcome.LOST, **asdict(result))
    use_weights(result.weights if result and result.wins else None)
