"""Stored posts as the recommender reads them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet
from django.db.models.functions import Length

from crokodil.accounts.models import CATALOGUE_USERNAME, User
from crokodil.library import links
from crokodil.library.models import Post, PostText, Tagging, TagType
from recommender import corpus

Selection = tuple[tuple[int, int], ...]
"""Posts as they were at one moment: the id and the revision of each."""

_BATCH = 5000
_POSTS_PER_PART, _TEXTS_PER_PART = 509, 127  # On average.
_FIELDS = "pk", "revision", "owner", "resource", "url", "title", "note", "description"


def select(posts: QuerySet[Post]) -> list[Selection]:
    """Split so that a change leaves most parts as they were. Posts with long texts are kept apart.

    Where a part ends depends on ids, not on counting, so one post more or less moves no other.
    """
    plain: list[list[tuple[int, int]]] = [[]]
    with_text: list[list[tuple[int, int]]] = [[]]
    for pk, revision, text in posts.order_by("pk").values_list("pk", "revision", Length("excerpt")):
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
        taggings = Tagging.objects.filter(post__id__among=revisions)
        for post, tag, type, label in taggings.values_list("post", "tag", "tag__type", "label"):
            tags[post].append(tag)
            if type != TagType.GENRE:  # "Textbook" is not what a page is about.
                labels[post].append(label)
        texts = PostText.objects.filter(post__id__among=revisions)
        given = dict(texts.filter(origin=PostText.Origin.GIVEN).values_list("post", "text"))
        gists: dict[int, Counter[str]] = defaultdict(Counter)
        for post, gist in texts.exclude(origin=PostText.Origin.GIVEN).values_list("post", "gist"):
            gists[post].update(gist)
        rows = Post.objects.filter(id__among=revisions).values_list(*_FIELDS)
        for pk, revision, owner, resource, url, title, note, description in rows:
            if revision == revisions[pk]:
                named = title or links.readable_path(url)
                words = "\n".join([named, *labels[pk], note, given.get(pk, description)])
                user = None if owner == catalogue else owner
                yield corpus.Post(pk, user, resource, tags[pk], words, gists.get(pk, {}))
