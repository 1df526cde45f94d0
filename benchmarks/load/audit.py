"""Comparing what the site acknowledged with what it has stored. Django must be set up."""

from collections import Counter
from datetime import UTC, datetime

from django.db.models import Q

from benchmarks.load.crowd import Entry
from crokodil.library.models import Post
from crokodil.recommendations.models import Round, RoundItem
from crokodil.usage.models import Event


def audit(journal: dict[str, list[Entry]], since: datetime) -> dict[str, tuple[int, int]]:
    """For each promise, how many cases there were, and in how many it was broken."""
    saves = [(entry["learner"], entry["url"]) for entry in journal["save"]]
    posts = Post.objects.live().filter(
        owner__username__among={name for name, _url in saves}, saved_at__gte=since
    )
    stored = Counter(posts.values_list("owner__username", "url"))
    events = Event.objects.filter(user__in=posts.values("owner"), at__gte=since, action=Event.Action.SAVE)
    recorded = Counter(events.values_list("user__username", "post__url"))

    ratings = {int(item): stars for entry in journal["ratings"] for item, stars in entry["stars"].items()}
    stars = dict(RoundItem.objects.filter(id__among=ratings).values_list("pk", "stars"))
    rounds = Round.objects.filter(created_at__gte=since)
    closed = Round.objects.filter(state=Round.State.CLOSED, items__id__among=ratings)
    rated = RoundItem.objects.filter(round__in=closed).exclude(stars=None)
    owed = Counter(rated.values_list("round__exploration__learner", "resource", "stars"))
    told = Event.objects.filter(at__gte=since, action=Event.Action.RATE)
    paid = Counter(told.values_list("user", "resource", "value"))

    unfilled = rounds.filter(Q(state=Round.State.PENDING) | Q(failed=True))
    waited_for = {entry["id"] for entry in journal["round"]}
    # Locust may cut a learner off in the middle of a request when the run ends.
    settled = rounds.filter(created_at__lt=datetime.fromtimestamp(journal["request"][-1]["at"] - 5, UTC))
    return {
        "An acknowledged save is there, once": (len(saves), sum(stored[save] != 1 for save in saves)),
        "It has one event": (len(saves), sum(recorded[save] != 1 for save in saves)),
        "An acknowledged rating is there": (
            len(ratings),
            sum(stars.get(pk) != n for pk, n in ratings.items()),
        ),
        "A rating has one event": (owed.total(), (owed - paid).total() + (paid - owed).total()),
        "A round is filled": (rounds.count(), unfilled.count()),
        "Somebody waited for it": (
            settled.count(),
            settled.exclude(id__among=waited_for).count(),
        ),
    }
