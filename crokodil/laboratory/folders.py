"""A folder of data as the recommender reads it, with the ids that the site would give."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from django.utils import timezone

from crokodil.exchange.dataset_tables import Folder, Saved
from crokodil.laboratory.reading import PostReader
from crokodil.library.identities import hashed_id
from crokodil.library.links import match_key
from crokodil.library.tags import TypedTag, distinct
from crokodil.recommendations.corpus.records import as_post
from crokodil.recommendations.interests import tag_keys_in
from recommender.corpus import Post
from recommender.evaluation.folksonomy import Folksonomy
from recommender.query import Activities, Filing


class Numbering(dict[str, int]):
    """Gives each name the next number when it is first asked for."""

    def __missing__(self, name: str) -> int:
        self[name] = len(self) + 1
        return self[name]


class Data:
    """Ids stay the same over all the tables that are read through one of these."""

    def __init__(self, path: Path, read: PostReader | None = None) -> None:
        self.folder, self._read = Folder(path), read or PostReader()
        self.users, self.activities = Numbering(), Numbering()
        self.resources: dict[int, str] = {}
        """Their names, by id."""
        self.labels: dict[int, str] = {}
        self._resource_ids: dict[str, int] = {}
        self._by_key: dict[str, int] = {}
        self._tag_ids: dict[tuple[str, str], int] = {}
        self._post_ids, self._now = itertools.count(1), timezone.now()

    def posts(self, *tables: str) -> list[Post]:
        """From the first of these tables that there is."""
        saved = self.folder.posts(*tables)
        for name in sorted({user for user, _resource in saved} - {""}, key=str.lower):
            self.users[name]  # Numbered in the order in which `load_dataset` makes them.
        merged: dict[tuple[str, int], tuple[str, Saved]] = {}
        for (user, name), post in saved.items():
            _name, first = merged.setdefault((user, self.resource_id(name)), (name, Saved([], post.time)))
            first.tags += post.tags
        return self._read([self._post(user, name, post) for (user, _id), (name, post) in merged.items()])

    def folksonomy(self, posts: list[Post], filings: str, *, every_resource: bool = False) -> Folksonomy:
        """With the filings of that table, if it is there. Whoever filed in an activity is its member.

        A resource without a post enters as a catalogue entry if it is filed, or with `every_resource`.
        """
        filed = self.folder.filings(filings)
        posted = {post.resource for post in posts}
        wanted = [*(row.resource for row in filed), *(self.folder.resources if every_resource else ())]
        bare = {self.resource_id(name): name for name in wanted}
        posts = posts + self._read(
            [self._post("", name, Saved()) for id, name in bare.items() if id not in posted]
        )
        of_user = {(post.user, post.resource): post.id for post in posts}
        of_anybody = {post.resource: post.id for post in posts}
        rows = []
        for user_name, name, activity in filed:
            user, resource = self._user(user_name), self.resource_id(name)
            rows.append(
                Filing(
                    of_user.get((user, resource), of_anybody[resource]),
                    user,
                    resource,
                    self.activities[activity],
                )
            )
        tree = self.folder.activities()
        parents = {
            self.activities[name]: self.activities[parent] for name, (parent, _) in tree.items() if parent
        }
        members = {(row.user, row.activity) for row in rows if row.user is not None}
        topics = {
            self.activities[name]: (title, self._tags_named(title), self._read.reader.topic(title))
            for name, (_, title) in tree.items()
        }
        return Folksonomy(posts, self._friends, {}, Activities(rows, parents, members), topics)

    def resource_id(self, name: str) -> int:
        if name not in self._resource_ids:
            key = match_key(self.folder.described(name)[1])
            self._resource_ids[name] = self._by_key.get(key) or self._place(key, name)
        return self._resource_ids[name]

    def _place(self, key: str, name: str) -> int:
        """As on the site, two names for one address are one resource. It goes by the first."""
        ids = (hashed_id(attempt, (key,)) for attempt in itertools.count())
        id = self._by_key[key] = next(id for id in ids if id not in self.resources)
        self.resources[id] = name
        return id

    @cached_property
    def _friends(self) -> Mapping[int, set[int]]:
        friends = defaultdict(set)
        for pair in sorted(map(sorted, self.folder.friendships())):
            first, second = (self.users[name] for name in pair)
            friends[first].add(second)
            friends[second].add(first)
        return dict(friends)

    def _user(self, name: str) -> int | None:
        return self.users[name] if name else None

    def _post(self, user: str, resource: str, saved: Saved) -> Post:
        title, url = self.folder.described(resource)
        ids = next(self._post_ids), self._user(user), self.resource_id(resource)
        return as_post(ids, url, [title], self._tags(saved.tags), saved.time or self._now)

    def _tags(self, tags: Iterable[TypedTag]) -> dict[int, TypedTag]:
        found = {}
        for tag in distinct(tags):
            if tag.identity not in self._tag_ids:
                self._tag_ids[tag.identity] = hashed_id(0, tag.identity)
                self.labels[self._tag_ids[tag.identity]] = tag.label
            found[self._tag_ids[tag.identity]] = tag
        return found

    def _tags_named(self, title: str) -> list[int]:
        identities = (TypedTag(key).identity for key in tag_keys_in(title))
        return sorted(self._tag_ids[identity] for identity in identities if identity in self._tag_ids)
