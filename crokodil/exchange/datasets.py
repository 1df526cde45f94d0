"""Research data sets: a folder of CSV tables of tag assignments, laid out as in docs/formats.md."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from django.core.exceptions import ValidationError

from crokodil.accounts.models import Friendship, User
from crokodil.core.text import decode
from crokodil.core.turns import taking_turns
from crokodil.exchange.values import read_time, unpack
from crokodil.library.drafts import Draft
from crokodil.library.links import clean_url
from crokodil.library.models import Audience
from crokodil.library.posts import save_posts
from crokodil.library.tags import TypedTag

_BATCH = 500
_NO_PASSWORD = "!dataset"  # Nobody can sign in with it, and it tells these accounts from people's.


@dataclass
class _Post:
    tags: list[TypedTag] = field(default_factory=list)
    times: list[datetime] = field(default_factory=list)


@dataclass(frozen=True)
class Dataset:
    posts: dict[str, list[Draft]]
    """By username. The empty name holds the rows that have no user."""
    friendships: set[frozenset[str]]


def read_dataset(folder: Path) -> Dataset:
    """Read and check the whole folder. Raises ValidationError, naming the file and the line."""
    assignments = _find(folder, "assignments") or _find(folder, "train")
    if assignments is None:
        raise ValidationError(f"{folder} has no assignments.csv.gz or train.csv.gz.")

    described: dict[str, tuple[str, str]] = {}
    with _table(_find(folder, "resources"), "resource") as rows:
        for row in rows:
            described[row["resource"]] = row.get("title", ""), clean_url(row["url"]) if row.get("url") else ""

    grouped: dict[tuple[str, str], _Post] = defaultdict(_Post)
    with _table(assignments, "user", "resource", "tag") as rows:
        for row in rows:
            if not row["resource"]:
                raise ValidationError("The resource is empty.")
            post = grouped[_username(row["user"]), row["resource"]]
            post.tags.append(TypedTag.of(row["tag"]))
            if row.get("time"):
                post.times.append(read_time(row["time"]))

    with _table(_find(folder, "friendships"), "user", "friend") as rows:
        pairs = {frozenset((_username(row["user"]), _username(row["friend"]))) for row in rows}

    posts = defaultdict(list)
    for (user, resource), post in grouped.items():
        title, url = described.get(resource, ("", ""))
        url = url or f"https://dataset.invalid/{quote(folder.resolve().name)}/{quote(resource, safe='')}"
        saved_at = min(post.times, default=None)
        posts[user].append(
            Draft.of(url, title=title, tags=post.tags, audience=Audience.EVERYONE, saved_at=saved_at)
        )
    if not posts:
        raise ValidationError(f"{assignments.name} has no rows.")
    return Dataset(dict(posts), {pair for pair in pairs if len(pair) == 2 and "" not in pair})


def load_dataset(dataset: Dataset, progress: Callable[[int, int], None]) -> tuple[int, int]:
    """Return how many users and new posts it has. After an interruption, loading it again adds the rest."""
    names = sorted({*dataset.posts, *chain.from_iterable(dataset.friendships)} - {""})
    taken = {user.username.lower(): user for user in User.objects.all()}
    users = {name: taken.get(name.lower()) or User(username=name, password=_NO_PASSWORD) for name in names}
    if real := [user for user in users.values() if user.password != _NO_PASSWORD]:
        raise ValidationError(f"The data set's user “{real[0].username}” is somebody's account on this site.")
    User.objects.bulk_create(user for user in users.values() if not user.pk)
    pairs = sorted(sorted(pair) for pair in dataset.friendships)
    friendships = (Friendship(requester=users[a], addressee=users[b], accepted=True) for a, b in pairs)
    Friendship.objects.bulk_create(friendships, ignore_conflicts=True)

    added = 0
    for done, (name, drafts) in enumerate(taking_turns(dataset.posts.items()), 1):
        owner = users[name] if name else User.objects.catalogue()
        for start in range(0, len(drafts), _BATCH):
            added += sum(
                saved.created for saved in save_posts(owner=owner, drafts=drafts[start : start + _BATCH])
            )
        progress(done, len(dataset.posts))
    return len(users), added


def _username(user: str) -> str:
    if not re.fullmatch(r"[\w.@+-]{0,150}", user):
        raise ValidationError(f"“{user[:50]}” cannot be a username. Use letters, digits and @.+-_ only.")
    return user.lower()


def _find(folder: Path, name: str) -> Path | None:
    return next(filter(Path.is_file, (folder / f"{name}.csv.gz", folder / f"{name}.csv")), None)


@contextmanager
def _table(path: Path | None, *required: str) -> Iterator[Iterator[dict[str, str]]]:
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
        if any(cells) and [cell.lower() for cell in cells] != header:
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
