"""What an import would do, for its owner to confirm."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from crokodil.accounts.models import User
from crokodil.exchange.entries import Entry, Link, Remark, Skipped
from crokodil.exchange.importer import Summary
from crokodil.library.links import readable
from crokodil.library.models import Resource

_EXAMPLES = 8


def preview(owner: User, entries: Iterable[Entry]) -> tuple[int, dict[str, Any]]:
    """Return the number of entries, and the preview. Only one entry is in memory at a time."""
    total, links, problems = 0, 0, Summary()
    keys: set[int] = set()
    examples: list[dict[str, Any]] = []
    for entry in entries:
        total += 1
        if isinstance(entry, Link):
            links += 1
            keys.add(hash(entry.draft.key))
            if len(examples) < _EXAMPLES:
                examples.append(_example(entry))
        elif isinstance(entry, Skipped | Remark):
            problems.note(entry)
    added = len(keys.difference(map(hash, _owned_keys(owner))))
    return total, {**asdict(problems), "added": added, "merged": links - added, "examples": examples}


def _owned_keys(owner: User) -> set[str]:
    owned = set(owner.posts.live().values_list("resource__key", flat=True))
    merged = Resource.objects.filter(merged_into__isnull=False).values_list("key", "merged_into__key")
    return owned | {key for key, survivor in merged if survivor in owned}


def _example(link: Link) -> dict[str, Any]:
    return {
        "title": link.draft.title or readable(link.draft.url),
        "url": link.draft.url,
        "tags": [asdict(tag) for tag in link.draft.tags[:_EXAMPLES]],
        "paths": link.paths[:_EXAMPLES],
    }
