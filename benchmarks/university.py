"""Fills a site with classes whose learners follow the games of Wikispeedia. Django must be set up."""

import csv
import gzip
import random
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.utils import timezone

from benchmarks.live_site import DATA
from crokodil.accounts.models import Group, Membership, User
from crokodil.accounts.people import create_user
from crokodil.core import bulk
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.library.groups import create_group
from crokodil.library.posts import save_posts
from crokodil.teaching.splitting import split
from crokodil.usage.models import Event

LEARNERS_PER_COPY, LARGE, SMALL = 900, 300, 30
TOPICS, PARTS, GROUPS, SAVES = 8, 4, 30, 30
"""Of the large class: its tree, its groups, and the links that each learner has filed."""
_COLUMNS = ("user", "group", "activity", "action", "at", "resource", "post", "text", "value")


def populate(copies: int) -> Group:
    """Each copy has links and learners of its own. Return the one large class."""
    with gzip.open(DATA / "wikispeedia" / "events.csv.gz", "rt", encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file), key=itemgetter("task"))
    games = [[row["resource"] for row in game] for _task, game in groupby(rows, itemgetter("task"))]
    names, chance = sorted({name for game in games for name in game}), random.Random(0)
    made: list[Group] = []
    for copy in range(copies):
        with transaction.atomic():
            drafts = [
                Draft.of(f"https://e.org/{copy}/{n}", title=name, audience="everyone")
                for n, name in enumerate(names)
            ]
            saved = save_posts(owner=User.objects.catalogue(), drafts=drafts)
            links = {
                name: (each.post.resource_id, draft)
                for name, each, draft in zip(names, saved, drafts, strict=True)
            }
            sizes = [LARGE] * (copy == 0)
            sizes += [SMALL] * ((LEARNERS_PER_COPY - sum(sizes)) // SMALL)
            classes = [_add_class(len(made) + at, size) for at, size in enumerate(sizes)]
            made += classes
            seats = [(learner, group) for group in classes for learner in group.learners()]
            places = {group: _add_tree(group) for group in classes}
            events: list[tuple[Any, ...]] = []
            for at, (learner, group) in enumerate(seats):
                own = [[links[name] for name in game] for game in games[at :: len(seats)]]
                events += _events(learner, group, places[group], own, chance, saves=group == made[0])
            bulk.insert(Event, _COLUMNS, sorted(events, key=itemgetter(4)))
    print(f"{Event.objects.count():,} events in {len(made)} classes, {made[0].events.count():,} in the first")
    return made[0]


def _add_class(number: int, size: int) -> Group:
    teacher = create_user(f"teacher{number}", teacher=True)
    group = create_group(user=teacher, name=f"Class {number}")
    learners = User.objects.bulk_create(User(username=f"learner{number}x{at}") for at in range(size))
    Membership.objects.bulk_create(Membership(group=group, user=learner) for learner in learners)
    if size == LARGE:
        split(teacher=teacher, group=group, count=GROUPS)
    return group


def _add_tree(group: Group) -> list[int]:
    if not group.parts.exists():
        return [group.root.pk]
    teacher = group.memberships.get(role="teacher").user
    topics = [add_activity(user=teacher, name=f"Topic {n}", parent=group.root) for n in range(TOPICS)]
    return [
        add_activity(user=teacher, name=f"Part {n}", parent=topic).pk
        for topic in topics
        for n in range(PARTS)
    ]


def _events(
    learner: User,
    group: Group,
    places: Sequence[int],
    games: Sequence[Sequence[tuple[int, Draft]]],
    chance: random.Random,
    saves: bool,
) -> Iterator[tuple[Any, ...]]:
    """A game is a sitting in the last four weeks. Some begin with a search, and end in a save or a rating."""
    now = timezone.now()
    for number, game in enumerate(games):
        start, place = now - timedelta(seconds=chance.randrange(7200, 28 * 86_400)), chance.choice(places)
        steps: list[tuple[Any, ...]] = [("open", resource, None, "", None) for resource, _draft in game]
        (resource, draft), first = game[-1], game[0][1]
        if number % 2:
            steps.insert(
                chance.randrange(len(steps) + 1), ("search", None, None, first.title, chance.randrange(5))
            )
        if saves and number < SAVES:
            filed = draft._replace(audience="activity", activities=frozenset([place]))
            steps.append(("save", resource, save_posts(owner=learner, drafts=[filed])[0].post.pk, "", None))
        elif number % 3 == 0:
            steps.append(("rate", resource, None, "", chance.randint(1, 5)))
        for at, (action, *rest) in enumerate(steps):
            yield learner.pk, group.pk, place, action, start + timedelta(seconds=at), *rest
