"""Fills an empty site with a few rows of every kind that people make. All texts are model-written."""

import uuid
from datetime import date, timedelta

from allauth.socialaccount.models import SocialAccount
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth import models as auth
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from rest_framework.authtoken.models import Token

from crokodil.accounts.friends import befriend
from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import Group, Site, User
from crokodil.accounts.people import create_user
from crokodil.core.jobs import run_unfinished
from crokodil.curation import merging, reports, retagging, rulings
from crokodil.curation.models import Report
from crokodil.enrichment.uploads import File
from crokodil.exchange.imports import confirm_import, queue_import
from crokodil.exchange.models import Import
from crokodil.feeds.models import Addition, Entry, Subscription
from crokodil.knowledge import upkeep
from crokodil.knowledge.removals import remove_concept
from crokodil.knowledge.tools import shelf
from crokodil.library import activities, posts
from crokodil.library.drafts import Draft
from crokodil.library.groups import add_part, create_group
from crokodil.library.models import Activity, Post, Ruling, Tag
from crokodil.library.tags import parse_tags
from crokodil.lms.imports import queue_log
from crokodil.lms.xapi import keys as xapi_keys
from crokodil.lms.xapi.receiving import receive
from crokodil.lti import keys as lti_keys
from crokodil.lti import models as lti
from crokodil.privacy.blocks import block
from crokodil.privacy.closing import close_account
from crokodil.recommendations import dismissals
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.exploring import explorations
from crokodil.recommendations.models import Tuning
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.reader import read_file
from crokodil.teaching import alerts, comments, digests, goals, holidays, material
from crokodil.usage import actions, relations
from recommender.knowledge.building import Page, Wiki

PASSWORD = "correct horse"
NOTE = 'Säulen, 玄武岩 and 🌋\n\ta "quoted" back\\slash, 100% and \\N'
CAPTIONS = b"1\n00:00:01,000 --> 00:00:04,000\nHot rock rises and cools into gabbro.\n"
_LOG = """Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address
"{0}/03/24, 09:05",-,-,File: Ash,File,Viewed,{1},web,192.0.2.7
"""
_VIEWED = "The user with id '7' viewed the 'resource' activity with course module id '11'."
_ARTICLES = {
    "Lava": "Lava is molten [[rock]] that flows from a [[volcano]], and often hardens into [[basalt]].",
    "Basalt": "Basalt is a dark [[rock]] that forms when [[lava]] from a [[volcano]] cools quickly.",
    "Volcano": "A volcano is an opening in the ground through which [[lava]] and broken [[rock]] come out.",
    "Rock": "Rock is a solid mass of minerals. [[Basalt]], which was once [[lava]], is a common one.",
}


def fill() -> None:
    Site.current()
    ana, ben, cy = (create_user(name, name=name.title(), password=PASSWORD) for name in ("ana", "ben", "cy"))
    tess = create_user("tess", name="Tess", password=PASSWORD, teacher=True, admin=True)
    group = create_group(user=tess, name="9b")
    for learner in (ana, ben):
        join_group(user=learner, group=group)
    _accounts(ana, ben, cy, tess)
    _library(ana, ben, cy)
    _teaching(tess, group, ana)
    _from_an_lms(tess, group)
    _lti(tess, group)
    _curation(tess, ana, cy)
    _catalogue()
    confirm_import(_previewed(ben, b"https://example.org/imported\n"), audience="private")
    _background_work(group)
    _exploring(ana)
    _unfinished(tess, group, ben, cy)


def _post(owner: User, title: str, audience: str, tags: str = "", *into: Activity, **texts: str) -> Post:
    url = f"https://example.org/{title.lower().replace(' ', '-')}"
    places = [activity.pk for activity in into]
    draft = Draft.of(url, title=title, audience=audience, tags=parse_tags(tags), activities=places)
    return actions.save_post(
        owner=owner, draft=draft._replace(note=texts.get("note", ""), text=texts.get("text", ""))
    ).post


def _accounts(ana: User, ben: User, cy: User, tess: User) -> None:
    for user, other in ((ana, cy), (cy, ana), (ben, ana)):
        befriend(user=user, other=other)
    block(user=cy, other=ben)
    Token.objects.create(user=ana)
    Client().force_login(ana)
    SocialAccount.objects.create(user=ben, provider="sso", uid="ben", extra_data={"name": "Ben"})
    helpers = auth.Group.objects.create(name="Helpers")
    helpers.permissions.add(auth.Permission.objects.get(codename="view_report"))
    cy.groups.add(helpers)
    cy.user_permissions.add(auth.Permission.objects.get(codename="view_heartbeat"))
    LogEntry.objects.log_actions(tess.pk, User.objects.filter(pk=cy.pk), CHANGE, "Made a helper.")


def _library(ana: User, ben: User, cy: User) -> None:
    geology = activities.add_activity(user=ana, name="Geology", description="For the exam.")
    volcanoes = activities.add_activity(user=ana, name="Volcanoes", parent=geology)
    activities.mark_done(user=ana, activity=volcanoes, done=True)
    activities.share_activity(user=ana, activity=volcanoes, recipient=cy)
    join_group(user=ben, group=create_group(user=ana, name="Rock club"))
    text = "Lava shrinks as it cools, and cracks into hexagons."
    _post(ana, "Basalt columns", "everyone", "lava, location:Iceland", volcanoes, note=NOTE, text=text)
    _post(ana, "Pumice floats", "friends", "lava, genre:video", geology)
    _post(ana, "Our field trip", "activity", "event:Field trip", volcanoes)
    _post(ana, "My weak spots", "private", "person:Alfred Wegener")
    posts.delete_post(_post(ana, "A wrong turn", "private"))
    file = File.of("talk.srt", CAPTIONS)
    actions.save_file(owner=ana, file=file, draft=Draft.of(file.url, title="A talk", audience="private"))
    for title in ("Basalt columns", "Lava lakes", "Lava tubes", "Volcanic ash", "Magma chambers"):
        actions.record_open(user=ben, resource=_post(ben, title, "everyone", "lava, volcano").resource_id)
    activities.add_activity(user=ana, name="A slip").delete()


def _teaching(tess: User, group: Group, ana: User) -> None:
    add_part(user=tess, whole=group, name="Team Etna")
    rocks = activities.add_activity(user=tess, name="Rocks", parent=group.root)
    reading = Draft.of("https://example.org/rock-cycle", title="The rock cycle")
    material.publish(teacher=tess, activity=rocks, links=[reading], pinned=True)
    due = timezone.localdate() + timedelta(days=7)
    goals.set_goal(
        teacher=tess, group=group, activity=rocks, statement="Name three", due_on=due, links_each=2
    )
    empty = activities.add_activity(user=tess, name="Minerals", parent=group.root)
    goals.set_goal(teacher=tess, group=group, activity=empty, due_on=timezone.localdate())
    comments.add_comment(author=tess, post=_post(ana, "Granite", "activity", "", rocks), text="Who wrote it?")
    material.hide(
        teacher=tess, post=_post(ana, "Answers", "activity", "", rocks), groups=[group], whole_link=False
    )
    holidays.add_holiday(teacher=tess, group=group, first_day=date(2024, 7, 1), last_day=date(2024, 8, 9))
    digests.subscribe(teacher=tess, group=group, address="tess@example.org", link="https://example.org/")
    enrol(teacher=tess, group=group, roster=read_file(b"name,group\nDee Okoro,Team Fuji\n"))


def _log(tess: User, group: Group, day: int) -> None:
    file = SimpleUploadedFile("log.csv", _LOG.format(day, _VIEWED).encode())
    queue_log(teacher=tess, group=group, file=file, time_zone="Europe/Berlin")


def _from_an_lms(tess: User, group: Group) -> None:
    _log(tess, group, 14)
    xapi_keys.issue_key(teacher=tess, group=group)
    actor, verbs = {"mbox": "mailto:eve@example.org"}, "http://adlnet.gov/expapi/verbs"
    objects = {
        "experienced": {"id": "https://example.org/lava-lakes"},
        "voided": {"objectType": "StatementRef", "id": str(uuid.uuid4())},
    }
    statements = [{"actor": actor, "verb": {"id": f"{verbs}/{v}"}, "object": o} for v, o in objects.items()]
    if key := xapi_keys.key_of(group):
        receive(key, statements)


def _lti(tess: User, group: Group) -> None:
    """As rows, since the services need a platform that answers."""
    site = "https://lms.example.org"
    urls = {name: f"{site}/{name}" for name in ("auth_url", "token_url", "keys_url")}
    platform = lti.Platform.objects.create(name="The LMS", issuer=site, client_id="crokodil", **urls)
    course = lti.Course.objects.create(
        deployment=platform.deployments.create(key="1"), key="geology", title="Geology", group=group
    )
    course.enrolments.create(membership=group.memberships.get(user=tess), role="teacher")
    lti.Identity.objects.create(issuer=site, subject="2", user=tess)
    lti.RegistrationLink.objects.create(name="Another LMS")
    lti.RosterSync.objects.create(course=course, url=f"{site}/members")
    lti.ActivityCopy.objects.create(course=course, original=1, activity=Activity.objects.get(name="Rocks"))
    lti_keys.public_keys()


def _curation(tess: User, ana: User, cy: User) -> None:
    spam, geysers, copy = (_post(cy, title, "everyone", "lavas") for title in ("Buy", "Geysers", "Geysers 2"))
    reports.report_post(reporter=ana, post=spam, reason=Report.Reason.SPAM, details="It only sells.")
    reports.withhold(actor=tess, posts=[spam.pk])
    merging.merge_links(actor=tess, survivor=geysers.resource_id, duplicates=[copy.resource_id])
    rulings.rule(actor=tess, kind=Ruling.Kind.BLOCK, domains=["spam.example.com"])
    rulings.rule(actor=tess, kind=Ruling.Kind.FEATURE, resources=[geysers.resource_id])
    retagging.merge_tags(actor=tess, into=Tag.objects.get(key="lava"), tags=[Tag.objects.get(key="lavas")])
    remove_concept("Rock")
    Tuning.objects.update_or_create(pk=1, defaults={"switched_off": []})


def _catalogue() -> None:
    post = _post(User.objects.catalogue(), "Plate tectonics", "everyone", "volcano")
    feed = Subscription.objects.create(address="https://example.org/feed.xml", name="News", is_paused=True)
    Entry.objects.create(subscription=feed, key="1", resource=post.resource)
    Addition.objects.create(resource=post.resource, post=post)


def _previewed(owner: User, content: bytes) -> Import:
    job = queue_import(owner=owner, file=SimpleUploadedFile("links.txt", content))
    run_unfinished()
    return Import.objects.get(pk=job.pk)


def _background_work(group: Group) -> None:
    run_unfinished()
    shelf().install((Wiki(name="Sample"), [Page(*article) for article in _ARTICLES.items()]))
    upkeep.study_all()
    snapshots.rebuild()
    relations.refresh()
    alerts.check(group)


def _exploring(ana: User) -> None:
    current = explorations.begin_exploration(learner=ana, topic="lava")
    run_unfinished()
    current.refresh_from_db()
    liked, disliked, *_ = current.items.order_by("position")
    explorations.finish_round(current, {liked.pk: 5, disliked.pk: 1}, more=False)
    dismissals.dismiss(learner=ana, resource=disliked.resource_id)


def _unfinished(tess: User, group: Group, ben: User, cy: User) -> None:
    """Jobs that wait for a worker, and a public post that the snapshot does not have."""
    confirm_import(_previewed(ben, b"https://example.org/waiting\n"), audience="private")
    _log(tess, group, 15)
    close_account(create_user("flo"))
    _post(cy, "Obsidian", "everyone", "lava")
