"""What was derived from posts and resources, after a migration has changed them."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from django.apps.registry import Apps
from django.db import connection
from django.db.models import Q

from crokodil.library.domains import domain_of, with_parents
from crokodil.library.models import Audience, Post, Ruling
from crokodil.library.models.posts import Featured, Restriction, new_revision
from crokodil.library.search import entries
from crokodil.library.tags import TypedTag

_IDS_IN_JSON = {
    "recommendations.RoundItem": "grounds",
    "teaching.Alert": "facts",
    "curation.Deed": "resources",
    "curation.Review": "resources",
}
_INDEXED = ("url", "title", "note", "description", "found_kind", "audience", "held_audience")


def follow_moves(apps: Apps, moves: Mapping[int, int]) -> None:
    """Put the resources' new ids where no foreign key leads. They are hashes, unlike any other number."""
    if not moves:
        return
    for label, field in _IDS_IN_JSON.items():
        rows = apps.get_model(label).objects
        stored = ((pk, json.dumps(value)) for pk, value in rows.values_list("pk", field).iterator())
        for pk, text in [(pk, moved) for pk, text in stored if (moved := _moved(text, moves)) != text]:
            rows.filter(pk=pk).update(**{field: json.loads(text)})
    apps.get_model("usage.RelationSet").objects.update(source="")  # Which has them rebuilt.


def _moved(text: str, moves: Mapping[int, int]) -> str:
    return re.sub(r"\b[1-9]\d{,14}\b", lambda number: str(moves.get(int(number[0]), number[0])), text)


def refresh(apps: Apps, ids: Collection[int]) -> None:
    """Apply the rulings to these posts, index them again, and have their concepts and the snapshot redone."""
    posts, was_public = apps.get_model("library.Post").objects, False
    for post in (post for pk in ids for post in posts.filter(pk=pk)):
        _judge(apps, post)
        post.revision, post.unstudied = new_revision(), True
        post.save()
        index(apps, post)
        if post.audience == Audience.PRIVATE:
            apps.get_model("library.Withdrawal").objects.create(post_id=post.pk)
        if post.audience == Audience.EVERYONE or post.restriction:
            apps.get_model("library.PublicChange").objects.create(post_id=post.pk)
            was_public = True
    if ids and connection.vendor == "sqlite":  # Its index only notes a deletion, and keeps the terms.
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO library_searchindex (library_searchindex) VALUES ('optimize')")
    if was_public:  # Their files are removed with the other orphans. A restore may yet be called off.
        apps.get_model("recommendations.Snapshot").objects.all().delete()
        apps.get_model("recommendations.Slice").objects.all().delete()


def _judge(apps: Apps, post: Any) -> None:
    """As `library.rulings.judge`, except that a post which was held back is never shown by this."""
    about = Q(resource=post.resource_id) | Q(domain__in=with_parents(domain_of(post.url)))
    rulings = apps.get_model("library.Ruling").objects.filter(about)
    its_own = Q(post=post.pk) | Q(owner=post.owner_id, resource=post.resource_id)
    featured = rulings.filter(kind=Ruling.Kind.FEATURE).values_list("resource", flat=True)
    post.featured = min((Featured.LINK if pk else Featured.DOMAIN for pk in featured), default=None)
    is_blocked = rulings.filter(kind=Ruling.Kind.BLOCK).exists()
    if is_blocked or apps.get_model("library.Withholding").objects.filter(its_own).exists():
        post.held_audience, post.audience = post.held_audience or post.audience, Audience.PRIVATE
        post.restriction = Restriction.BLOCKED if is_blocked else Restriction.WITHHELD
    elif post.held_audience:
        post.restriction = "" if post.held_audience == Audience.PRIVATE else Restriction.NARROWED
        post.held_audience = ""


def index(apps: Apps, post: Any) -> None:
    """Write a post's search entry again."""
    tags = [TypedTag(*tag) for tag in post.taggings.order_by("pk").values_list("label", "tag__type")]
    unsaved = Post(**{name: getattr(post, name) for name in _INDEXED})  # For its properties.
    texts = list(post.texts.order_by("pk").values_list("text", flat=True))
    values = (*entries.head_of(unsaved, tags), *entries.body_of(texts))
    fields = dict(zip((*entries.HEAD, *entries.BODY), values, strict=True))
    apps.get_model("library.SearchEntry").objects.filter(post=post.pk).update(**fields)
