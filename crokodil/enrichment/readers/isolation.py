"""Running a format's reader in a child process. Pages go there too."""

import json
from collections.abc import Iterator
from functools import partial
from importlib import import_module

from crokodil.core.isolation import Limits, Sandbox
from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Format, Source
from crokodil.enrichment.readers.tidying import tidy

MAX_MEMORY = 1_500_000_000

_sandbox = Sandbox(lifetime_bytes=50_000_000)


def read(found: Format, source: Source) -> Document:
    reader, limits = partial(_read_here, found, source), Limits(found.seconds, MAX_MEMORY)
    [reply] = map(json.loads, _sandbox.lines(reader, size=len(source.content), limits=limits))
    return Document(**reply | {"cues": tuple(map(tuple, reply["cues"]))})


def _read_here(found: Format, source: Source) -> Iterator[bytes]:
    document = tidy(import_module(found.module).read(source))
    yield json.dumps(vars(document)).encode() + b"\n"
