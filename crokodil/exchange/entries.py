"""The contract of a format: what its reader produces, and what its writer is given."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from django.core.exceptions import ValidationError
from django.utils.functional import Promise

from crokodil.enrichment.uploads import File
from crokodil.exchange.kept_pages import KeptPage
from crokodil.exchange.scope import Scope
from crokodil.library.drafts import Draft
from crokodil.library.paths import Path


@dataclass(frozen=True, slots=True)
class Link:
    draft: Draft
    """Its audience is set only where the file decides that."""
    paths: tuple[Path, ...] = ()
    file: File | None = None
    page: KeptPage | None = None


@dataclass(frozen=True)
class Folder:
    """An activity of which the file says more than its name."""

    path: Path
    description: str = ""
    done: bool = False


@dataclass(frozen=True)
class Skipped:
    what: str
    reason: str


@dataclass(frozen=True)
class Remark:
    """Something that was left out, but cost no link."""

    what: str
    reason: str


Entry = Link | Folder | Skipped | Remark


@dataclass(frozen=True)
class Sample:
    """What a format is recognised by: the start of a file, or the names in a zip."""

    HEAD_SIZE: ClassVar[int] = 64 * 1024

    head: bytes = b""
    members: Sequence[str] = ()


def marked_by(pattern: bytes, flags: int = 0) -> Callable[[Sample], bool]:
    return lambda sample: bool(re.search(pattern, sample.head, flags | re.IGNORECASE))


@dataclass(frozen=True)
class Writer:
    name: str | Promise
    extension: str
    """Empty for a page to show, rather than a file to download."""
    content_type: str
    write: Callable[[Scope], Iterable[str]]


@dataclass(frozen=True)
class Format:
    name: str | Promise
    recognises: Callable[[Sample], bool]
    read: Callable[[bytes], Iterable[Entry]]
    """Raises ValidationError if the file as a whole cannot be read."""


def or_skipped(what: str, make: Callable[[], Entry]) -> Entry:
    """One bad entry does not stop an import."""
    try:
        return make()
    except ValidationError as error:
        return Skipped(what, " ".join(error.messages))
