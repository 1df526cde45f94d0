"""Values as the cells of different services' tables hold them."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from selectolax.lexbor import LexborHTMLParser

from crokodil.exchange.values import read_time, unix_time
from crokodil.library.links import find_links
from crokodil.library.tags import TypedTag, parse_tags

_URL = re.compile(r"(https?://|www\.)\S+", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")


def is_url(cell: str) -> bool:
    return bool(_URL.fullmatch(cell.strip()))


def addresses(cell: str) -> list[str]:
    """A space may be part of an address, as in a file's name, unless words or another link follow it."""
    found = find_links(cell)
    has_words = len(found) == 1 and not re.fullmatch(r"https?://\S+( [^\s(–-].*\.\w{2,4})?", cell)
    return found if len(found) > 1 or has_words else [cell]


def note(cell: str) -> str:
    """Zotero writes notes as HTML."""
    if re.fullmatch(r"<(p|div)\b.*</(p|div)>", cell, re.DOTALL) and cell.count("<") < 5000:
        return LexborHTMLParser(re.sub(r"</p>|<br ?/?>", "\n", cell)).text().strip()
    return cell


def tags(cell: str, separator: str | None) -> Iterable[TypedTag]:
    if cell == "no_tag":  # Diigo
        return ()
    if cell.startswith("[") and separator is None:  # Instapaper
        with suppress(ValueError, RecursionError):
            return [TypedTag.parse(str(label)) for label in json.loads(cell)]
    separator = separator or next((mark for mark in ",;|" if mark in cell), ",")
    return parse_tags(cell) if separator == "," else map(TypedTag.parse, cell.split(separator))


def time(cell: str, day_first: bool | None) -> datetime | None:
    if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", cell):  # A spreadsheet's count of days.
        return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(seconds=round(float(cell) * 86_400))
    if re.fullmatch(r"0|[0-9]{9,19}(\.[0-9]*)?", cell):
        return unix_time(cell)
    return read_time(cell, day_first) if cell else None


def is_day_first(dates: Iterable[str]) -> bool | None:
    """What a column as a whole shows about dates like 01/02/2024, if anything."""
    shown = set()
    for found in filter(None, map(_DAY_AND_MONTH.match, dates)):
        if int(found[1]) > 12 or found[2] == ".":
            shown.add(True)
        if int(found[3]) > 12:
            shown.add(False)
    return shown.pop() if len(shown) == 1 else None
