"""Stored posts as the recommender reads them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import QuerySet

from crokodil.accounts.models import CATALOGUE_USERNAME, User
from crokodil.library import links
from crokodil.library.models import Post, Tagging
from recommender import corpus

_BATCH = 5000
_FIELDS = "pk", "revision", "owner", "resource", "url", "title", "note", "full_text__text"


@dataclass(frozen=True)
class Selection:
    """Some posts at one moment. Two selections are equal if they hold the same posts in the same state."""

    revisions: tuple[tuple[int, int], ...]
    posts: QuerySet[Post] = field(compare=False)

    @classmethod
    def of(cls, posts: QuerySet[Post]) -> "Selection":
        return cls(tuple(posts.order_by("pk").values_list("pk", "revision")), posts)

    def read(self) -> Iterator[corpus.Post]:
        """In order of id. A post that has changed since is left out; the next selection has its new state."""
        catalogue = User.objects.filter(username=CATALOGUE_USERNAME).values_list("pk", flat=True).first()
        for start in range(0, len(self.revisions), _BATCH):
            listed = dict(self.revisions[start : start + _BATCH])
            batch = self.posts.filter(pk__range=(min(listed), max(listed))).order_by("pk")
            tags: dict[int, dict[int, str]] = defaultdict(dict)
            taggings = Tagging.objects.filter(post__in=batch).order_by("pk")
            for post, tag, label in taggings.values_list("post", "tag", "label"):
                tags[post][tag] = label
            for pk, revision, owner, resource, url, title, note, text in batch.values_list(*_FIELDS):
                if revision == listed.get(pk):
                    words = "\n".join([title or links.readable(url), *tags[pk].values(), note, text or ""])
                    yield corpus.Post(
                        pk, None if owner == catalogue else owner, resource, tags[pk].keys(), words
                    )
