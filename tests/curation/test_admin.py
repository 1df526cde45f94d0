import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crokodil.curation import catalogue, reports, rulings
from crokodil.curation.admin.base import CurationAdmin
from crokodil.curation.models import Deed
from crokodil.library.drafts import Draft
from crokodil.library.models import Post, Ruling
from crokodil.library.tags import parse_tags

PAGES = {
    model._meta.model_name: page
    for model, page in admin.site._registry.items()
    if isinstance(page, CurationAdmin)
}


@pytest.fixture
def fill(school, root):
    """Adds a row to every list."""

    def fill(name):
        catalogue.add(actor=root, drafts=[Draft.of(f"https://e.org/{name}", tags=parse_tags(name))])
        first, second = school.publish(name, tags=f"{name}s"), school.publish(tags=name)
        for post in (first, second):
            reports.report_post(reporter=school.ana, post=post, reason="spam")
        reports.withhold(actor=root, posts=[second.pk])
        for kind in Ruling.Kind:
            rulings.rule(actor=root, kind=kind, domains=[f"{name}.org"])
        Post.objects.update(dead=True)

    fill("lava")
    return fill


@pytest.mark.long
def test_staff_who_may_only_look_change_nothing(staff, fill):
    viewer, stranger = staff("viv", *(f"view_{name}" for name in PAGES)), staff("sid")
    logged, entry = Deed.objects.count(), catalogue.entries().get()

    for name, page in PAGES.items():
        assert stranger.get(name).status_code == 403
        ids = [row.pk for row in viewer.rows(name)]
        assert viewer.get(name, "change", ids[0]).status_code == 200
        for action in [*page.actions, "delete_selected"]:
            viewer.ask(name, action, ids, confirmed=len(ids), type="person")
    forms = [
        *((name, "add") for name in ("blocking", "feature", "catalogueentry")),
        *((name, "merge") for name in ("link", "usedtag")),
        ("catalogueentry", "upload"),
        ("catalogueentry", "import", 1),
        ("catalogueentry", "change", entry.pk),
    ]
    assert {viewer.post(*form, links="https://e.org", confirmed=1).status_code for form in forms} == {403}
    assert stranger.get("link", "duplicates").status_code == 403
    assert Deed.objects.count() == logged


def test_a_moderator_withholds_but_does_not_block(staff, fill):
    moderator = staff("mo", "change_report")
    ids = [row.pk for row in moderator.rows("report")]

    moderator.act("report", "block_domain", ids)
    moderator.act("report", "withhold", ids)

    assert list(Deed.objects.filter(actor=moderator.user).values_list("action", flat=True)) == ["withhold"]


@pytest.mark.long
def test_destructive_actions_ask_first(desk, fill):
    logged, harmless = Deed.objects.count(), {"feature", "adopt", "dismiss", "check_again"}

    for name, page in PAGES.items():
        for action in set(page.actions) - harmless - ({"lift"} if name == "feature" else set()):
            question = desk.ask(name, action, [row.pk for row in desk.rows(name)])
            assert "cl" not in question.context, (name, action)

    assert Deed.objects.count() == logged


def test_the_log_is_filtered_and_cannot_be_deleted(desk, fill):
    fill("ash")

    assert len(desk.rows("deed", action__exact="block")) == 2
    assert sorted(deed.action for deed in desk.rows("deed", q="ASH")) == ["add", "block", "feature"]
    assert desk.post("deed", "delete", Deed.objects.first().pk, post="yes").status_code == 403


@pytest.mark.long
def test_lists_take_odd_searches_and_no_more_queries_as_they_grow(desk, fill):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {desk.get(name).status_code for name in PAGES} == {200}
        return len(captured)

    few = queries()
    fill("ash")

    assert queries() == few
    assert {desk.get(name, q='"c++ ( http://[ %').status_code for name in PAGES} == {200}
