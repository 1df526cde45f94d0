"""A file is imported, exported in every format, and its JSON imported by somebody else."""

import io
import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from benchmarks.fuzz.contract import Target, require, require_storable
from benchmarks.fuzz.corpus import as_file
from benchmarks.fuzz.world import World
from crokodil.accounts.models import User
from crokodil.exchange import staging
from crokodil.exchange.entries import Entry, Link
from crokodil.exchange.formats import WRITERS, read_entries
from crokodil.exchange.importer import Importer, Summary, batches
from crokodil.exchange.scope import Scope
from crokodil.library.links import readable


def read(data: bytes) -> list[Entry]:
    entries = read_entries(as_file(data))
    links = [entry for entry in entries if isinstance(entry, Link)]
    require_storable(links)
    require_storable([readable(link.draft.url) for link in links])  # The preview holds these.
    return entries


def store(world: World, entries: list[Entry]) -> None:
    staged = io.BytesIO(b"".join(map(staging.line_of, entries)))
    _import(world.ana, staging.read(staged, 0))
    exports = {name: _export(world.ana, name) for name in WRITERS}
    _import(world.ben, read_entries(exports["json"]))
    first, second = _contents(exports["json"]), _contents(_export(world.ben, "json"))
    require(first == second, "The JSON export does not read back the same.", first, second)


def _import(owner: User, entries: Iterable[Entry]) -> None:
    importer, summary = Importer(owner, None), Summary()
    for batch in batches(entries):
        importer.store(batch, summary)
    require_storable(list(asdict(summary).values()))


def _export(owner: User, format: str) -> bytes:
    return "".join(WRITERS[format].write(Scope(owner))).encode()


def _contents(export: bytes) -> Any:
    """The order of a post's activities means nothing."""
    library = json.loads(export)
    for post in library["posts"]:
        post["activities"].sort()
    return library


TARGET = Target(read, store)
