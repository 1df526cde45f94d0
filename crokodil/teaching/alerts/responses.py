"""What a teacher does about an alert."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crokodil.accounts import notices
from crokodil.accounts.models import Group, Notice, User
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Audience, Post
from crokodil.recommendations.cards import Card, cards
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.lists import filed_in, within
from crokodil.recommendations.picks import Role, rank
from crokodil.teaching import material
from crokodil.teaching.alerts.checking import check_soon
from crokodil.teaching.alerts.reports import Report, reports
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Alert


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
    if not report.alert.wants_material or not (activity := report.activity):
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


@transaction.atomic
def answer(*, teacher: User, alert: Alert, activity: Activity, link: Draft) -> Post:
    """Add a link, and tell those who were stuck. Only new searches or paths raise such an alert again."""
    [post] = material.publish(teacher=teacher, activity=activity, links=[link])
    for report in reports(Ledger(alert.group), [alert]):
        notices.send(report.learners, Notice.Kind.MATERIAL, actor=teacher, subject=post.pk)
    _row(alert).filter(state=Alert.State.OPEN).exclude(kind=Alert.Kind.EMPTY).update(
        state=Alert.State.HANDLED, ended_at=timezone.now()
    )
    return post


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
