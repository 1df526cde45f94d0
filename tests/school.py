"""A small world for tests, built through the same services that the site uses."""

import itertools
import os
from contextlib import contextmanager

import pytest
from django.db import transaction
from django.test import Client
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient

from crokodil.accounts.friends import befriend
from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import User
from crokodil.accounts.people import create_user
from crokodil.core.jobs import run_unfinished
from crokodil.enrichment.uploads import File
from crokodil.knowledge.upkeep import start_due
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.library.groups import create_group
from crokodil.library.models import Post
from crokodil.library.search.results import search
from crokodil.library.tags import parse_tags, tags_of
from crokodil.recommendations.cards import item_cards
from crokodil.recommendations.exploring.explorations import begin_exploration, finish_round
from crokodil.usage.actions import edit_post, save_file, save_post

CAPTIONS = b"""1
00:00:01,000 --> 00:00:04,000
Hot rock rises.

2
00:01:05,500 --> 00:01:09,000
It cools into basalt.
"""


def needs(present, reason):
    """Skip without something optional, except in CI, where nothing may be skipped."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class School:
    """Ana manages a team with Ben. Cy is her friend, and Dee a stranger."""

    def __init__(self):
        self._numbers = itertools.count(1)
        self.ana, self.ben, self.cy, self.dee = map(self.user, ["ana", "ben", "cy", "dee"])
        self.team = create_group(user=self.ana, name="Team")
        join_group(user=self.ben, group=self.team)
        self.project = add_activity(user=self.ana, name="Project", parent=self.team.root)
        self.befriend(self.ana, self.cy)

    def user(self, username, **options):
        return create_user(username, name=username.title(), **options)

    def klass(self, *learners, name="9b", teacher=None):
        """A class. Its teacher is Tess, unless another is given."""
        teacher = teacher or User.objects.named("tess").first() or self.user("tess", teacher=True)
        self.tess, group = teacher, create_group(user=teacher, name=name)
        for learner in learners:
            join_group(user=learner, group=group)
        return group

    def befriend(self, first, second):
        befriend(user=first, other=second)
        befriend(user=second, other=first)

    def post(self, by, title="", *, url=None, tags="", into=(), **fields):
        url = url or f"https://example.org/{next(self._numbers)}"
        draft = Draft.of(url, title=title, tags=parse_tags(tags), activities=[a.pk for a in into], **fields)
        return save_post(owner=by, draft=draft).post

    def upload(self, by, name, content, *, into=(), **fields):
        file = File.of(name, content)
        draft = Draft.of(file.url, activities=[a.pk for a in into], **fields)
        return save_file(owner=by, file=file, draft=draft).post

    def found(self, viewer, typed):
        """The titles that a search finds, in order."""
        listing = search(viewer, Post.objects.all(), typed).listing
        return [str(post) for post in listing.posts(viewer, 0, 5000)]

    def edit(self, post, **fields):
        same = {"title": post.title, "note": post.note, "tags": tags_of(post)}
        edit_post(post, Draft.of(post.url, **{**same, **fields}))

    def publish(self, title="", **fields):
        return self.post(self.dee, title, audience="everyone", **fields)

    def explore(self, learner, **origin):
        return self._filled(begin_exploration(learner=learner, **origin))

    def rate(self, current, stars, more=True):
        """Rate by title, and return the next round, filled, if there is one."""
        items = {title: card.item.pk for title, card in self.cards(current).items()}
        return self._filled(finish_round(current, {items[title]: n for title, n in stars.items()}, more=more))

    def cards(self, current):
        cards = item_cards(current.exploration.learner, current.items.order_by("position"))
        return {str(card.face.post): card for card in cards}

    def work(self):
        """What the workers would do about posts, packs and models."""
        while run_unfinished() or start_due():
            pass

    def _filled(self, current):
        if current:
            run_unfinished()
            current.refresh_from_db()
        return current

    def browser(self, user, **options):
        client = Client(**options)
        client.force_login(user)
        return client

    def api(self, user):
        client = APIClient()
        client.default_format = "json"
        client.credentials(HTTP_AUTHORIZATION=f"Token {Token.objects.get_or_create(user=user)[0].key}")
        return client


def titles(cards):
    return [str(card.face.post) for card in cards]


def notices(response):
    """The messages on the page to which a followed request led."""
    return [str(message) for message in response.context["messages"]]
