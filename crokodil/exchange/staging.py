"""Entries kept between a preview and its import, a JSON line each.

So a file is parsed once, and the import holds only one batch of it in memory.
"""

import base64
import json
import threading
from collections.abc import Generator, Iterator
from dataclasses import astuple
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any

from crokodil.enrichment.uploads import File
from crokodil.exchange.entries import Entry, Folder, Link, Remark, Skipped
from crokodil.exchange.formats import entries_in
from crokodil.exchange.kept_pages import KeptPage
from crokodil.exchange.reading import read_isolated
from crokodil.library import links
from crokodil.library.drafts import Draft
from crokodil.library.tags import TypedTag

_ENCODER, _DECODER = json.JSONEncoder(check_circular=False), json.JSONDecoder()
_LINK_VALUES = 7


def lines_of(path: Path, called_off: threading.Event | None = None) -> Generator[bytes]:
    """Read a user's file in a child process, within its limits. It may be refused after any line."""
    return read_isolated(_read_here, path, called_off)


def _read_here(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from map(line_of, entries_in(file))


def read(file: IO[bytes], start: int) -> Iterator[Entry]:
    return map(entry_of, islice(iter(file.readline, b""), start, None))


def line_of(entry: Entry) -> bytes:
    values = _link_values(entry) if isinstance(entry, Link) else astuple(entry)
    return _ENCODER.encode([type(entry).__name__, *values]).encode() + b"\n"


def entry_of(line: bytes) -> Entry:
    kind, *values = _DECODER.raw_decode(line.decode())[0]
    if kind == "Link":
        return _link(*values) if len(values) == _LINK_VALUES else _earlier_link(*values)
    if kind == "Folder":
        return Folder(tuple(values[0]), *values[1:])
    return (Skipped if kind == "Skipped" else Remark)(*values)


def _link_values(link: Link) -> tuple[Any, ...]:
    draft, file = link.draft, link.file
    return (
        (draft.url, draft.key, draft.title, draft.note, draft.text),
        [(tag.label, tag.type) for tag in draft.tags],
        draft.audience,
        draft.saved_at and draft.saved_at.isoformat(),
        link.paths,
        file and (file.name, file.kind, base64.b64encode(file.content).decode()),
        link.page,
    )


def _link(
    texts: Any, tags: Any, audience: str | None, saved_at: str | None, paths: Any, file: Any, page: Any
) -> Link:
    time = datetime.fromisoformat(saved_at) if saved_at else None
    draft = Draft._make([*texts, tuple([TypedTag.of(*tag) for tag in tags]), frozenset(), audience, time])
    file = file and File(file[0], file[1], base64.b64decode(file[2]))
    return Link(draft, tuple(map(tuple, paths)), file, page and KeptPage(*page))


def _earlier_link(
    texts: Any, tags: Any, audience: str | None, saved_at: str | None, paths: Any, file: Any
) -> Link:
    """An import can wait through an upgrade. Version 0.1.0 staged no page, and left links wrapped."""
    url, _key, title, note, text = texts
    url = links.mended_url(url)
    written = map(links.with_anonymous_links, (title, note))
    texts = (url, links.match_key(url), *written, links.with_unwrapped_links(text))
    return _link(texts, tags, audience, saved_at, paths, file, page=None)
