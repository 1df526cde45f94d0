"""Stored posts as the recommender reads them."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from crokodil.accounts.models import CATALOGUE_USERNAME, User
from crokodil.library import links
from crokodil.library.models import Post, Tagging, TagType
from recommender import corpus

Selection = tuple[tuple[int, int], ...]
"""Posts as they were at one moment: the id and the revision of each."""

_BATCH = 5000
_POSTS_PER_PART, _TEXTS_PER_PART = 509, 127  # On average.
_FIELDS = "pk", "revision", "owner", "resource", "url", "title", "note", "full_text__text"


def select(posts: QuerySet[Post]) -> list[Selection]:
    """Split so that a change leaves most parts as they were. Posts with long texts are kept apart.

    Where a part ends depends on ids, not on counting, so one post more or less moves no other.
    """
    plain: list[list[tuple[int, int]]] = [[]]
    with_text: list[list[tuple[int, int]]] = [[]]
    for pk, revision, text in posts.order_by("pk").values_list("pk", "revision", "full_text"):
        parts, size = (with_text, _TEXTS_PER_PART) if text else (plain, _POSTS_PER_PART)
        parts[-1].append((pk, revision))
        if pk % size == 0:
            parts.append([])
    return [tuple(part) for part in (*with_text, *plain) if part]


def read(selection: Selection) -> Iterator[corpus.Post]:
    """A post that has changed since it was selected is left out: it may no longer be visible."""
    catalogue = User.objects.filter(username=CATALOGUE_USERNAME).values_list("pk", flat=True).first()
    for start in range(0, len(selection), _BATCH):
        revisions = dict(selection[start : start + _BATCH])
        tags, labels = defaultdict(list), defaultdict(list)
        taggings = Tagging.objects.filter(post__in=revisions)
        for post, tag, type, label in taggings.values_list("post", "tag", "tag__type", "label"):
            tags[post].append(tag)
            if type != TagType.GENRE:  # "Textbook" is not what a page is about.
                labels[post].append(label)
        rows = Post.objects.filter(pk__in=revisions).values_list(*_FIELDS)
        for pk, revision, owner, resource, url, title, note, text in rows:
            if revision == revisions[pk]:
                words = "\n".join([title or links.readable_path(url), *labels[pk], note, text or ""])
                yield corpus.Post(pk, None if owner == catalogue else owner, resource, tags[pk], words)
