"""What a teacher does about an alert."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts import notices
from crokodil.accounts.models import Group, Notice, User
from crokodil.library.drafts import Draft
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Audience, Post
from crokodil.recommendations.cards import Card, cards
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.lists import filed_in, within
from crokodil.recommendations.picks import Role, rank
from crokodil.teaching import material
from crokodil.teaching.alerts.checking import check_soon
from crokodil.teaching.alerts.reports import Report
from crokodil.teaching.models import Alert
from crokodil.usage.actions import amend_post


class Answer(NamedTuple):
    post: Post
    missed: int
    """How many of the alert's learners cannot see it."""


def alerts_for(teacher: User) -> QuerySet[Alert]:
    return Alert.objects.filter(group__in=Group.objects.taught_by(teacher)).select_related("group")


def classes_with_counts(teacher: User) -> list[tuple[Group, int]]:
    """Each class that they teach, and how many alerts it shows."""
    if not (taught := list(Group.objects.taught_by(teacher).order_by("name"))):
        return []
    standing = Alert.objects.filter(group__in=taught, ended_at=None).only("group", "state", "snoozed_until")
    counts = Counter(alert.group_id for alert in standing if alert.is_showing)
    return [(group, counts[group.pk]) for group in taught]


def topic_of(report: Report) -> str:
    """What the learners were looking for, as far as they typed it."""
    if report.alert.kind == Alert.Kind.EMPTY or not report.searches:
        return ""
    if report.alert.kind == Alert.Kind.SAME_SEARCH:
        return report.searches[0].text
    place = [report.activity.name] if report.activity and not report.activity.group_id else []
    return ", ".join([*place, *list(dict.fromkeys(event.text for event in report.searches))[-3:]])


def suggestions(teacher: User, report: Report, limit: int = 3) -> list[Card]:
    """What might answer it and is not in its activity yet. The teacher's own shared links count."""
    activity = report.activity
    if not (report.alert.wants_material and activity and activity.pk in places_for(report)):
        return []
    learner, topic = Learner(teacher), topic_of(report)
    path = dict.fromkeys((post.resource_id for post in report.path), 1.0)
    if topic or path:
        query, role = replace(learner.topic(topic), seeds=path), Role.PATH
    else:
        query, role, _known = within(learner, activity)
    private = teacher.posts.live().filter(audience=Audience.PRIVATE).values_list("resource", flat=True)
    exclude = {*filed_in(teacher, activity), *private}
    return cards(teacher, rank(learner, query, seed_role=role, exclude=exclude, limit=limit))


def _addressees(report: Report) -> list[User]:
    """Return those who need the material. An empty activity lacks it for all who have that activity."""
    if report.learners or not report.activity:
        return report.learners
    assigned = report.ledger.assigned_to(report.activity.pk)
    return [learner for pk, learner in report.ledger.members.items() if pk in assigned]


def places_for(report: Report) -> Forest:
    """Return the class's activities that are open to all of the alert's learners."""
    ledger, learners = report.ledger, {learner.pk for learner in _addressees(report)}
    return Forest(place for place, _depth in ledger.forest.walk() if learners <= ledger.assigned_to(place.pk))


@transaction.atomic
def answer(*, teacher: User, report: Report, activity: Activity, link: Draft, title: str = "") -> Answer:
    """Add a link that the alert's searches then find, and tell those who were stuck.

    If it reaches them all, the alert is closed, and only new searches or paths raise it again.
    """
    if activity.pk not in places_for(report):
        raise ValidationError(_("Not all of these learners can open that activity. Choose another."))
    [post] = material.publish(teacher=teacher, activity=activity, links=[material.titled(teacher, link)])
    if title:
        amend_post(post, title=title)
    learners, added = _addressees(report), Post.objects.filter(pk=post.pk)
    reached = [learner for learner in learners if added.visible_to(learner).exists()]
    if learners and not reached:
        raise ValidationError(_("That link is hidden from these learners, so it was not added."))
    if report.learners:
        notices.send(reached, Notice.Kind.MATERIAL, actor=teacher, subject=post.pk)
    row = _row(report.alert)
    for answers in row.select_for_update().values_list("answers", flat=True):
        row.update(answers=sorted({*answers, post.pk}))
    if len(reached) == len(learners):
        row.filter(state=Alert.State.OPEN).exclude(kind__in=[Alert.Kind.EMPTY, Alert.Kind.QUIET]).update(
            state=Alert.State.HANDLED, ended_at=timezone.now()
        )
    return Answer(post, len(learners) - len(reached))


def snooze(alert: Alert, days: int) -> None:
    _row(alert).update(snoozed_until=timezone.now() + timedelta(days=days))


def mark_wrong(alert: Alert) -> None:
    """It stays away for as long as the rule goes on finding it."""
    _row(alert).filter(state=Alert.State.OPEN).update(state=Alert.State.WRONG)


def bring_back(alert: Alert) -> None:
    if alert.can_be_brought_back:
        _row(alert).update(state=Alert.State.OPEN, snoozed_until=None, ended_at=None)
        check_soon(alert.group)


def _row(alert: Alert) -> QuerySet[Alert]:
    """A check may be writing the other fields."""
    return Alert.objects.filter(pk=alert.pk)
