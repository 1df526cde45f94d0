"""What a second worker gains, on a site that is otherwise idle. Django must be set up."""

import time
from collections.abc import Callable
from contextlib import ExitStack

from django.db import transaction
from django.test import override_settings

from benchmarks.live_site import wait_for
from benchmarks.load.campus import CLASS_SIZE
from benchmarks.load.report import table
from benchmarks.load.sites import Cluster
from crokodil.accounts.models import User
from crokodil.core import celery
from crokodil.knowledge import upkeep
from crokodil.knowledge.models import Study
from crokodil.library.announcements import NO_POST, announce
from crokodil.library.models import Post
from crokodil.recommendations.corpus import slices, snapshots
from crokodil.recommendations.exploring.explorations import begin_exploration
from crokodil.recommendations.models import Round, Snapshot
from crokodil.recommendations.tasks import refresh_snapshot
from crokodil.usage.models import RelationSet
from crokodil.usage.tasks import refresh_sets

ROUNDS, CLASSES, POSTS = 100, 100, 2000
_START = 5  # Seconds.


def fill_rounds() -> None:
    learners = User.objects.filter(username__startswith="learner").order_by("pk")[: 2 * CLASS_SIZE]
    with transaction.atomic():
        ids = [
            begin_exploration(learner=learners[n % len(learners)], topic=f"data {n}").pk
            for n in range(ROUNDS)
        ]
    wait_for(lambda: not Round.objects.filter(pk__in=ids, state=Round.State.PENDING).exists(), 300, 0.2)


def rebuild_the_snapshot() -> None:
    slices.remove_all_but(())
    announce(public=[NO_POST])
    before = snapshots.current()
    Snapshot.objects.update(rests_until=None)
    refresh_snapshot.delay()
    wait_for(lambda: snapshots.current() != before, 300, 0.2)


def rebuild_relations() -> None:
    scopes = list(
        RelationSet.objects.exclude(scope=RelationSet.SITE).values_list("scope", flat=True)[:CLASSES]
    )
    sets = RelationSet.objects.filter(scope__in=scopes)
    sets.update(source="", rests_until=None)
    celery.spread(refresh_sets, scopes, each=20, expires=300)
    wait_for(lambda: not sets.filter(source="").exists(), 300, 0.2)


def study_posts() -> None:
    ids = list(Post.objects.filter(audience="private").order_by("-pk").values_list("pk", flat=True)[:POSTS])
    Study.objects.filter(post__id__among=ids).delete()
    Post.objects.filter(id__among=ids).update(unstudied=True)
    wait_for(
        lambda: not upkeep.start_local() and not Post.objects.live().filter(unstudied=True).exists(), 300, 0.5
    )


WORK: dict[str, tuple[str, Callable[[], None]]] = {
    f"Fill {ROUNDS} rounds": (celery.ROUNDS, fill_rounds),
    "Rebuild the snapshot, reading every slice": (celery.REBUILDS, rebuild_the_snapshot),
    f"Rebuild the relations of {CLASSES} classes": (celery.REBUILDS, rebuild_relations),
    f"Study {POSTS:,} posts": (celery.KNOWLEDGE, study_posts),
}


def compare(site: Cluster) -> bool:
    rows = (
        [name, *(f"{_seconds(site, *work, count):.1f}" for count in (1, 2))] for name, work in WORK.items()
    )
    table(["Seconds", "One worker", "Two workers"], rows)
    return True


def _seconds(site: Cluster, queue: str, work: Callable[[], None], count: int) -> float:
    """The second time, when the workers have loaded what they need."""
    site.environment["CROKODIL_KNOWLEDGE_WORKERS"] = str(count)
    with ExitStack() as stack, override_settings(STUDY_LANES=count):
        for number in range(count):
            stack.enter_context(site.worker(f"{queue} {number + 1}", queue))
        time.sleep(_START)
        work()
        started = time.monotonic()
        work()
        return time.monotonic() - started
