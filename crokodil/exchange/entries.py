"""What every format's reader produces."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.utils.functional import Promise

from crokodil.library.drafts import Draft
from crokodil.library.paths import Path


@dataclass(frozen=True)
class Link:
    draft: Draft
    """Its audience is set only where the file decides that."""
    paths: tuple[Path, ...] = ()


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


Entry = Link | Folder | Skipped


@dataclass(frozen=True)
class Format:
    name: str | Promise
    recognises: Callable[[bytes], bool]
    """Given the start of a file."""
    read: Callable[[bytes], Iterable[Entry]]
    """Raises ValidationError if the file as a whole cannot be read."""


def or_skipped(what: str, make: Callable[[], Entry]) -> Entry:
    """One bad entry does not stop an import."""
    try:
        return make()
    except ValidationError as error:
        return Skipped(what, " ".join(error.messages))
