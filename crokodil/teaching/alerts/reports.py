"""Alerts in words, made from those of their events that the class's teachers may still see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import Truncator, get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.accounts.models import User
from crokodil.library.models import Activity, Post
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Alert
from crokodil.usage.models import Event
from crokodil.usage.searches import search_key

FAR = 0.6
_QUOTED = 80


class Wording(NamedTuple):
    headline: str
    detail: str


@dataclass(frozen=True)
class Report:
    alert: Alert
    ledger: Ledger
    events: list[Event]
    """In the alert's order."""
    path: list[Post]

    @property
    def activity(self) -> Activity | None:
        pk = self.alert.activity_id
        return self.ledger.forest[pk] if pk and pk in self.ledger.forest else None

    @cached_property
    def learners(self) -> list[User]:
        """Those whom it is about."""
        if self.alert.kind == Alert.Kind.EMPTY:
            return []
        ids = {self.alert.learner_id, *(event.user_id for event in self.events)}
        return [learner for pk, learner in self.ledger.members.items() if pk in ids]

    @property
    def searches(self) -> list[Event]:
        return [event for event in self.events if event.action == Event.Action.SEARCH]

    @cached_property
    def wording(self) -> Wording | None:
        """None if too little of it is left."""
        return _WORDINGS[self.alert.kind](self)


def reports(ledger: Ledger, alerts: Iterable[Alert]) -> list[Report]:
    if not (alerts := list(alerts)):
        return []
    events = ledger.events({pk for alert in alerts for pk in alert.events})
    posts = ledger.posts_for({pk for alert in alerts for pk in alert.facts.get("path", ())})
    found = []
    for alert in alerts:
        path = alert.facts.get("path", ())
        shown = [posts[pk] for pk in path] if posts.keys() >= set(path) else []
        found.append(Report(alert, ledger, [events[pk] for pk in alert.events if pk in events], shown))
    return [report for report in found if report.wording]


def _quoted(text: object) -> str:
    return _("“%s”") % Truncator(str(text)).chars(_QUOTED)


def _same_search(report: Report) -> Wording | None:
    searches = list({(event.user_id, search_key(event.text)): event for event in report.searches}.values())
    if not searches:
        return None
    count, empty = len(report.learners), sum(event.value == 0 for event in searches)
    headline = ngettext(
        "%(count)d learner searched for %(words)s", "%(count)d learners searched for %(words)s", count
    )
    if empty == len(searches):
        detail = _("None of their searches found anything in the class’s material.")
    elif empty:
        detail = _("%(empty)d of their %(all)d searches found nothing.") % {
            "empty": empty,
            "all": len(searches),
        }
    else:
        detail = _("Their searches had results, but not all of them opened or kept one.")
    return Wording(headline % {"count": count, "words": _quoted(searches[0].text)}, detail)


def _searching(report: Report) -> Wording | None:
    if not (searches := report.searches):
        return None
    headline = ngettext(
        "%(learner)s searched %(count)d time without saving or liking anything",
        "%(learner)s searched %(count)d times without saving or liking anything",
        len(searches),
    )
    tried = list(dict.fromkeys(_quoted(event.text) for event in searches))[-3:]
    detail = [
        _("The latest: %s.") % get_text_list(tried, _("and")),
        _distance(**report.alert.facts),
        _("That need not mean that they are stuck, and the site offers a round first."),
    ]
    return Wording(
        headline % {"learner": report.learners[0], "count": len(searches)}, " ".join(filter(None, detail))
    )


def _distance(by: str = "", distance: float = 0) -> str:
    if by == "usage" and distance >= FAR:
        return _("Going by how the class uses them, what they opened last is far from the goal’s link.")
    if by == "usage":
        return _("Going by how the class uses them, what they opened last is near the goal’s link.")
    if by == "words" and distance >= FAR:
        return _("Most of the searches have no word of the activity’s goal.")
    return _("The searches use words of the activity’s goal.") if by else ""


def _dead_end(report: Report) -> Wording | None:
    if not report.path or not (count := len(report.learners)):
        return None
    headline = ngettext(
        "%d learner took the same path and kept nothing",
        "%d learners took the same path and kept nothing",
        count,
    )
    detail = _("They opened %s, searched or went back, and have saved or liked nothing since.")
    return Wording(headline % count, detail % _(", then ").join(map(_quoted, report.path)))


def _quiet(report: Report) -> Wording | None:
    if not report.learners:
        return None
    facts = {"learner": report.learners[0], "days": report.alert.facts["days"]}
    if not report.events:
        return Wording(
            _("%(learner)s has not begun") % facts,
            _("They have no event in this class. Most classmates have been active on %(days)d days.") % facts,
        )
    facts["date"] = date_format(timezone.localdate(report.events[0].at), "MONTH_DAY_FORMAT")
    return Wording(
        _("%(learner)s has gone quiet") % facts,
        _("Last active here on %(date)s. Since then, most classmates have been active on %(days)d days.")
        % facts,
    )


def _empty(report: Report) -> Wording | None:
    goal = report.activity and report.ledger.goals.get(report.activity.pk)
    if not goal or not goal.due_on:
        return None
    facts = {"activity": _quoted(goal.activity), "date": date_format(goal.due_on, "MONTH_DAY_FORMAT")}
    headline = (
        _("%(activity)s was due on %(date)s and is still empty")
        if goal.is_overdue
        else _("%(activity)s is due on %(date)s and still empty")
    )
    if not (count := len({event.user_id for event in report.events})):
        return Wording(headline % facts, _("No learner has searched or opened anything in it lately."))
    detail = ngettext(
        "%d learner has worked in it, but nobody has filed a link.",
        "%d learners have worked in it, but nobody has filed a link.",
        count,
    )
    return Wording(headline % facts, detail % count)


_WORDINGS: dict[str, Callable[[Report], Wording | None]] = {
    Alert.Kind.SAME_SEARCH: _same_search,
    Alert.Kind.SEARCHING: _searching,
    Alert.Kind.DEAD_END: _dead_end,
    Alert.Kind.QUIET: _quiet,
    Alert.Kind.EMPTY: _empty,
}
