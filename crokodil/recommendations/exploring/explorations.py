"""Beginning explorations, rating their rounds, and keeping what was liked."""

from collections.abc import Collection, Mapping

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.accounts.models import User
from crokodil.core import bulk
from crokodil.core.text import one_line, within
from crokodil.library import writer
from crokodil.library.models import Activity
from crokodil.library.posts import has_saved
from crokodil.recommendations.articles import Article
from crokodil.recommendations.cards import Card, item_cards
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.models import Exploration, Round, RoundItem
from crokodil.recommendations.spelling import correct_spelling
from crokodil.usage import actions
from crokodil.usage.models import Event
from crokodil.usage.scopes import Scope, record
from crokodil.usage.searches import is_withdrawn, record_search
from recommender.explore import LIKED_FROM


def rounds_of(learner: User) -> QuerySet[Round]:
    return Round.objects.filter(exploration__learner=learner).select_related("exploration")


def begin_exploration(
    *,
    learner: User,
    topic: str = "",
    activity: Activity | None = None,
    resource: int | None = None,
    submission: str = "",
    surprise: float | None = None,
    scope: Scope | None = None,
    exact: bool = False,
) -> Round:
    """Queue the first round from a topic, an activity or a resource; with none, from the profile.

    `scope` is the class in which the topic was searched for, unless that search has been taken back.
    The topic's spelling is corrected, unless it is `exact`.
    """
    topic = within(Exploration.MAX_TOPIC, one_line(topic), gettext_noop("The topic"))
    given = {
        Exploration.Origin.TOPIC: topic,
        Exploration.Origin.ACTIVITY: activity,
        Exploration.Origin.RESOURCE: resource,
    }
    origins = [origin for origin, value in given.items() if value] or [Exploration.Origin.PROFILE]
    if len(origins) > 1:
        raise ValidationError(_("Begin from one thing: a topic, an activity or a resource."))
    fields = {"topic": topic, "activity": activity, "resource_id": resource, "submission": submission}
    fields["corrected_topic"] = correct_spelling(Learner(learner), topic) if topic and not exact else ""

    with transaction.atomic():
        writer.lock(learner)
        if not topic or (scope and is_withdrawn(learner, topic)):
            scope = None
        fields["within"] = scope.activity if scope else None
        if submission and (repeated := learner.explorations.filter(**fields).first()):
            return repeated.rounds.latest("number")
        first = Round(
            exploration=learner.explorations.create(origin=origins[0], chosen_surprise=surprise, **fields)
        )
        first.enqueue()
        if topic:
            record_search(user=learner, words=topic, scope=scope, once=True)
    return first


@transaction.atomic
def rate_items(current: Round, stars: Mapping[int, int | None]) -> None:
    """Store ratings, by item id, and leave the round open. None takes a rating back."""
    if _locked(current).state == Round.State.CLOSED:
        raise ValidationError(_("This round is finished, so its ratings can no longer change."))
    _store(current, stars)


@transaction.atomic
def finish_round(
    current: Round, stars: Mapping[int, int | None], *, more: bool, surprise: float | None = None
) -> Round | None:
    """Close a round. If anything in it was liked and the learner wants more, queue and return the next.

    A `surprise` holds for the rest of the exploration.
    """
    writer.lock(current.exploration.learner)  # Its topic may be being taken back from the class.
    if _locked(current).state == Round.State.CLOSED:  # A double click must not fork the exploration.
        return current.following()
    if current.state == Round.State.PENDING:
        raise ValidationError(_("This round is not ready yet."))
    _store(current, stars)
    current.state = Round.State.CLOSED
    current.save(update_fields=["state"])

    rated = list(current.items.exclude(stars=None).order_by("rated_at", "position"))
    exploration = current.exploration
    exploration.refresh_from_db(fields=["within"])
    record(
        Event(
            user_id=exploration.learner_id,
            action=Event.Action.RATE,
            resource_id=item.resource_id,
            activity_id=exploration.activity_id or exploration.within_id,
            text=_public_title(item),
            value=item.stars,
            query=exploration.topic,
        )
        for item in rated
    )
    if not more or not _liked(exploration).filter(round=current).exists():
        return None
    if surprise is not None:
        exploration.chosen_surprise = surprise
        exploration.save(update_fields=["chosen_surprise"])
    following = Round(exploration=exploration, number=current.number + 1)
    following.enqueue()
    return following


def _public_title(item: RoundItem) -> str:
    """Nobody has posted an article, so its title is all that a teacher could know it by."""
    article = item.article and Article(*item.article)
    return article.title if article and not article.is_confidential else ""


def _locked(current: Round) -> Round:
    current.refresh_from_db(fields=["state"], from_queryset=Round.objects.select_for_update())
    return current


def _store(current: Round, stars: Mapping[int, int | None]) -> None:
    stored = dict(current.items.values_list("pk", "stars"))
    if strangers := sorted(stars.keys() - stored.keys()):
        raise ValidationError(_("This round has no item %d.") % strangers[0])
    changed = ((given, timezone.now(), pk) for pk, given in stars.items() if given != stored[pk])
    bulk.update(RoundItem, ("stars", "rated_at", "id"), changed)


def _liked(exploration: Exploration) -> QuerySet[RoundItem]:
    items = RoundItem.objects.filter(round__exploration=exploration, stars__gte=LIKED_FROM)
    return items.exclude(resource__in=exploration.learner.dismissals.values("resource"))


def liked_cards(exploration: Exploration) -> list[Card]:
    return _in_order(exploration, _liked(exploration))


def shown_cards(exploration: Exploration) -> list[Card]:
    return _in_order(exploration, RoundItem.objects.filter(round__exploration=exploration))


def _in_order(exploration: Exploration, items: QuerySet[RoundItem]) -> list[Card]:
    return item_cards(
        exploration.learner, items.select_related("round").order_by("round__number", "position")
    )


@transaction.atomic
def save_liked(exploration: Exploration, *, items: Collection[int], activity: Activity | None) -> int:
    """Save the chosen liked items to the learner's library, and return how many were not saved there yet."""
    chosen = [card for card in liked_cards(exploration) if card.item and card.item.pk in items]
    new = [card for card in chosen if not has_saved(exploration.learner, card.resource, activity)]
    for card in new:
        actions.save_found(
            owner=exploration.learner, found=card.face.post, activity=activity, query=exploration.topic
        )
    return len(new)
