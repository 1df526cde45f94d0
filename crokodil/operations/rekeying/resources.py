"""Replacing a resource by the one with its new key. The old row goes, since its key may be what leaked."""

import itertools
from collections.abc import Callable
from typing import Any

from django.apps.registry import Apps

from crokodil.curation.following import follow
from crokodil.library.identities import hashed_id
from crokodil.library.links import match_key
from crokodil.operations.rekeying import twins


def move_all(
    apps: Apps, concerns: Callable[[str], bool], readdress: Callable[[str], str]
) -> tuple[dict[int, int], set[int]]:
    """Return the new id for each old one, and the posts of the resources that have gained something."""
    resources, posts = apps.get_model("library.Resource").objects, apps.get_model("library.Post").objects
    keys = resources.exclude(key__startswith="/").values_list("pk", "key")
    moves: dict[int, int] = {}
    changed: set[int] = set()
    for pk in [pk for pk, key in keys.iterator() if concerns(f"https://{key}")]:
        old = resources.get(pk=pk)
        # A key is not quite an address, so it stands in only where no post has one.
        urls = posts.filter(resource=pk).values_list("url", flat=True)
        url = next((url for url in urls if match_key(url) == old.key), f"https://{old.key}")
        if (key := match_key(readdress(url))) != old.key:
            changed.update(posts.filter(resource=pk).values_list("pk", flat=True))
            moves[pk] = _replace(apps, old, key, readdress)
    return moves, changed.union(
        *(posts.filter(resource=pk).values_list("pk", flat=True) for pk in moves.values())
    )


def _replace(apps: Apps, old: Any, key: str, readdress: Callable[[str], str]) -> int:
    """Return the id of the resource that stands for the old one. What an admin has merged stays merged."""
    new = _resource_at(apps, key, merged_into=old.merged_into_id)
    if new.merged_into_id == old.pk:
        new.merged_into_id = None
        new.save()
    survivor: int = old.merged_into_id or new.merged_into_id or new.pk
    live = apps.get_model("library.Post").objects.filter(deleted_at=None)
    for other in live.filter(resource=old.pk, owner__in=live.filter(resource=survivor).values("owner")):
        kept = live.get(resource=survivor, owner=other.owner_id)
        if not twins.combine(apps, kept, other):
            _keep_apart(apps, other, readdress(other.url))
    follow(type(old), old.pk, survivor)
    old.delete()
    return survivor


def _keep_apart(apps: Apps, post: Any, url: str) -> None:
    """Give the post a resource of its own, by a fragment that its page ignores, under the same rulings."""
    post.url = f"{url.partition('#')[0]}#!{post.pk}"
    own = _resource_at(apps, match_key(post.url))
    for name in ("Hiding", "Ruling", "Withholding"):
        for row in apps.get_model("library", name).objects.filter(resource=post.resource_id):
            row.pk, row.resource_id = None, own.pk
            row.save()
    post.resource_id = own.pk
    post.save()


def _resource_at(apps: Apps, key: str, merged_into: int | None = None) -> Any:
    """Find or make it, under the id by which `library.identities` looks for it."""
    resources, defaults = (
        apps.get_model("library.Resource").objects,
        {"key": key, "merged_into_id": merged_into},
    )
    tried = (
        resources.get_or_create(pk=hashed_id(n, (key,)), defaults=defaults)[0] for n in itertools.count()
    )
    return next(resource for resource in tried if resource.key == key)
