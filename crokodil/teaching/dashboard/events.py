"""Events, one a row."""

from collections.abc import Sequence

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.teaching.dashboard.tables import Cell, Table, Value, learner_cells, link_cell
from crokodil.teaching.ledger import Ledger
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome


def event_table(
    ledger: Ledger, events: Sequence[Event], title: str, *, with_names: bool, hint: str = ""
) -> Table:
    posts = ledger.posts_for({event.resource_id for event in events if event.resource_id})
    links = {pk: link_cell(post) for pk, post in posts.items()}
    names = learner_cells(ledger.group, ledger.learners) if with_names else {}
    outcomes = _outcomes(ledger, [event for event in events if event.action == Event.Action.SEARCH])
    rows: list[list[Value]] = [
        [
            *([names[event.user_id]] if with_names else []),
            _deed(event, outcomes.get(event.pk)),
            _subject(event, links),
            timezone.localtime(event.at).replace(tzinfo=None, microsecond=0),
            ledger.place(event.activity_id),
        ]
        for event in events
    ]
    columns = [*([_("Who")] if with_names else []), _("Did"), _("What"), _("When"), _("Where")]
    return Table("events", title, columns, rows, empty=_("Nothing is on record."), hint=hint, is_wordy=True)


def _outcomes(ledger: Ledger, searches: Sequence[Event]) -> dict[int, Outcome]:
    if not searches:
        return {}
    since = Q(user__in={event.user_id for event in searches}, at__gte=min(event.at for event in searches))
    return ledger.outcomes(ledger.trace_of(since))


def _deed(event: Event, outcome: Outcome | None) -> str:
    value = event.value or 0
    match event.action:
        case Event.Action.SEARCH if outcome is Outcome.CORRECTED:
            return _("Searched, then corrected it")
        case Event.Action.SEARCH if outcome is Outcome.FOUND and not value:
            return _("Searched, and went on to find something")
        case Event.Action.SEARCH if event.value is not None:
            return ngettext("Searched: %d result", "Searched: %d results", value) % value
        case Event.Action.SEARCH:
            return _("Searched")
        case Event.Action.OPEN:
            return _("Opened")
        case Event.Action.SAVE:
            return _("Saved")
        case Event.Action.TAG:
            return _("Tagged “%s”") % event.text
        case Event.Action.RATE:
            return ngettext("Gave %d star", "Gave %d stars", value) % value
    return _("Visited the course")


def _subject(event: Event, links: dict[int, Cell]) -> Value:
    if event.resource_id is None:
        return event.text
    return links.get(event.resource_id) or link_cell(
        None, event.text if event.action == Event.Action.RATE else ""
    )
