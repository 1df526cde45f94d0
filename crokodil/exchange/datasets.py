"""Loading a research data set into the site, as accounts and posts for everyone."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from django.core.exceptions import ValidationError

from crokodil.accounts.models import Friendship, User
from crokodil.accounts.usernames import fold
from crokodil.core.turns import taking_turns
from crokodil.exchange.dataset_tables import Folder
from crokodil.exchange.statistics import Statistics
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience
from crokodil.library.posts import save_posts

_BATCH = 500
_NO_PASSWORD = "!dataset"  # Nobody can sign in with it, and it tells these accounts from people's.


@dataclass(frozen=True)
class Dataset:
    posts: dict[str, list[Draft]]
    """By username. The empty name holds the rows that have no user."""
    friendships: set[frozenset[str]]


def read_dataset(path: Path) -> Dataset:
    """Read and check the whole folder. Raises ValidationError, naming the file and the line."""
    folder, posts = Folder(path, user_name=_username), defaultdict(list)
    for (user, resource), post in folder.posts("assignments", "train").items():
        title, url = folder.described(resource)
        posts[user].append(
            Draft.of(url, title=title, tags=post.tags, audience=Audience.EVERYONE, saved_at=post.time)
        )
    return Dataset(dict(posts), folder.friendships())


def load_dataset(dataset: Dataset, progress: Callable[[int, int], None]) -> tuple[int, int]:
    """Return how many users and new posts it has. After an interruption, loading it again adds the rest."""
    names = sorted({*dataset.posts, *chain.from_iterable(dataset.friendships)} - {""})
    taken = {user.folded_username: user for user in User.objects.all()}
    users = {name: taken.get(name) or User(username=name, password=_NO_PASSWORD) for name in names}
    if real := [user for user in users.values() if user.password != _NO_PASSWORD]:
        raise ValidationError(f"The data set's user “{real[0].username}” is somebody's account on this site.")
    User.objects.bulk_create(user for user in users.values() if not user.pk)
    pairs = sorted(sorted(pair) for pair in dataset.friendships)
    friendships = (Friendship(requester=users[a], addressee=users[b], accepted=True) for a, b in pairs)
    Friendship.objects.bulk_create(friendships, ignore_conflicts=True)

    added, statistics = 0, Statistics()
    for done, (name, drafts) in enumerate(taking_turns(dataset.posts.items()), 1):
        owner = users[name] if name else User.objects.catalogue()
        for start in range(0, len(drafts), _BATCH):
            added += sum(
                saved.created for saved in save_posts(owner=owner, drafts=drafts[start : start + _BATCH])
            )
        statistics.note(len(drafts))
        progress(done, len(dataset.posts))
    return len(users), added


def _username(user: str) -> str:
    if not re.fullmatch(r"[\w.@+-]{0,150}", user):
        raise ValidationError(f"“{user[:50]}” cannot be a username. Use letters, digits and @.+-_ only.")
    return fold(user)
