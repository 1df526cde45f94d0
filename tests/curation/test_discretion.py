"""The admin site tells nothing of what is private, not even by a count. See also web/test_secrets.py."""

import importlib

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.urls import reverse

from crokodil.curation import log
from crokodil.curation.merging import merge_links
from crokodil.curation.models import Deed, HeldArticle, Report, Retagging, Review
from crokodil.exchange.models import ImportStep
from crokodil.knowledge.models import StudyRun
from crokodil.library.activities import add_activity, share_activity
from crokodil.library.models import Share, Tag
from crokodil.privacy.admin_rows import RULES
from crokodil.privacy.admin_site import AdminSite
from crokodil.usage.actions import amend_post
from tests.school import notices


def test_a_model_shows_no_rows_until_it_has_a_rule(desk):
    StudyRun.objects.create(pk=1)
    site = AdminSite()
    site.register(StudyRun)

    assert not site.get_model_admin(StudyRun).get_queryset(desk.get("link").wsgi_request).exists()
    without_a_rule = {model for model in admin.site._registry if model._meta.label not in RULES}
    assert without_a_rule == {HeldArticle, ImportStep, Retagging, Review}, "Add it to privacy/admin_rows.py."


def test_no_count_tells_that_a_link_or_a_tag_is_on_a_private_post(school, desk):
    shared = school.publish(url="https://bad.org/a", tags="lava")
    for url in (shared.url, "https://bad.org/diary"):
        school.post(school.ana, url=url, tags="lava")

    assert [row.summary.posts for page in ("link", "usedtag") for row in desk.rows(page)] == [1, 1]
    assert "these tags: 1." in desk.ask("usedtag", "retype", [Tag.objects.get().pk]).text
    assert "reaches now: 0." in desk.post("blocking", "add", links="https://bad.org/diary").text
    said = notices(desk.post("blocking", "add", domains="bad.org", confirmed=1))
    assert said == ["Blocked: 1. Posts affected: 1."]
    assert set(school.ana.posts.values_list("restriction", flat=True)) == {"blocked"}


def test_an_address_filters_a_list_only_as_its_own_filters_do(school, desk):
    school.explore(school.ana, topic="diary")
    url = reverse("admin:recommendations_exploration_changelist")

    assert desk.browser.get(url, {"topic__startswith": "d"}).status_code == 400
    assert (
        desk.browser.get(reverse("admin:usage_event_changelist"), {"action__exact": "save"}).status_code
        == 200
    )


def test_an_unshared_activity_is_not_named_above_its_shared_part(school, desk):
    part = add_activity(user=school.ana, name="Trip", parent=add_activity(user=school.ana, name="Diary"))
    share_activity(user=school.ana, activity=part, recipient=school.cy)
    look_up = {"app_label": "library", "model_name": "share", "field_name": "activity"}

    pages = [
        desk.browser.get(reverse("admin:autocomplete"), look_up),
        desk.browser.get(reverse("admin:library_activity_changelist")),
        desk.browser.get(reverse("admin:library_activity_change", args=[part.pk])),
    ]

    assert [("Trip" in page.text, "Diary" in page.text) for page in pages] == [(True, False)] * 3


@pytest.mark.parametrize("raw_id_fields", [[], ["activity"]])
def test_a_form_neither_names_nor_takes_an_unshared_activity(school, desk, raw_id_fields):
    secret, site = add_activity(user=school.ana, name="Diary"), AdminSite()
    site.register(Share, raw_id_fields=raw_id_fields)
    form = site.get_model_admin(Share).get_form(desk.get("link").wsgi_request)

    refused, taken = (form({"activity": each.pk, "user": desk.user.pk}) for each in (secret, school.project))

    assert (refused.is_valid(), "Diary" in str(refused["activity"])) == (False, False)
    assert (taken.is_valid(), "Project" in str(taken["activity"])) == (True, True)


def test_the_log_stops_naming_what_has_become_private(school, desk):
    kept, merged = (
        school.publish(url="https://e.org/a"),
        school.post(school.cy, url="https://e.org/diary", audience="everyone"),
    )
    merge_links(actor=desk.user, survivor=kept.resource_id, duplicates=[merged.resource_id])
    assert len(desk.rows("deed", q="diary")) == 1

    amend_post(merged, audience="private")

    assert [row.named for row in desk.rows("deed")] == [["e.org/a"]]
    assert desk.rows("deed", q="diary") == []


def test_a_merged_link_is_not_listed_under_an_address_that_has_become_private(school, desk):
    kept, other = school.publish(url="https://e.org/diary"), school.post(school.cy, audience="everyone")
    merge_links(actor=desk.user, survivor=kept.resource_id, duplicates=[other.resource_id])
    assert "diary" in desk.get("link").text

    amend_post(kept, audience="private")

    assert "diary" not in desk.get("link").text


@pytest.fixture
def migration():
    return importlib.import_module("crokodil.curation.migrations.0002_reported_words")


def test_the_migration_takes_what_is_private_out_of_both_logs(school, root, migration):
    shared = school.post(school.ana, "Lava", tags="lava", into=[school.project])
    private = school.post(school.ana, "Diary", tags="diary")
    tags = [post.taggings.get().tag_id for post in (shared, private)]
    log.record(root, Deed.Action.BLOCK, 2, resources=[shared.resource_id, private.resource_id], tags=tags)
    Deed.objects.update(actor_name="")
    LogEntry.objects.log_actions(root.pk, [private], CHANGE)

    migration.mend_logs(apps, None)

    assert Deed.objects.values_list("actor_name", "resources", "tags").get() == (
        "root",
        [shared.resource_id],
        tags[:1],
    )
    assert LogEntry.objects.get().object_repr == ""


def test_the_migration_gives_reports_the_words_of_shared_posts_only(school, migration):
    for title, audience in (("Lava", "everyone"), ("Diary", "private")):
        post = school.post(school.ana, title, tags="b, a", text="Hot", audience=audience)
        post.reports.create(owner=school.dee, reporter=school.ben, reason="spam")

    migration.copy_words(apps, None)

    assert list(Report.objects.order_by("pk").values_list("owner", "title", "tags", "text")) == [
        (school.ana.pk, "Lava", "a, b", "Hot"),
        (school.ana.pk, "", "", ""),
    ]
