"""A zip of CSV files, as Pocket exports a large library."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext_lazy

from crokodil.exchange import archives
from crokodil.exchange.entries import Entry, Format
from crokodil.exchange.formats import delimited


def _tables(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if name.lower().endswith(".csv"))


def read(content: bytes) -> Iterator[Entry]:
    with archives.opened(content) as archive:
        for name in _tables(archive.names):
            yield from delimited.read(archive.read(name), sheet=name)


FORMAT = Format(
    gettext_lazy("a zip of CSV files, such as Pocket's"), lambda sample: bool(_tables(sample.members)), read
)
