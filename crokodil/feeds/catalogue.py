"""Putting a subscription's entries into the catalogue, and taking them out. Posts there are never changed."""

import hashlib
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.feeds.items import Item
from crokodil.feeds.models import Addition, Entry, Kind, Subscription
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.drafts import Draft
from crokodil.library.identities import resources_for
from crokodil.library.links import match_key
from crokodil.library.models import Audience
from crokodil.library.posts import save_posts
from crokodil.library.tags import parse_tags

BATCH = 200


def key_of(item: Item) -> str:
    name = item.identifier or match_key(item.url)
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()


@transaction.atomic
def take(subscription: Subscription, items: Sequence[Item]) -> None:
    """Take up to a batch of items, as far as they are new and there is room."""
    owner = _locked_catalogue()
    keyed = {key_of(item): item for item in items}
    known = subscription.entries.filter(key__in=keyed)
    remove(known.filter(key__in=[key for key, item in keyed.items() if item.is_deleted]))
    taken = set(known.values_list("key", flat=True))
    new = [(key, item) for key, item in keyed.items() if key not in taken and not item.is_deleted]
    tags = parse_tags(subscription.tags)
    drafts = {
        key: Draft.of(
            item.url,
            title=item.title,
            text=item.summary,
            tags=[*tags, *item.tags],
            audience=Audience.EVERYONE,
            saved_at=item.date,
        )
        for key, item in new
    }
    resources = resources_for(draft.key for draft in drafts.values())
    entries = [
        Entry(subscription=subscription, key=key, resource_id=resources[draft.key])
        for key, draft in drafts.items()
    ]
    entries = _without_repeats(subscription, entries)[: subscription.room()]
    Entry.objects.bulk_create(entries)
    _publish(owner, {entry.resource_id: drafts[entry.key] for entry in reversed(entries)})


def _without_repeats(subscription: Subscription, entries: list[Entry]) -> list[Entry]:
    """Some feeds make up new ids each time. Records are all kept, since each can be deleted on its own."""
    if subscription.kind == Kind.OAI:
        return entries
    same = subscription.entries.filter(resource__in=[entry.resource_id for entry in entries])
    had = set(same.values_list("resource", flat=True))
    first: dict[int, Entry] = {}
    for entry in entries:
        if entry.resource_id not in had:
            first.setdefault(entry.resource_id, entry)
    return list(first.values())


def _publish(owner: User, drafts: dict[int, Draft]) -> None:
    """All but the links that the catalogue has, or that an admin has removed from it."""
    additions = Addition.objects.filter(resource__in=drafts)
    withdrawn = additions.filter(is_withdrawn=True).values("resource")
    posts = owner.posts.filter(resource__in=drafts).exclude(resource__in=withdrawn, deleted_at__isnull=False)
    settled = set(posts.values_list("resource", flat=True))
    settled |= set(additions.filter(is_withdrawn=False).values_list("resource", flat=True))
    wanted = {resource: draft for resource, draft in drafts.items() if resource not in settled}
    saved = save_posts(owner=owner, drafts=list(wanted.values()))
    made = {resource: each.post.pk for resource, each in zip(wanted, saved, strict=True) if each.created}
    additions.filter(is_withdrawn=True).delete()
    rows = [Addition(resource_id=resource, post_id=made.get(resource)) for resource in drafts]
    Addition.objects.bulk_create(rows, ignore_conflicts=True)


@transaction.atomic
def remove(entries: QuerySet[Entry]) -> int:
    """Forget up to a batch of entries, and delete the posts that only they account for. Return how many."""
    owner = _locked_catalogue()
    resources = _forget(entries)
    still_had = Entry.objects.filter(resource__in=resources).values("resource")
    # A link that an admin has readdressed, or merged with another, is no longer only the subscription's.
    ours = Addition.objects.filter(
        resource__in=resources, post__resource=F("resource"), resource__duplicates=None
    )
    changes = Change.load(
        owner.posts.live().filter(pk__in=ours.exclude(resource__in=still_had).values("post"))
    )
    for change in changes:
        change.post.deleted_at = timezone.now()
    writer.write(owner, changes)
    Addition.objects.filter(post__in=[change.post.pk for change in changes]).update(is_withdrawn=True)
    return len(changes)


@transaction.atomic
def keep(entries: QuerySet[Entry]) -> None:
    """Forget up to a batch of entries. Their posts become the catalogue's own."""
    _locked_catalogue()
    Addition.objects.filter(resource__in=_forget(entries)).update(post=None)


def _forget(entries: QuerySet[Entry]) -> Collection[int]:
    resources = dict(entries.values_list("pk", "resource")[:BATCH])
    Entry.objects.filter(pk__in=resources).delete()
    return set(resources.values())


def _locked_catalogue() -> User:
    owner = User.objects.catalogue()
    writer.lock(owner)
    return owner
