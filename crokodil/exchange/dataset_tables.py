"""Research data sets: a folder of CSV tables of tag assignments, laid out as in docs/formats.md."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from django.core.exceptions import ValidationError

from crokodil.core.text import decode
from crokodil.exchange.values import read_time, unix_time, unpack
from crokodil.library.links import clean_url
from crokodil.library.models import Activity
from crokodil.library.tags import TypedTag

_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Saved:
    """One user's rows for one resource."""

    tags: list[TypedTag] = field(default_factory=list)
    time: datetime | None = None


class Filed(NamedTuple):
    user: str
    resource: str
    activity: str


class Folder:
    """Each table is read when it is asked for. Raises ValidationError, naming the file and the line."""

    def __init__(self, path: Path, user_name: Callable[[str], str] = str) -> None:
        self._path, self._user_name = path, user_name
        self._name = quote(path.resolve().name)

    def has(self, table: str) -> bool:
        return self._find(table) is not None

    def posts(self, *tables: str) -> dict[tuple[str, str], Saved]:
        """By user, who may be empty, and resource; from the first of these tables that there is."""
        if not (path := next(filter(None, map(self._find, tables)), None)):
            raise ValidationError(f"{self._path} has no {' or '.join(f'{name}.csv.gz' for name in tables)}.")
        posts: dict[tuple[str, str], Saved] = defaultdict(Saved)
        with table_rows(path, "user", "resource", "tag") as rows:
            for row in rows:
                if not row["resource"]:
                    raise ValidationError("The resource is empty.")
                post = posts[self._user_name(row["user"]), row["resource"]]
                post.tags.append(TypedTag.of(row["tag"]))
                if time := _time(row):
                    post.time = min(time, post.time or time)
        if not posts:
            raise ValidationError(f"{path.name} has no rows.")
        return dict(posts)

    @cached_property
    def resources(self) -> dict[str, tuple[str, str]]:
        """Titles and addresses. What is no web address is left empty."""
        with table_rows(self._find("resources"), "resource") as rows:
            return {row["resource"]: (row.get("title", ""), _url(row.get("url", ""))) for row in rows}

    def described(self, resource: str) -> tuple[str, str]:
        """Its title, and its address or a placeholder."""
        title, url = self.resources.get(resource, ("", ""))
        return title, url or f"https://dataset.invalid/{self._name}/{quote(resource, safe='')}"

    def friendships(self) -> set[frozenset[str]]:
        with table_rows(self._find("friendships"), "user", "friend") as rows:
            pairs = {frozenset(map(self._user_name, (row["user"], row["friend"]))) for row in rows}
        return {pair for pair in pairs if len(pair) == 2 and "" not in pair}

    def activities(self) -> dict[str, tuple[str, str]]:
        """Each one's parent, which may be empty, and title."""
        with table_rows(self._find("activities"), "activity") as rows:
            found: dict[str, tuple[str, str]] = {}
            for row in rows:
                name, described = row["activity"], (row.get("parent", ""), row.get("title", ""))
                if not name:
                    raise ValidationError("The activity is empty.")
                if found.setdefault(name, described) != described:
                    raise ValidationError(f"The activity “{name}” has another parent or title further up.")
        found = {name: (_as_listed(parent, found), title) for name, (parent, title) in found.items()}
        for activity in found:
            above = activity
            for _level in range(Activity.MAX_DEPTH + 1):
                above = found.get(above, ("", ""))[0]
            if above:
                raise ValidationError(f"The activity “{activity}” is inside itself, or too deep.")
        return found

    def filings(self, table: str) -> list[Filed]:
        """Oldest first."""
        listed = self.activities()
        with table_rows(self._find(table), "resource", "activity") as rows:
            timed = [
                (
                    _time(row) or _NEVER,
                    Filed(
                        self._user_name(row.get("user", "")),
                        row["resource"],
                        _as_listed(row["activity"], listed),
                    ),
                )
                for row in rows
                if row["resource"] and row["activity"]
            ]
        return [filed for _at, filed in sorted(timed, key=itemgetter(0))]

    def _find(self, name: str) -> Path | None:
        return next(filter(Path.is_file, (self._path / f"{name}.csv.gz", self._path / f"{name}.csv")), None)


def _as_listed(name: str, listed: Container[str]) -> str:
    """A data frame writes 2 as 2.0 in a column with empty cells, which every column of parents has."""
    whole = name.removesuffix(".0")
    return whole if name not in listed and whole in listed else name


def _time(row: dict[str, str]) -> datetime | None:
    text = row.get("time", "")
    if not text:
        return None
    return (unix_time(text) if text.isdigit() and len(text) > 8 else None) or read_time(text)


def _url(text: str) -> str:
    try:
        return clean_url(text)
    except ValidationError:
        return ""


@contextmanager
def table_rows(path: Path | None, *required: str) -> Iterator[Iterator[dict[str, str]]]:
    """Rows by lower-case column name. An error raised while reading them gets the file and the line."""
    if path is None:
        yield iter(())
        return
    number = 0

    def lines() -> Iterator[str]:
        nonlocal number
        for line in io.StringIO(decode(unpack(path.read_bytes())), newline=""):
            number += 1
            yield line

    try:
        yield _rows(lines(), required)
    except (ValidationError, csv.Error) as error:
        reason = " ".join(getattr(error, "messages", [str(error)]))
        place = f"{path.name}, line {number}" if number else path.name
        raise ValidationError(f"{place}: {reason}") from None


def _rows(lines: Iterator[str], required: tuple[str, ...]) -> Iterator[dict[str, str]]:
    header, delimiter = _header(lines, required)
    for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise ValidationError(f"The row has {len(cells)} cells, and the header {len(header)}.")
        is_filler = not "".join(cells).strip("-`")  # Empty, a line of dashes, or a Markdown fence.
        if not is_filler and [cell.lower() for cell in cells] != header:
            yield dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _header(lines: Iterator[str], required: tuple[str, ...]) -> tuple[list[str], str]:
    """The first line that names the required columns, and the separator with which it does."""
    for line in lines:
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip().lower() for cell in cells]
            if set(required) <= set(header):
                return header, delimiter
    raise ValidationError(f"No header with the columns {', '.join(required)} was found.")
