"""One learner, as the class's teachers see them. The learner is shown the very same."""

from collections import Counter, defaultdict

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.accounts.models import User
from crokodil.core.wording import grouped
from crokodil.library.models import Post
from crokodil.library.tags import format_tags, tags_of
from crokodil.teaching.alerts.reports import reports
from crokodil.teaching.dashboard.events import event_table
from crokodil.teaching.dashboard.routes import Routes
from crokodil.teaching.dashboard.tables import Table, Value, link_cell
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Alert
from crokodil.usage.models import Event
from crokodil.usage.traces import Trace

EVENTS = 2000


def about(ledger: Ledger, learner: User) -> list[Table]:
    own = ledger.trace.where(ledger.trace["user"] == learner.pk)
    events = list(Event.objects.filter(id__among=own["id"][-EVENTS:].tolist()).order_by("-at", "-pk"))
    hint = _("The latest %s.") % grouped(EVENTS) if len(events) == EVENTS else ""
    return [
        _alerts(ledger, learner),
        _places(ledger, own),
        _links(ledger, learner),
        _companies(ledger, learner),
        event_table(ledger, events, _("Events"), with_names=False, hint=hint),
    ]


def _alerts(ledger: Ledger, learner: User) -> Table:
    """One about several learners is named only by its kind, since its words may be another's."""
    raised = ledger.group.alerts.exclude(state=Alert.State.HELD).order_by("-raised_at", "-pk")
    rows: list[list[Value]] = [
        [
            " ".join([f"{report.wording.headline}.", report.wording.detail])
            if alert.learner_id
            else str(alert),
            timezone.localdate(alert.raised_at),
            alert.get_state_display(),
        ]
        for report in reports(ledger, raised.filter(learner=learner) | raised.filter(learner=None))
        for alert in [report.alert]
        if learner in report.learners and report.wording
    ]
    return Table(
        "alerts", _("Alerts"), [_("Alert"), _("Raised"), _("State")], rows, empty=_("None."), is_wordy=True
    )


def _places(ledger: Ledger, own: Trace) -> Table:
    counts = Counter(own["activity"].tolist())
    rows: list[list[Value]] = [[ledger.place(pk), count] for pk, count in counts.most_common()]
    columns = [_("Activity"), _("Events")]
    return Table("activities", _("Activities worked in"), columns, rows, empty=_("Nowhere in this period."))


def _links(ledger: Ledger, learner: User) -> Table:
    places = defaultdict(list)
    for post, activity in (
        ledger.filings.filter(owner=learner.pk).values_list("post", "activity").order_by("pk")
    ):
        places[post].append(ledger.place(activity))
    posts = Post.objects.filter(id__among=places).for_display(learner).newest_first()
    rows: list[list[Value]] = [
        [link_cell(post), ", ".join(places[post.pk]), format_tags(tags_of(post)), post.note] for post in posts
    ]
    columns = [_("Link"), _("Filed in"), _("Tags"), _("Note")]
    return Table(
        "links", _("Links filed in the class"), columns, rows, empty=_("None so far."), is_wordy=True
    )


def _companies(ledger: Ledger, learner: User) -> Table:
    routes = Routes(ledger)
    rows: list[list[Value]] = [
        [ngettext("%d classmate", "%d classmates", others) % others, routes.titles(company.resources)]
        for company in routes.companies
        for others in [len(company.learners) - 1]
        if learner.pk in company.learners
    ]
    columns = [_("Goes through the material like"), _("What sets them apart")]
    return Table("alike", _("Similar paths"), columns, rows, empty=_("Like nobody in particular."))
