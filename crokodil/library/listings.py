"""Posts in order, however many there are. Only their ids are read until a page of them is shown."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from crokodil.accounts.models import User
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet

WINDOW = 500
"""How far a list is read at once. Counting all of a longer one would take most of a page's time."""
COUNTED = 20_000


@dataclass(frozen=True)
class Listing:
    first: list[int]
    """Its start, which for most lists is everything."""
    rest: PostQuerySet | None = None
    """What follows, if anything may."""
    others: Mapping[int, int] = field(default_factory=dict)
    """How many more posts of its resource a post stands for."""
    tally: int = 0
    """How many were counted, if that is more than were read."""

    @property
    def is_whole(self) -> bool:
        return self.rest is None

    @property
    def count(self) -> int | None:
        """None if it has more than `at_least`."""
        return len(self.first) if self.is_whole else self.tally if 0 < self.tally <= COUNTED else None

    @property
    def at_least(self) -> int:
        return COUNTED if self.tally else min(len(self.first), WINDOW)

    def counted(self, posts: PostQuerySet) -> "Listing":
        """For a list of these posts that one index holds, so that counting further is cheap."""
        return self if self.is_whole else replace(self, tally=posts[: COUNTED + 1].count())

    def one_per_resource(self, viewer: User) -> "Listing":
        """Each resource where its first post was, shown by the viewer's own if that is in the list."""
        rows = Post.objects.filter(id__among=self.first).values_list("pk", "resource", "owner")
        found = {pk: (resource, owner) for pk, resource, owner in rows}
        posts: dict[int, list[int]] = defaultdict(list)
        for pk in filter(found.__contains__, self.first):
            resource, owner = found[pk]
            posts[resource].insert(0 if owner == viewer.pk else len(posts[resource]), pk)
        others = {ids[0]: sum(1 + self.others.get(pk, 0) for pk in ids) - 1 for ids in posts.values()}
        return Listing(list(others), self.rest, others)

    def ids(self, start: int, stop: int) -> list[int]:
        ids, known = self.first[start:stop], len(self.first)
        if self.rest is not None and stop > known:
            ids += self.rest.values_list("pk", flat=True)[max(0, start - known) : stop - known]
        return ids

    def posts(self, viewer: User, start: int, stop: int) -> list[Post]:
        """Ready to be shown, and only those that the viewer may still see."""
        ids = self.ids(start, stop)
        found = Post.objects.visible_to(viewer).filter(id__among=ids).for_display(viewer).in_bulk()
        return [found[pk] for pk in ids if pk in found]


def newest(posts: PostQuerySet, *, seen_by: User | None = None, window: int = WINDOW) -> Listing:
    """With `seen_by`, those of them that this viewer may see.

    That is for a list which may hold much of what they see, and is read source by source.
    """
    if seen_by:
        sources = (source.newest_first()[: window + 1] for source in posts.by_source(seen_by))
        dated = [row for source in sources for row in source.values_list("saved_at", "pk")]
        ids, posts = [pk for _saved_at, pk in sorted(dated, reverse=True)], posts.visible_to(seen_by)
    else:
        ids = list(posts.newest_first().values_list("pk", flat=True)[: window + 1])
    first = ids[:window]
    return Listing(first, posts.exclude(id__among=first).newest_first() if len(ids) > window else None)
