"""What material is missing, and what was welcome."""

from collections import Counter, defaultdict
from statistics import mode

import numpy as np
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.core.days import day_of
from crokodil.teaching.dashboard.tables import Cell, Table, Value, activity_cell, learner_names, link_cell
from crokodil.teaching.ledger import Ledger
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome
from recommender.explore import LIKED_FROM
from recommender.usage.searches import shared_searches

ROWS, SEARCHES = 50, 4000


def goals(ledger: Ledger) -> Table:
    names = learner_names(ledger.members)
    rows: list[list[Value]] = []
    for goal in sorted(ledger.goals.values(), key=lambda goal: (not goal.due_on, goal.due_on, goal.pk)):
        filed = Counter(owner for _post, owner in {each[:2] for each in ledger.filed_below[goal.activity_id]})
        assigned = ledger.assigned_to(goal.activity_id)
        behind = [names[pk] for pk in names if pk in assigned and filed[pk] < (goal.links_each or 1)]
        met = len(assigned) - len(behind)
        reached = _("%(met)d of %(all)d") % {"met": met, "all": len(assigned)}
        rows.append(
            [
                activity_cell(goal.activity),
                Cell(reached, percent=100 * met // (len(assigned) or 1)),
                goal.due_on or "",
                goal.links_each or "",
                goal.statement,
                ", ".join(behind[:ROWS] + ["…"] * (len(behind) > ROWS)),
            ]
        )
    columns = [
        _("Activity"),
        _("Learners with enough links"),
        _("Due"),
        _("Links each"),
        _("Goal"),
        _("Not yet"),
    ]
    return Table(
        "goals",
        _("Goals"),
        columns,
        rows,
        empty=_("Open one of the class’s activities to set a goal or a due date."),
        is_wordy=True,
    )


def empty_activities(ledger: Ledger) -> Table:
    rows: list[list[Value]] = []
    for activity, _depth in ledger.forest.walk() if ledger.members else ():
        pk = activity.pk
        if activity != ledger.root and ledger.is_empty(pk) and not ledger.is_done(pk):
            path = [step.name for step in ledger.forest.lineage(pk) if step != ledger.root]
            due_on = ledger.goals[pk].due_on if pk in ledger.goals else None
            starters = len({filed.post for filed in ledger.filed_below[pk]})
            rows.append([activity_cell(activity, " › ".join(path)), due_on or "", starters])
    return Table(
        "empty-activities",
        _("Empty activities"),
        [_("Activity"), _("Due"), _("Teachers’ links")],
        sorted(rows, key=lambda row: (not row[1], str(row[1]))),
        empty=_("No open activity is waiting for its learners’ first link."),
        hint=_("No learner of this class has filed a link in these."),
    )


def requests(ledger: Ledger) -> Table:
    searches = ledger.trace["id"][ledger.trace.did(Event.Action.SEARCH)]
    asked = Event.objects.filter(id__among=np.sort(searches)[-SEARCHES:].tolist(), is_request=True)
    names = learner_names(ledger.members)
    rows: list[list[Value]] = [
        [
            Cell(search.text, reverse("library", query={"q": search.text, "scope": "all"})),
            names.get(search.user_id, ""),
            timezone.localdate(search.at),
        ]
        for search in asked.order_by("-at", "-pk")[:ROWS]
    ]
    return Table(
        "requests",
        _("Asked for by learners"),
        [_("Question"), _("Learner"), _("Day")],
        rows,
        empty=_("Nobody asked for material in this period."),
        hint=_("A learner can ask when a round has nothing for their question."),
    )


def failed_searches(ledger: Ledger) -> Table:
    """Those of the latest searches that were in vain, grouped as the alert groups them."""
    trace = ledger.trace
    latest = np.sort(trace["second"][trace.did(Event.Action.SEARCH)])[-SEARCHES:]
    outcomes = ledger.outcomes(trace.where(trace["second"] >= latest[0])) if len(latest) else {}
    failed = trace.rows[np.isin(trace["id"], [pk for pk in outcomes if outcomes[pk] is Outcome.IN_VAIN])]
    failed = failed[np.argsort(-failed["id"])]
    texts = dict(Event.objects.filter(id__among=failed["id"].tolist()).values_list("pk", "text"))
    typed = [texts.get(pk, "") for pk in failed["id"].tolist()]
    asked = list(zip(failed["user"].tolist(), typed, strict=True))
    rows: list[list[Value]] = []
    for topic in shared_searches(asked, min_learners=1, limit=ROWS):
        searches = failed[topic]
        words = mode(typed[at] for at in sorted(topic))  # The commonest spelling, or else the latest.
        again = reverse("library", query={"q": words, "scope": "all"})
        counts = len(set(searches["user"])), int(np.sum(searches["value"] == 0)), len(topic)
        rows.append([Cell(words, again), *counts, day_of(searches["second"].max())])
    return Table(
        "searches",
        _("Searched for without success"),
        [_("Search"), _("Learners"), _("Found nothing"), _("Times"), _("Latest")],
        rows,
        empty=_("No search in this class went unanswered in this period."),
        hint=_(
            "The learner opened, saved or liked no result, and has found nothing on the subject since. "
            "Like searches are one row."
        ),
    )


def liked(ledger: Ledger) -> Table:
    ratings = ledger.trace.where(ledger.trace.did(Event.Action.RATE))
    stars, events = defaultdict(list), {}
    for pk, resource, value in ratings.rows[["id", "resource", "value"]].tolist():
        stars[resource].append(value)
        events[resource] = pk
    likes = {pk: sum(value >= LIKED_FROM for value in given) for pk, given in stars.items()}
    best = sorted(filter(likes.get, likes), key=lambda pk: (-likes[pk], -np.mean(stars[pk]), pk))[:ROWS]
    posts = ledger.posts_for(best)
    articles = dict(Event.objects.filter(pk__in=[events[pk] for pk in best]).values_list("resource", "text"))
    rows: list[list[Value]] = [
        [
            link_cell(posts.get(pk), articles.get(pk, "")),
            likes[pk],
            len(stars[pk]) - likes[pk],
            round(float(np.mean(stars[pk])), 1),
        ]
        for pk in best
    ]
    return Table(
        "liked",
        _("Recommendations that were liked"),
        [_("Link"), _("Liked"), _("Not liked"), _("Mean stars")],
        rows,
        empty=_("Nobody liked an item of a round in this class in this period."),
        hint=_("Three stars or more, in rounds begun in the class. The %d most liked.") % ROWS,
    )
