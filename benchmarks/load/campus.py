"""Fills a site with classes that have been at work for a term. Django must be set up."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from itertools import pairwise
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from benchmarks.load.subjects import Link, subjects
from crokodil.accounts.models import Friendship, Membership, User
from crokodil.accounts.people import create_user
from crokodil.core import bulk
from crokodil.knowledge import studying, upkeep
from crokodil.knowledge.building import install_starter_pack
from crokodil.knowledge.models import ModelDownload, Study
from crokodil.knowledge.tools import Tools
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.library.groups import create_group
from crokodil.library.models import Post
from crokodil.library.posts import save_posts
from crokodil.library.tags import TypedTag
from crokodil.usage.models import Event

CLASS_SIZE, POSTS_EACH, HEADINGS, SAVES_IN_A_SITTING = 25, 100, 12, 5
AUDIENCES = {"activity": 80, "private": 10, "friends": 5, "everyone": 5}
TERM = timedelta(days=120)
_EVENT = ("user", "group", "activity", "action", "at", "resource", "post", "text")


def populate(users: int) -> None:
    install_starter_pack()
    chance, syllabuses = random.Random(0), subjects()
    for number in range(users // CLASS_SIZE):
        _add_class(number, syllabuses[number % len(syllabuses)], chance)
        if number % 20 == 0:
            bulk.analyse(Post)


@transaction.atomic
def _add_class(number: int, links: list[Link], chance: random.Random) -> None:
    teacher = create_user(f"teacher{number}", teacher=True)
    group = create_group(user=teacher, name=f"Class {number}")
    learners = User.objects.bulk_create(User(username=f"learner{number}x{at}") for at in range(CLASS_SIZE))
    Membership.objects.bulk_create(Membership(group=group, user=learner) for learner in learners)
    Friendship.objects.bulk_create(
        Friendship(requester=one, addressee=other, accepted=True) for one, other in pairwise(learners)
    )
    headings = Counter(link.heading for link in links).most_common(HEADINGS)
    places = {name: add_activity(user=teacher, name=name, parent=group.root).pk for name, _count in headings}
    for learner in learners:
        drafts = list(_drafts(links, places, group.root.pk, chance))
        saved = save_posts(owner=learner, drafts=drafts)
        events = (_events(each.post, draft, group.pk) for each, draft in zip(saved, drafts, strict=True))
        bulk.insert(Event, _EVENT, (event for pair in events for event in pair))


def _drafts(links: list[Link], places: dict[str, int], root: int, chance: random.Random) -> Iterator[Draft]:
    """Some editions of a link are saved all over the site, and most by one person."""
    moment = timezone.now()
    for count, link in enumerate(chance.sample(links, POSTS_EACH)):
        moment += timedelta(minutes=2)
        if count % SAVES_IN_A_SITTING == 0:
            moment = timezone.now() - timedelta(hours=2) - TERM * chance.random()
        yield Draft.of(
            link.edition(int(chance.paretovariate(0.4))),
            title=link.title,
            tags=_tags(link),
            activities=[places.get(link.heading, root)],
            audience=chance.choices(list(AUDIENCES), list(AUDIENCES.values()))[0],
            saved_at=moment,
        )


@cache
def _tags(link: Link) -> list[TypedTag]:
    return list(map(TypedTag.parse, link.tags))


def _events(post: Post, draft: Draft, group: int) -> Iterator[tuple[Any, ...]]:
    seen_by, [place] = None if post.audience == "private" else group, draft.activities
    for action, before in (("open", 60), ("save", 0)):
        at = post.saved_at - timedelta(seconds=before)
        yield post.owner_id, seen_by, place, action, at, post.resource_id, post.pk, ""


def study() -> None:
    """The text model reads each title once. The other posts with that title get a copy of the result."""
    upkeep.start_local(may_study=False)
    upkeep.get_model(ModelDownload.current())
    ModelDownload.objects.update(due_at=None)
    if not (tools := Tools()).versions.model:
        raise RuntimeError(f"The text model is needed. {ModelDownload.current().error}")
    firsts = Post.objects.filter(pk__in=dict(Post.objects.values_list("title", "pk")).values())
    while ids := list(firsts.filter(unstudied=True).values_list("pk", flat=True)[:200]):
        studying.study(ids, tools)
    columns = [str(field.column) for field in Study._meta.concrete_fields if not field.primary_key]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO knowledge_study (post_id, {', '.join(columns)})"
            f" SELECT post.id, {', '.join(f'study.{column}' for column in columns)}"
            " FROM knowledge_study study JOIN library_post first ON first.id = study.post_id"
            " JOIN library_post post ON post.title = first.title AND post.unstudied"
        )
    Post.objects.update(unstudied=False, unread=False)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE")


def warm_up() -> None:
    """PostgreSQL has just been started. On a site that has been running, it has these in memory."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
            cursor.execute(
                "SELECT pg_prewarm(indexrelid) FROM pg_stat_user_indexes WHERE relname LIKE 'library%';"
                "SELECT pg_prewarm(relid) FROM pg_stat_user_tables WHERE relname LIKE 'library%'"
            )
