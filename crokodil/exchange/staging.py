"""Entries kept between a preview and its import, a JSON line each.

So a file is parsed once, and the import holds only one batch of it in memory.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from datetime import datetime
from itertools import islice
from typing import IO, Any

from crokodil.enrichment.uploads import File
from crokodil.exchange.entries import Entry, Folder, Link, Remark, Skipped
from crokodil.library import links
from crokodil.library.drafts import Draft
from crokodil.library.tags import TypedTag


def write(entries: Iterable[Entry], file: IO[bytes]) -> None:
    for entry in entries:
        values = _link_values(entry) if isinstance(entry, Link) else astuple(entry)
        file.write(json.dumps([type(entry).__name__, *values]).encode() + b"\n")


def read(file: IO[bytes], start: int) -> Iterator[Entry]:
    for line in islice(iter(file.readline, b""), start, None):
        match json.loads(line):
            case ["Link", *values]:
                yield _link(*values)
            case ["Folder", path, *values]:
                yield Folder(tuple(path), *values)
            case [kind, what, reason]:
                yield (Skipped if kind == "Skipped" else Remark)(what, reason)


def _link_values(link: Link) -> tuple[Any, ...]:
    draft, file = link.draft, link.file
    return (
        (draft.url, draft.key, draft.title, draft.note, draft.text),
        [(tag.label, tag.type) for tag in draft.tags],
        draft.audience,
        draft.saved_at and draft.saved_at.isoformat(),
        link.paths,
        file and (file.name, file.kind, base64.b64encode(file.content).decode()),
    )


def _link(texts: Any, tags: Any, audience: str | None, saved_at: str | None, paths: Any, file: Any) -> Link:
    time = datetime.fromisoformat(saved_at) if saved_at else None
    draft = Draft._make([*texts, tuple([TypedTag.of(*tag) for tag in tags]), frozenset(), audience, time])
    return Link(
        _current(draft), tuple(map(tuple, paths)), file and File(file[0], file[1], base64.b64decode(file[2]))
    )


def _current(draft: Draft) -> Draft:
    """An import can wait through an upgrade, and then holds links as the rules before it left them."""
    url = links.mended_url(draft.url)
    return draft._replace(
        url=url,
        key=links.match_key(url),
        title=links.with_anonymous_links(draft.title),
        note=links.with_anonymous_links(draft.note),
        text=links.with_unwrapped_links(draft.text),
    )
