import csv
import io
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from crokodil.library.activities import add_activity
from crokodil.teaching import alerts
from crokodil.teaching.alerts.reports import reports
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Alert
from crokodil.usage.actions import record_open
from crokodil.usage.models import Event


class Course:
    """Tess teaches Ana, Ben and Cy, and has set them two activities. Dee is not in the class."""

    def __init__(self, school):
        self.school, self.learners = school, [school.ana, school.ben, school.cy]
        self.group = school.klass(*self.learners)
        self.tess, self.root = school.tess, self.group.root
        self.group.memberships.update(joined_at=timezone.now() - timedelta(days=60))
        self.lava, self.cells = (
            add_activity(user=self.tess, name=name, parent=self.root) for name in ("Lava", "Cells")
        )

    def enrol(self, count):
        first = len(self.learners)
        added = [self.school.user(f"learner{number}") for number in range(first, first + count)]
        for learner in added:
            self.group.memberships.create(user=learner)
        self.learners += added
        return added

    def material(self, *titles, into=None):
        return [self.school.post(self.tess, title, into=[into or self.lava]) for title in titles]

    def search(self, learner, words, where=None, **ago):
        """Through the page, as a learner does."""
        query = {"q": words, "in": (where or self.root).pk}
        response = self.school.browser(learner).get("/go/", query, follow=True)
        self.backdate(learner, **(ago or {"seconds": 10}))
        return response

    def open(self, learner, *posts, where=None, **ago):
        for post in posts:
            record_open(user=learner, resource=post.resource_id, activity=where or self.lava)
            self.backdate(learner, **ago)

    def save(self, learner, title="", **fields):
        return self.school.post(learner, title, into=[self.lava], **fields)

    def backdate(self, learner, **ago):
        latest = learner.events.latest("pk")
        Event.objects.filter(pk=latest.pk).update(at=timezone.now() - timedelta(**ago))

    def check(self, **later):
        """The headlines of the alerts that then show."""
        alerts.check(self.group, timezone.now() + timedelta(**later))
        showing = [alert for alert in self.group.alerts.order_by("pk") if alert.is_showing]
        return [report.wording.headline for report in reports(Ledger(self.group), showing)]

    def alert(self):
        return self.group.alerts.get(state=Alert.State.OPEN)

    def page(self, name, *args, by=None, **query):
        return self.school.browser(by or self.tess).get(reverse(name, args=[self.group.pk, *args]), query)

    def press(self, name, *args, by=None, **data):
        return self.school.browser(by or self.tess).post(reverse(name, args=args), data, follow=True)

    def table(self, name, table, *args, **query):
        """As on the screen, after checking that its file says the same."""
        shown = on_screen(self.page(name, *args, **query))[table]
        text = self.page(name, *args, **query, csv=table).content.decode("utf-8-sig")
        assert [[cell.removeprefix("'") for cell in row] for row in csv.reader(io.StringIO(text))] == shown
        return shown


def on_screen(response):
    return {
        table.attributes["class"]: [[cell.text() for cell in row.iter()] for row in table.css("tr")]
        for table in LexborHTMLParser(response.text).css("table")
    }


@pytest.fixture
def course(school):
    return Course(school)
