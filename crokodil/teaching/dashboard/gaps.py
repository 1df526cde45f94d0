"""What material is missing, and what was welcome."""

from collections import Counter, defaultdict
from statistics import mode

import numpy as np
from django.urls import reverse
from django.utils.translation import gettext as _

from crokodil.teaching.dashboard.tables import Cell, Table, Value, activity_cell, day_of, link_cell
from crokodil.teaching.ledger import Ledger
from crokodil.usage.models import Event
from recommender.explore import LIKED_FROM
from recommender.usage.searches import terms

ROWS = 50


def goals(ledger: Ledger) -> Table:
    rows: list[list[Value]] = []
    for goal in sorted(ledger.goals.values(), key=lambda goal: (not goal.due_on, goal.due_on, goal.pk)):
        filed = Counter(owner for _post, owner in {each[:2] for each in ledger.filed_below[goal.activity_id]})
        assigned = ledger.assigned_to(goal.activity_id)
        met = sum(filed[learner] >= (goal.links_each or 1) for learner in assigned)
        reached = _("%(met)d of %(all)d") % {"met": met, "all": len(assigned)}
        rows.append(
            [
                activity_cell(goal.activity),
                goal.statement,
                goal.due_on or "",
                goal.links_each or 1,
                Cell(reached, percent=100 * met // (len(assigned) or 1)),
            ]
        )
    columns = [_("Activity"), _("Goal"), _("Due"), _("Links each"), _("Learners who have filed so many")]
    return Table(
        "goals",
        _("Goals"),
        columns,
        rows,
        empty=_("Open one of the class’s activities to set a goal or a due date."),
    )


def empty_activities(ledger: Ledger) -> Table:
    rows: list[list[Value]] = []
    for activity, _depth in ledger.forest.walk():
        pk = activity.pk
        if activity != ledger.root and ledger.is_empty(pk) and not ledger.is_done(pk):
            path = [step.name for step in ledger.forest.lineage(pk) if step != ledger.root]
            due_on = ledger.goals[pk].due_on if pk in ledger.goals else None
            starters = len({filed.post for filed in ledger.filed_below[pk]})
            rows.append([activity_cell(activity, " › ".join(path)), due_on or "", starters])
    return Table(
        "empty-activities",
        _("Empty activities"),
        [_("Activity"), _("Due"), _("Links from others")],
        sorted(rows, key=lambda row: (not row[1], str(row[1]))),
        empty=_("Learners have filed something in every open activity."),
        hint=_("No learner of this class has filed a link in these."),
    )


def failed_searches(ledger: Ledger) -> Table:
    trace = ledger.trace
    is_search = trace.did(Event.Action.SEARCH)
    is_taken_up = trace.is_success | trace.did(Event.Action.OPEN)
    steps = trace.where(is_search | is_taken_up)
    is_followed = np.append(~steps.did(Event.Action.SEARCH)[1:] & (np.diff(steps.sittings) == 0), False)
    failed = steps.where(
        steps.did(Event.Action.SEARCH) & ((steps["value"] == 0) | ~is_followed[: len(steps)])
    )

    texts = dict(Event.objects.filter(id__among=failed["id"].tolist()).values_list("pk", "text"))
    keys = {text: terms(text) or text for text in set(texts.values())}
    alike = defaultdict(list)
    for pk, *facts in failed.rows[["id", "user", "value", "second"]].tolist():
        if pk in texts:
            alike[keys[texts[pk]]].append((texts[pk], *facts))
    ranked = sorted(alike.values(), key=lambda each: (-len({one[1] for one in each}), -len(each), each[0]))
    rows: list[list[Value]] = []
    for searches in ranked[:ROWS]:
        typed, learners, found, seconds = zip(*searches, strict=True)
        words = mode(typed)
        again = reverse("library", query={"q": words, "scope": "all"})
        rows.append(
            [Cell(words, again), len(set(learners)), len(typed), found.count(0), day_of(max(seconds))]
        )
    return Table(
        "searches",
        _("Searched for without success"),
        [_("Search"), _("Learners"), _("Times"), _("Found nothing"), _("Latest")],
        rows,
        empty=_("No search in this class went unanswered in this period."),
        hint=_("It found nothing, or nothing was opened, saved or liked after it. The %d commonest.") % ROWS,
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
