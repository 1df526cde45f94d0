"""Who may use each address. A new address fails here until it has a row."""

import json
import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.curation import reports, rulings
from crokodil.curation.models import HeldArticle, Retagging
from crokodil.enrichment import uploads
from crokodil.enrichment.models import Fetch
from crokodil.exchange.imports import queue_import
from crokodil.feeds.models import Addition, Subscription
from crokodil.knowledge.models import Chore, Removal, Services, Study
from crokodil.library import activities, groups, posts
from crokodil.library.models import Tag, Withdrawal
from crokodil.library.models.posts import new_revision
from crokodil.lms.models import Course, EarlyVisit, LogImport, StaffMark, StatementKey, Voiding
from crokodil.lti import keys
from crokodil.lti import models as lti
from crokodil.operations.first_run import issue_setup_token
from crokodil.operations.status import queues
from crokodil.privacy import admin_rows
from crokodil.privacy.models import Erasure
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.models import RoundItem, Slice, Trial, Tuning
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.models import Handout
from crokodil.rosters.reader import read_text
from crokodil.teaching import alerts
from crokodil.teaching.models import Digest
from crokodil.usage import relations
from tests.school import CAPTIONS, School, rolled_back

# Ana owns or manages everything below. Ben is in her team, Cy is her friend, and Dee a stranger.
ANA = {"ana"}
TEAM = ANA | {"ben"}
SIGNED_IN = TEAM | {"cy", "dee"}
ANYBODY = SIGNED_IN | {"visitor"}
NOBODY = set()

TABLE = [
    # Method, name, arguments, who may, and what to send.
    ("GET", "setup", "token", ANYBODY),
    ("GET", "account_login", "", ANYBODY),
    ("GET", "account_signup", "", ANYBODY),
    ("GET", "account_inactive", "", ANYBODY),
    ("POST", "account_logout", "", ANYBODY),
    ("GET", "account_change_password", "", SIGNED_IN),
    ("GET", "account_set_password", "", SIGNED_IN),
    ("GET", "password_choose", "", SIGNED_IN),
    ("GET", "account_locked", "", SIGNED_IN),
    ("POST", "browser_shared", "", SIGNED_IN),
    ("POST", "demo_sign_in", "", NOBODY, {"username": "ana"}),
    ("POST", "openid_connect_login", "provider", NOBODY),  # Unless it is set up; see people/.
    ("GET", "openid_connect_callback", "provider", NOBODY),
    ("GET", "socialaccount_login_cancelled", "", ANYBODY),
    ("POST", "sso_unlink", "", SIGNED_IN),
    ("GET", "notices", "", SIGNED_IN),
    ("POST", "my_data", "", SIGNED_IN),
    ("POST", "account_close", "", SIGNED_IN),
    ("POST", "block", "ana", TEAM | {"cy"}),
    ("POST", "unblock", "ana", SIGNED_IN),
    ("GET", "join_code", "", ANYBODY),
    ("GET", "group_invitation", "team", ANA),
    ("POST", "class_copy", "class", ANA, {"name": "Next"}),
    ("GET", "settings", "", SIGNED_IN),
    ("GET", "home", "", SIGNED_IN),
    ("GET", "go", "", SIGNED_IN),
    ("GET", "library", "", SIGNED_IN),
    ("GET", "deleted", "", SIGNED_IN),
    ("GET", "upload", "", SIGNED_IN),
    ("GET", "import", "job", ANA),
    ("POST", "import_confirm", "job", ANA),
    ("POST", "import_cancel", "job", ANA),
    ("POST", "import_undo", "job", ANA),
    ("GET", "export_formats", "", SIGNED_IN),
    ("GET", "export_formats", "", TEAM, {"activity": "{project}"}),
    ("GET", "export", "format", SIGNED_IN),
    ("GET", "export", "format", TEAM, {"activity": "{project}"}),
    ("POST", "post_new", "", SIGNED_IN, {"url": "https://e.org/new", "audience": "private"}),
    ("POST", "posts_new", "", SIGNED_IN, {"links": "https://e.org/new", "audience": "private"}),
    # These act on the user's own posts only; see test_saving.py.
    ("POST", "posts_change", "", SIGNED_IN),
    ("POST", "posts_restore", "", SIGNED_IN),
    ("POST", "tag_rename", "tag", SIGNED_IN, {"to": "new"}),
    ("POST", "tools", "", SIGNED_IN),
    ("GET", "manifest", "", ANYBODY),
    ("GET", "post_edit", "post", ANA),
    ("POST", "post_edit", "post", ANA, {"url": "https://e.org/new", "audience": "private"}),
    ("POST", "post_delete", "post", ANA),
    ("POST", "post_restore", "deleted_post", ANA),
    ("POST", "post_restore_words", "deleted_post", ANA),
    ("POST", "post_file", "post root", ANA),
    ("POST", "post_unfile", "post project", ANA),
    ("GET", "search", "", SIGNED_IN, {"q": "lava"}),
    ("POST", "search_withdraw", "", SIGNED_IN, {"q": "lava"}),
    ("GET", "search_follow", "resource", TEAM, {"q": "lava"}),
    ("GET", "go_preview", "", SIGNED_IN, {"q": "lava"}),
    ("GET", "post_upload", "", SIGNED_IN),
    ("GET", "file", "digest format", TEAM),
    ("GET", "post_text", "post", TEAM),
    ("POST", "post_fetch", "post", ANA),
    ("POST", "captions", "post", ANA),
    ("POST", "captions_remove", "post", ANA),
    ("GET", "resource", "resource", TEAM),
    ("POST", "resource_save", "resource", TEAM),
    ("POST", "resource_opened", "resource", TEAM),
    ("POST", "dismiss", "resource", TEAM),
    ("POST", "dismiss_undo", "resource", TEAM),
    ("GET", "dismissed", "", SIGNED_IN),
    ("GET", "tags", "", SIGNED_IN),
    ("GET", "tag_complete", "", SIGNED_IN),
    ("POST", "tag_suggest", "", SIGNED_IN, {"url": "https://e.org/lava"}),
    ("GET", "tag", "tag", TEAM),
    ("POST", "post_tag", "post", ANA, {"tag": "person:Pliny"}),
    ("GET", "library_meaning", "", SIGNED_IN, {"q": "lava"}),
    ("GET", "activity_topics", "project", TEAM),
    ("GET", "concept", "concept", TEAM),  # Without a pack, only those who see a post about it know it.
    # These are for admins; see knowledge/site/.
    ("POST", "concept_remove", "", NOBODY, {"title": "Lava"}),
    ("POST", "concept_restore", "", NOBODY, {"title": "Lava"}),
    ("GET", "knowledge", "", NOBODY),
    ("POST", "knowledge", "", NOBODY, {"test": ""}),
    ("GET", "knowledge_status", "", NOBODY),
    ("POST", "knowledge_stop", "", NOBODY),
    ("GET", "activities", "", SIGNED_IN),
    ("POST", "activity_new", "", SIGNED_IN, {"name": "New"}),
    ("GET", "activity", "project", TEAM),
    ("POST", "activity_edit", "project", TEAM, {"name": "Renamed"}),
    ("GET", "activity_move", "project", TEAM),
    ("POST", "activity_done", "project", TEAM, {"done": "yes"}),
    ("GET", "activity_filing", "project", TEAM),
    ("POST", "activity_delete", "project", ANA),
    ("POST", "activity_restore", "deleted_activity", ANA),
    ("GET", "activity_share", "project", TEAM),
    ("POST", "activity_share", "project", ANA, {"recipient": "group-{team}"}),
    ("POST", "share_end", "share", ANA | {"cy"}),
    ("GET", "people", "", SIGNED_IN),
    ("GET", "person", "ana", TEAM | {"cy"}),
    ("POST", "friend_ask", "", SIGNED_IN, {"username": "eve"}),
    ("POST", "friend_accept", "ana", SIGNED_IN),
    ("POST", "friend_drop", "ana", SIGNED_IN),
    ("POST", "friend_end", "ana", SIGNED_IN),
    ("POST", "group_new", "", SIGNED_IN, {"name": "New"}),
    ("GET", "group", "team", TEAM),
    ("POST", "group_rename", "team", ANA, {"name": "Renamed"}),
    ("POST", "group_new_link", "team", ANA),
    ("POST", "group_delete", "team", ANA),
    ("POST", "group_restore", "deleted_group", ANA),
    ("POST", "membership_promote", "bens_membership", ANA),
    ("POST", "membership_end", "bens_membership", TEAM),
    ("POST", "group_readmit", "team ben", ANA),
    ("GET", "join", "code", ANYBODY),
    # She also teaches a class, in which Ben and Cy learn.
    *(
        ("GET", name, "class", ANA)
        for name in (
            "class",
            "class_material",
            "class_paths",
            "class_groups",
            "class_seating",
            "class_alerts",
        )
    ),
    ("GET", "class_learner", "class ben", TEAM),
    ("POST", "class_new_part", "class", ANA, {"name": "Red"}),
    ("POST", "class_split", "class", ANA, {"count": 2}),
    ("POST", "class_goal", "class lesson", ANA, {"statement": "Know lava"}),
    ("POST", "activity_edit", "lesson", ANA, {"name": "Renamed"}),
    ("POST", "activity_done", "lesson", ANA, {"done": "yes"}),
    ("POST", "class_settings", "class", ANA, {"alerts_per_day": 3}),
    ("POST", "class_share", "class", ANA),
    ("POST", "holiday_new", "class", ANA),
    ("POST", "holiday_remove", "holiday", ANA),
    ("POST", "student_view", "class", ANA),
    ("POST", "student_view_end", "", SIGNED_IN),
    ("GET", "alert", "alert", ANA),
    ("GET", "alert_suggestions", "alert", ANA),
    ("POST", "alert_add", "alert", ANA, {"url": "https://e.org/new", "activity": "{lesson}"}),
    ("POST", "alert_snooze", "alert", ANA, {"days": 2}),
    ("POST", "alert_wrong", "alert", ANA),
    ("POST", "alert_back", "alert", ANA),
    ("POST", "activity_pin", "lesson", ANA, {"links": "https://e.org/new"}),
    ("POST", "post_pin", "homework lesson", ANA),
    ("POST", "post_comments", "homework", TEAM, {"text": "Good"}),
    ("POST", "comment_delete", "comment", ANA),
    ("POST", "post_hide", "homework", ANA, {"groups": "{class}"}),
    ("POST", "hiding_end", "hiding", ANA),
    ("GET", "class_roster", "class", ANA),
    ("POST", "class_cards", "class", ANA),
    ("POST", "class_card", "class enrolled", ANA),
    ("POST", "class_roster_undo", "class handout", ANA),
    ("GET", "class_logs", "class", ANA),
    ("POST", "class_key", "class", ANA),
    ("GET", "class_log", "class log", ANA),
    ("POST", "class_log_order", "class log", ANA, {"first": "day"}),
    ("POST", "class_log_remove", "class log", ANA),
    ("GET", "lti_jwks", "", ANYBODY),
    ("POST", "lti_sync", "class", ANA),
    ("GET", "lti_deleted", "class", ANA),
    ("GET", "post_report", "post", {"ben"}),
    ("POST", "post_report", "post", {"ben"}, {"reason": "spam"}),
    ("GET", "xapi:about", "", ANYBODY),
    ("POST", "xapi:statements", "", NOBODY),  # Only with a class's key; see lms/test_xapi.py.
    ("GET", "explore", "", SIGNED_IN),
    ("POST", "explore_begin", "", SIGNED_IN),
    ("POST", "explore_begin", "", TEAM, {"activity": "{project}"}),
    ("POST", "explore_begin", "", TEAM, {"resource": "{resource}"}),
    ("GET", "exploration", "exploration", ANA),
    ("GET", "round", "round", ANA),
    ("POST", "exploration_ask", "exploration", ANA),
    ("POST", "round_rate", "round", ANA),
    ("POST", "round_finish", "round", ANA),
    ("GET", "api:schema", "", ANYBODY),
    ("GET", "api:posts", "", SIGNED_IN),
    ("POST", "api:posts", "", SIGNED_IN, {"url": "https://e.org/new"}),
    ("GET", "api:recommendations", "", SIGNED_IN),
    ("GET", "api:recommendations", "", TEAM, {"activity": "{project}"}),
    ("GET", "api:recommendations", "", SIGNED_IN, {"tag": "lava", "method": "grank"}),
    ("GET", "api:recommendations", "", TEAM, {"activity": "{project}", "method": "ascore"}),
    ("POST", "api:rounds", "", SIGNED_IN),
    ("POST", "api:rounds", "", TEAM, {"activity": "{project}"}),
    ("POST", "api:rounds", "", TEAM, {"resource": "{resource}"}),
    ("GET", "api:round", "round", ANA),
    ("POST", "api:ratings", "round", ANA),
    ("PUT", "api:item", "round item", ANA, {"stars": 5}),
    ("GET", "api:docs", "", ANYBODY),
    ("GET", "api:unknown", "", NOBODY),
    ("GET", "api:me", "", SIGNED_IN),
    ("PATCH", "api:me", "", SIGNED_IN, {"name": "New"}),
    ("POST", "api:password", "", SIGNED_IN, {"old": "the old one", "new": "a much newer one"}),
    ("POST", "api:token", "", SIGNED_IN),
    ("DELETE", "api:token", "", SIGNED_IN),
    ("GET", "api:post-detail", "post", TEAM),
    ("PATCH", "api:post-detail", "post", ANA, {"title": "New"}),
    ("DELETE", "api:post-detail", "post", ANA),
    ("GET", "api:post-detail", "deleted_post", NOBODY),
    ("GET", "api:post-deleted", "", SIGNED_IN),
    ("POST", "api:post-restore", "deleted_post", ANA),
    ("PUT", "api:post-file", "post root", ANA),
    ("DELETE", "api:post-file", "post project", ANA),
    ("POST", "api:posts-save-many", "", SIGNED_IN, {"links": [{"url": "e.org/a"}]}),
    ("POST", "api:posts-save-many", "", TEAM, {"links": [{"url": "e.org/a"}], "activity": "{project}"}),
    ("POST", "api:posts-change-many", "", ANA, {"posts": ["{post}"], "audience": "everyone"}),
    ("POST", "api:posts-delete-many", "", ANA, {"posts": ["{post}"]}),
    ("POST", "api:posts-restore-many", "", ANA, {"posts": ["{deleted_post}"]}),
    ("POST", "api:files-upload", "", SIGNED_IN, {"file": "new"}),
    ("POST", "api:files-upload", "", TEAM, {"file": "new", "activity": "{project}"}),
    ("GET", "api:files-download", "post", TEAM),
    ("GET", "api:files-text", "post", TEAM),
    ("POST", "api:files-fetch", "post", ANA),
    ("PUT", "api:files-captions", "post", ANA, {"file": "new"}),
    ("DELETE", "api:files-captions", "post", ANA),
    ("GET", "api:resource-detail", "resource", TEAM),
    ("GET", "api:resource-posts", "resource", TEAM),
    ("GET", "api:resource-similar", "resource", TEAM),
    ("GET", "api:resource-usage", "resource", TEAM),
    ("GET", "api:posts", "", TEAM, {"q": "lava", "within": "{project}"}),
    ("POST", "api:resource-save", "resource", TEAM),
    ("POST", "api:search-withdraw", "", SIGNED_IN, {"q": "lava"}),
    ("POST", "api:resource-opened", "resource", TEAM),
    ("PUT", "api:resource-dismissal", "resource", TEAM),
    ("DELETE", "api:resource-dismissal", "resource", TEAM),
    ("GET", "api:resource-dismissed", "", SIGNED_IN),
    ("GET", "api:tag-list", "", SIGNED_IN),
    ("GET", "api:tag-complete", "", SIGNED_IN),
    ("GET", "api:tag-suggest", "", SIGNED_IN, {"url": "https://e.org/lava"}),
    ("GET", "api:tag-suggest-activities", "", SIGNED_IN, {"url": "https://e.org/lava"}),
    ("GET", "api:person-similar", "", SIGNED_IN),
    ("GET", "api:group-rising", "team", TEAM),
    ("GET", "api:tag-detail", "tag", TEAM),
    ("GET", "api:tag-related", "tag", TEAM),
    ("POST", "api:tag-rename", "tag", ANA, {"to": "new"}),
    ("GET", "api:activity-list", "", SIGNED_IN),
    ("POST", "api:activity-list", "", SIGNED_IN, {"name": "New"}),
    ("POST", "api:activity-list", "", TEAM, {"name": "New", "parent": "{project}"}),
    ("GET", "api:activity-detail", "project", TEAM),
    ("PATCH", "api:activity-detail", "project", TEAM, {"name": "Renamed", "done": True}),
    ("DELETE", "api:activity-detail", "project", ANA),
    ("GET", "api:activity-posts", "project", TEAM),
    ("POST", "api:activity-move", "project", TEAM, {"parent": "{root}"}),
    ("GET", "api:activity-deleted", "", SIGNED_IN),
    ("POST", "api:activity-restore", "deleted_activity", ANA),
    ("GET", "api:sharing-shares", "project", TEAM),
    ("POST", "api:sharing-shares", "project", ANA, {"group": "{team}"}),
    ("DELETE", "api:sharing-unshare", "for_guests share", ANA | {"cy"}),
    ("GET", "api:person-list", "", SIGNED_IN),
    ("GET", "api:person-detail", "anas_name", TEAM | {"cy"}),
    ("GET", "api:person-posts", "anas_name", TEAM | {"cy"}),
    ("GET", "api:friend-list", "", SIGNED_IN),
    ("POST", "api:friend-list", "", SIGNED_IN, {"username": "eve"}),
    ("DELETE", "api:friend-detail", "anas_name", SIGNED_IN),
    ("GET", "api:group-list", "", SIGNED_IN),
    ("POST", "api:group-list", "", SIGNED_IN, {"name": "New"}),
    ("POST", "api:group-join", "", SIGNED_IN, {"code": "{code}"}),
    ("GET", "api:group-detail", "team", TEAM),
    ("PATCH", "api:group-detail", "team", ANA, {"name": "Renamed"}),
    ("DELETE", "api:group-detail", "team", ANA),
    ("GET", "api:group-deleted", "", SIGNED_IN),
    ("POST", "api:group-restore", "deleted_group", ANA),
    ("POST", "api:group-new-link", "team", ANA),
    ("GET", "api:group-members", "team", TEAM),
    ("POST", "api:group-promote", "team bens_name", ANA),
    ("DELETE", "api:group-remove-member", "team bens_name", TEAM),
    ("GET", "api:group-removed", "team", ANA),
    ("DELETE", "api:group-readmit", "team bens_name", ANA),
    ("GET", "api:exploration-list", "", SIGNED_IN),
    ("GET", "api:exploration-detail", "exploration", ANA),
    ("POST", "api:exploration-save", "exploration", ANA),
    ("GET", "api:import-list", "", SIGNED_IN),
    ("GET", "api:import-detail", "job", ANA),
    ("POST", "api:import-confirm", "previewed_job", ANA),
    ("POST", "api:import-cancel", "previewed_job", ANA),
    ("POST", "api:import-undo", "imported_job", ANA),
    ("GET", "api:export", "format", SIGNED_IN),
    ("GET", "api:export", "format", TEAM, {"activity": "{project}"}),
    ("GET", "admin:index", "", NOBODY),  # Stands for all of the admin site; see the tests below.
]


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    """Built once. Each test runs in a savepoint of its transaction."""
    with django_db_blocker.unblock(), rolled_back():
        school = School()
        yield school, make_things(school)


@pytest.fixture
def school(world, db):
    caches["default"].clear()
    return world[0]


@pytest.fixture
def things(world):
    return world[1]


def make_things(school):
    ana = school.ana
    school.user("eve")
    school.publish("Lava lakes")
    post, deleted_post = school.post(ana, "Lava", tags="lava", into=[school.project]), school.post(ana)
    posts.delete_post(deleted_post)
    uploads.attach(post, uploads.File.of("lava.srt", CAPTIONS))
    deleted_activity = activities.add_activity(user=ana, name="Deleted", parent=school.project)
    activities.delete_activity(user=ana, activity=deleted_activity)
    deleted_group = groups.create_group(user=ana, name="Deleted")
    deleted_group.memberships.create(user=school.ben)
    groups.delete_group(user=ana, group=deleted_group)
    for_guests = activities.add_activity(user=ana, name="For guests", parent=school.team.root)
    current = school.explore(ana)
    Study.objects.create(post=post, generation=1, concepts=[["Lava", 1]])
    ana.posts.update(unstudied=False, revision=new_revision())
    rows = {
        "ana": ana,
        "team": school.team,
        "root": school.team.root,
        "project": school.project,
        "post": post,
        "resource": post.resource,
        "tag": Tag.objects.get(),
        "deleted_post": deleted_post,
        "deleted_activity": deleted_activity,
        "deleted_group": deleted_group,
        "share": activities.share_activity(user=ana, activity=for_guests, recipient=school.cy),
        "bens_membership": school.ben.memberships.get(group=school.team),
        "round": current,
        "exploration": current.exploration,
        "job": queue_import(owner=ana, file=SimpleUploadedFile("a.html", b"a")),
        "previewed_job": ana.imports.create(stage="previewed"),
        "imported_job": ana.imports.create(stage="imported"),
        "for_guests": for_guests,
        "item": current.items.first(),
    }
    rows |= classroom(school)
    for person in (ana, school.ben, school.cy, school.dee):
        person.set_password("the old one")
        person.save()
    return {name: row.pk for name, row in rows.items()} | {
        "format": "csv",
        "provider": "sso",
        "concept": "Lava",
        "digest": post.upload.digest,
        "anas_name": "ana",
        "bens_name": "ben",
        "code": school.team.join_code,
        "token": issue_setup_token(),
    }


def classroom(school):
    ana, ben = school.ana, school.ben
    ana.is_teacher = True
    group = school.klass(ben, school.cy, teacher=ana)
    ana.is_teacher = False  # Her team is no class.
    lesson = activities.add_activity(user=ana, name="Lesson", parent=group.root)
    Course.objects.create(group=group, key="moodle-1").material.create(
        key="1", resource=ana.posts.first().resource
    )
    StatementKey.objects.create(group=group, teacher=ana, digest="x")
    Voiding.objects.create(group=group, fingerprint=1)
    StaffMark.objects.create(group=group, actor="xapi-1")
    EarlyVisit.objects.create(group=group, item="1", fingerprint=2)
    homework, today = school.post(ben, "Homework", into=[lesson]), timezone.localdate()
    group.goals.create(activity=lesson, due_on=today)
    platform = lti.Platform.objects.create(name="Moodle", issuer="https://m.example", client_id="1")
    course = platform.deployments.create(key="1").courses.create(key="7", title="9b", group=group)
    course.enrolments.create(membership=group.memberships.get(user=ben), role="learner")
    course.copies.create(original=1, activity=group.root)
    lti.RosterSync.objects.create(course=course, url="https://m.example/members")
    enrol(teacher=ana, group=group, roster=read_text("Eva Berg"))
    return {
        "enrolled": group.accounts.get(),
        "handout": Handout.objects.get(),
        "class": group,
        "ben": ben,
        "log": group.log_imports.create(teacher=ana, name="a.csv", stage="failed"),
        "lesson": lesson,
        "homework": homework,
        "holiday": group.holidays.create(first_day=today, last_day=today),
        "alert": group.alerts.create(kind="empty", state="open", activity=lesson, raised_at=timezone.now()),
        "comment": homework.comments.create(group=group, author=ana, text="Why?"),
        "hiding": group.hidings.create(resource=school.post(ben).resource),
    }


def writes(queries):
    statements = (query["sql"] for query in queries if "django_session" not in query["sql"])
    return [sql for sql in statements if sql.startswith(("INSERT", "UPDATE", "DELETE"))]


def sent(body):
    if "file" in body:
        return {"data": body | {"file": SimpleUploadedFile("new.srt", CAPTIONS)}, "format": "multipart"}
    return {"data": body}


def is_refusal(response):
    sent_to_sign_in = response.status_code == 302 and "?next=" in response.url and "/login/" in response.url
    return sent_to_sign_in or response.status_code in (401, 403, 404)


def request_of(row, things):
    """A row's address, and what is sent to it."""
    _method, name, arguments, _allowed, *body = row
    url = reverse(name, args=[things[argument] for argument in arguments.split()])
    return url, json.loads(re.sub(r"\{(\w+)\}", lambda name: str(things[name[1]]), json.dumps(dict(*body))))


@pytest.mark.parametrize("row", TABLE, ids=lambda row: f"{row[0]} {row[1]}")
def test_who_may_use_an_address(school, things, row):
    method, name, _arguments, allowed, *_body = row
    url, body = request_of(row, things)

    admitted = set()
    for person in ANYBODY:
        with rolled_back():
            sign_in = school.api if name.startswith("api:") else school.browser
            client = Client() if person == "visitor" else sign_in(getattr(school, person))
            with CaptureQueriesContext(connection) as queries:
                response = getattr(client, method.lower())(url, **sent(body))
            if is_refusal(response):
                assert not writes(queries), person
            else:
                assert response.status_code < 400, person
                admitted.add(person)
    assert admitted == allowed


# Without a platform's message, these let nobody in. Those who get past that check are told what is missing.
NEED_A_PLATFORM = [
    ("lti_login", "", ANYBODY),
    ("lti_launch", "", ANYBODY),
    ("lti_register", "token", ANYBODY),
    ("lti_choose", "class token", ANA),
]


@pytest.mark.parametrize(("name", "arguments", "told"), NEED_A_PLATFORM)
def test_who_is_told_that_an_address_needs_a_platform(school, things, name, arguments, told):
    url = reverse(name, args=[things[argument] for argument in arguments.split()])
    for person in ANYBODY:
        response = (Client() if person == "visitor" else school.browser(getattr(school, person))).post(url)
        assert response.status_code == 400 if person in told else is_refusal(response), person


def test_every_address_has_a_row():
    def names(patterns, prefix=""):
        for pattern in patterns:
            if getattr(pattern, "namespace", None) == "admin":
                yield "admin:index"
            elif hasattr(pattern, "url_patterns"):
                yield from names(
                    pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix
                )
            else:
                yield f"{prefix}{pattern.name}"

    assert set(names(get_resolver().url_patterns)) == {row[1] for row in TABLE} | {
        row[0] for row in NEED_A_PLATFORM
    }


OUR_MODELS = [
    model
    for model in apps.get_models()
    if model.__module__.startswith("crokodil.")
    and not model._meta.proxy  # Each is a list of its own; see curation/.
    and not issubclass(model, Services | Chore)  # They have a page.
]


def test_every_model_is_in_the_admin_site_for_admins_only(school):
    text = school.post(school.ana, text="A text", into=[school.project])
    school.ana.imports.first().journal.create(at=text.edited_at, before={})
    LogImport.objects.get().overlaps.create(fingerprint=3)
    Fetch.objects.get_or_create(post=text, defaults={"host": "example.org"})
    school.ana.dismissals.create(resource=text.resource)
    Trial.objects.create(number=1, posts=0)
    Tuning.objects.create()
    Removal.objects.create(title="Ash")
    snapshots.rebuild()
    relations.refresh()
    Erasure.objects.create()
    Withdrawal.objects.create(post_id=1)
    Slice.objects.create()
    lti.Identity.objects.create(issuer="https://m.example", subject="s", user=school.ana)
    for model in (lti.RegistrationLink, lti.UsedNonce, lti.Departure):
        model.objects.create()
    keys.public_keys()
    Subscription.objects.create(address="https://e.org/feed").entries.create(key="k", resource=text.resource)
    Addition.objects.create(resource=text.resource)
    queues.answer("rounds")
    User.objects.catalogue().imports.create(stage="imported")
    school.ana.memberships.last().group.hidings.create(resource=text.resource)
    spam = school.publish()
    reports.report_post(reporter=school.ana, post=spam, reason="spam")
    boss = school.user("boss", admin=True)
    reports.withhold(actor=boss, posts=[spam.pk])
    rulings.rule(actor=boss, kind="block", domains=["x.org"])
    Retagging.objects.create(tags=[])
    HeldArticle.objects.create(item=RoundItem.objects.first(), article=[])
    school.dee.blocks.create(blocked=school.cy)
    school.team.bans.create(user=school.dee)
    school.dee.browsers.create(digest="x")
    alerts.check_all()
    Digest.objects.create(membership=school.ana.memberships.last(), address="a@e.org", link="https://e.org")
    school.publish()
    root, ana = school.browser(school.user("root", admin=True)), school.browser(school.ana)

    request = root.get("/admin/").wsgi_request
    for model in OUR_MODELS:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        urls = [reverse(f"{name}_changelist") + "?q=a"]
        if model._meta.label in admin_rows.RULES:
            row = admin.site.get_model_admin(model).get_queryset(request).first()
            assert row, model
            urls.append(reverse(f"{name}_change", args=[row.pk]))
        for url in urls:
            assert root.get(url).status_code == 200, url
            assert is_refusal(ana.get(url)), url
